"""The report that an engineer signs."""

from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np
from reportlab.lib.utils import ImageReader

from damqc_desktop import engine
from damqc_desktop.figures.profiles import chosen_surveys, profile_panels
from damqc_desktop.figures.series import load_panel, readings_panel
from damqc_desktop.model import words
from damqc_desktop.model.about import VERSION
from damqc_desktop.model.crack_trends import STATUS_COLOURS
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import WHOLE_RECORD_RULES
from damqc_desktop.model.figures import ABOUT_IMFS, Figure, Panel
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.observations import REMARK
from damqc_desktop.model.profiles import AXES
from damqc_desktop.model.times import Period, show_date, show_time
from damqc_desktop.project.edits import notes_on
from damqc_desktop.project.history import accepted_profile, read_history
from damqc_desktop.report import crack_pages, set_up
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.cracks import visits_in
from damqc_desktop.report.findings import findings
from damqc_desktop.report.options import SECTIONS, ExportOptions
from damqc_desktop.report.page_plots import draw_panel
from damqc_desktop.report.pages import ACCENT, ALERT, FAINT, Pages
from damqc_desktop.review.amendments import period_text
from damqc_desktop.review.life import in_full
from damqc_desktop.review.queue import Item

_SIGN_OFFS_SHOWN = 12

_MOST_OBSERVATIONS = 12


def _when(span: Period) -> str:
    return show_time(span.start) if span.start == span.end else f"{show_time(span.start)} to\n{show_time(span.end)}"


class Report:
    def __init__(self, path: Path, contents: Contents, options: ExportOptions, job: Job) -> None:
        self.contents, self.project, self.options, self.job = contents, contents.project, options, job
        span = contents.span
        self.period_text = f"{show_date(span.start)} to {show_date(span.end)}" if span else "no readings"
        unrun = len(contents.stale)
        drafts = [f"{words.count(contents.open_events, 'event')} open"] * bool(contents.open_events)
        drafts += [f"{words.count(unrun, 'sensor')} to analyse"] * bool(unrun)
        self.draft = f"DRAFT: {', '.join(drafts)}" if drafts else ""
        self.pages = Pages(
            path, options.paper, options.title, f"{self.period_text} · {contents.selection.title}", self.draft
        )
        self.plotted = [
            key
            for key, facts in contents.facts.items()
            if self._listed(key) or (facts.span and options.all_sensors and key not in self.project.raw_channels)
        ]
        self._load_panels: dict[tuple[str, int], Panel] = {}

    def _listed(self, key: int) -> list[Item]:
        """The events under a sensor's plot. The withdrawn ones have a table of their own."""
        return [item for item in self.contents.items[key] if item.is_unsettled or not item.is_withdrawn]

    def _logo(self) -> None:
        pages = self.pages
        try:
            image = ImageReader(Path(self.options.logo).open("rb"))  # noqa: SIM115
            pages.canvas.drawImage(
                image, pages.left, pages.y - 56, 170, 56, "auto", preserveAspectRatio=True, anchor="w"
            )
        except Exception:  # the imaging library has many ways to say "not a picture"
            raise DamQCError(f"{self.options.logo}: the logo cannot be read. Choose a PNG or JPEG file.") from None

    def title_page(self, sections: list[str]) -> None:
        pages = self.pages
        if self.options.logo:
            self._logo()
        pages.y -= 80
        pages.paragraph(self.options.title, 24, ACCENT, 8)
        pages.paragraph(self.contents.selection.title, 15, after=14)
        pages.paragraph(self.draft, 12, ALERT, 10)
        sites = sorted({facts.info.site for facts in self.contents.facts.values()} - {""})
        lines = [f"Site: {words.listed(sites, 8)}"] * bool(sites)
        lines += [
            f"Period: {self.period_text}",
            f"Sensors: {len(self.contents.facts):,}",
            *[f"Reviewer: {self.project.reviewer}"] * bool(self.project.reviewer),
        ]
        lines += [f"Written on {date.today()} by DamQC {VERSION}"]
        amended = Counter(each.sign_off for each, _ in self.contents.amendments.merged())
        signed = dict.fromkeys(
            f"Signed off for {period_text(each)}{f' ({each.site})' * (len(sites) > 1)} "
            f"by {each.action.reviewer} on {each.action.at[:10]}"
            + f", with {words.count(amended[each], 'amendment')} since"
            * bool(amended[each])
            for each in self.contents.amendments.sign_offs
        )
        earlier = len(signed) - _SIGN_OFFS_SHOWN
        lines += [
            *[f"Earlier sign-offs in the audit log: {earlier:,}"] * (earlier > 0),
            *list(signed)[-_SIGN_OFFS_SHOWN:],
        ]
        for line in lines:
            pages.paragraph(line, 10.5, after=2)
        pages.need(110)
        pages.y -= 56
        for place, label in enumerate(("Name", "Signature", "Date")):
            pages.rule(pages.y, FAINT, place * 0.35, 0.3)
            pages.text(pages.left + place * 0.35 * pages.width, pages.y - 11, label, 8, FAINT)
        pages.y -= 26
        pages.paragraph("This report supports an engineer's judgement. It is not a dam's alarm system.", 8, FAINT)
        entries = []
        for key in sections:
            entries.append((SECTIONS[key], key, 0))
            entries += [
                (self.project.sensors[each].name, f"sensor-{each}", 1) for each in self.plotted if key == "sensors"
            ]
        pages.heading("Contents", level=1, room=30 + 13 * min(len(entries), 30))
        pages.contents(entries)

    def findings(self) -> None:
        for heading, sentences in findings(self.contents):
            self.pages.heading(heading, level=2, room=40)
            for sentence in sentences:
                self.pages.paragraph(sentence, 8.5, after=1.5, bullet=True)
        self._amendments()
        self._withdrawn()

    def _amendments(self) -> None:
        amendments, rows = self.contents.amendments, []
        for each, names in amendments.merged():
            signed, again = each.sign_off, amendments.signed_again(each.sign_off)
            by = f"{each.causes[-1].reviewer}, {each.causes[-1].at[:10]}" if each.causes else "automatic"
            period = period_text(signed) + (f"\nSigned again on {again.action.at[:10]}" if again else "")
            rows.append((period, words.listed(names), each.text, by))
        if rows:
            self.pages.heading("Amendments since sign-off", level=2, room=70)
            self.pages.table(
                ("Signed period", "Sensors", "What changed", "By"), rows, (21, 17, 48, 14), each_row=self.job.check
            )

    def _withdrawn(self) -> None:
        rows = [
            (
                self.contents.name(item.sensor),
                f"{item.event.kind}\n{item.id}",
                _when(item.span),
                item.event.reason,
                self._decided(item),
            )
            for item in self.contents.withdrawn
            if item.may_be_movement or item.decisions
        ]
        if rows:
            self.pages.heading("Withdrawn events", level=2, room=70)
            heading = ("Sensor", "Event", "When", "As last found", "What became of it")
            self.pages.table(heading, rows, (15, 12, 17, 34, 22), each_row=self.job.check)

    def _decided(self, item: Item) -> str:
        return "\n".join(in_full(item, ", amendment" * (item.id in self.contents.amended)))

    def completeness(self) -> None:
        self.pages.paragraph(
            "Completeness is against each sensor's own schedule. Extremes leave out excluded readings.", 8, FAINT
        )
        rows = (
            (
                facts.info.name,
                facts.info.unit,
                f"{facts.readings:,}",
                f"{facts.completeness:.1%}",
                *(f"{facts.flags[flag]:,}" for flag in (Flag.SUSPECT, Flag.FAIL, Flag.NOT_EVALUATED)),
                *(
                    f"{words.reading(each[0])}\n{show_time(each[1])}" if each else ""
                    for each in (facts.lowest, facts.highest)
                ),
            )
            for key, facts in self.contents.facts.items()
            if not self.project.is_node(key)
        )
        heading = ("Sensor", "Unit", "Readings", "Complete", "Suspect", "Failed", "Not evaluated", "Lowest", "Highest")
        self.pages.table(heading, rows, (22, 9, 9, 9, 8, 7, 9.5, 16, 16), each_row=self.job.check)

    def cracks(self) -> None:
        crack_pages.write_cracks(self.pages, self.contents, self.job)

    def visits(self) -> None:
        crack_pages.write_visits(self.pages, self.contents, self.job)

    def _decomposition(self, evidence: Figure, span: Period) -> None:
        self.pages.heading(f"Decomposition. {evidence.caption}", level=2, room=220 if evidence.panels else 30)
        if found := evidence.facts.get("decomposed"):
            self.pages.paragraph(ABOUT_IMFS, 8, FAINT, 2)
            for panel in (*found.mode_panels(), found.noise_panel(evidence.facts["mu"])):
                draw_panel(self.pages, panel, span, 52)
            draw_panel(self.pages, found.density_panel(evidence.facts["mu"]), span, 100)
            self.pages.table(evidence.table[0], evidence.table[1:], (9, 13, 12, 12, 8, 46))

    def _stack(self, panels: list[Panel], span: Period, heights: list[int]) -> None:
        self.pages.need(sum(heights) + 20 * len(heights))
        for index, (panel, height) in enumerate(zip(panels, heights, strict=True)):
            draw_panel(self.pages, panel, span, height, index == len(panels) - 1)

    def _sensor(self, key: int) -> None:
        pages, project, facts = self.pages, self.project, self.contents.facts[key]
        history, info = read_history(project, key), facts.info
        span = facts.span or info.span
        # Earlier movement that is still unsettled must be on the plot.
        span = Period(
            min(
                [
                    span.start,
                    *(
                        item.event.start
                        for item in self._listed(key)
                        if item.is_unsettled and item.may_be_movement and item.event.rule not in WHOLE_RECORD_RULES
                    ),
                ]
            ),
            span.end,
        )
        panels = [readings_panel(history, project.limits(key))]
        # Paper cannot be zoomed, so a failed reading is marked on the edge and does not set the scale.
        line = next(trace for trace in panels[0].traces if trace.style == "raw")
        line.y = np.where(history.result.flags == Flag.FAIL, np.nan, line.y)
        for role in (role for role in ROLES if project.loads(key).get(role, 0) in self.contents.selection):
            load = project.loads(key)[role]
            if (role, load) not in self._load_panels:
                self._load_panels[role, load] = load_panel(role, read_history(project, load))
            panels.append(self._load_panels[role, load])
        pages.heading(info.name, f"sensor-{key}", 1, 290 + 78 * (len(panels) - 1))
        about = [
            info.site,
            entry.instrument.told if (entry := project.entry_of(key)) else info.group if info.group != "Other" else "",
            ROLES.get(info.role, "").lower(),
            words.count(facts.readings, "reading"),
            f"method: {facts.method or 'not run'}",
            facts.pattern,
        ]
        pages.paragraph(" · ".join(filter(None, about)), 8, FAINT, 2)
        rezeroes = [
            f"Re-zeroed by {each.offset:+g} {info.unit} from {each.since}. {each.comment}"
            for each in project.rezeroes(key)
        ]
        life = [each.told for each in entry.instrument.history] if entry else []
        pages.paragraph(
            " ".join(
                filter(
                    None,
                    [
                        info.notes,
                        facts.note,
                        history.result.model_note * (not project.has_profile(key)),
                        self.contents.unchecked(key),
                        set_up.baseline_text(self.contents, key),
                        *rezeroes,
                        *life,
                    ],
                )
            ),
            8,
            FAINT,
            2,
        )
        self._stack(panels, span, [150, *[62] * (len(panels) - 1)])
        if project.has_profile(key):
            profile = accepted_profile(project, key)
            surveys = chosen_surveys(profile, self.contents.period.end)
            for panel in profile_panels(profile, AXES.index(project.latest("conversions", key)["axis"]), surveys):
                draw_panel(pages, panel, span, 125)
        if facts.method == "ovmd-kde":
            chosen = project.analysed[key, "readings"].stored.settings
            self._decomposition(engine.explain(history.sensor, chosen, facts.method, self.job.quiet()), span)
        rows = [
            (
                f"{item.event.kind}\n{item.id}",
                _when(item.span),
                item.event.reason,
                self.contents.witnesses.about(key, item.event).conclusion,
                self._decided(item),
            )
            for item in self._listed(key)
        ]
        for noted, action in notes_on(project, key):
            if self.contents.period.overlaps(noted.start, noted.end):
                rows.append(
                    (
                        "note",
                        _when(noted),
                        self.contents.selection.comment(action),
                        "",
                        f"{action.reviewer}, {action.at[:10]}",
                    )
                )
        # A long record may have hundreds. States and bounds go before remarks, and the latest before the rest.
        observed = sorted(facts.observed, key=lambda each: (each[0].meaning != REMARK, each[2].start), reverse=True)
        rows += [
            ("observed", _when(when), each.shown + f" ({count:,} times)" * (count > 1), "", "")
            for each, count, when in sorted(observed[:_MOST_OBSERVATIONS], key=lambda each: each[2].start)
        ]
        if (more := len(observed) - _MOST_OBSERVATIONS) > 0:
            rows.append(("observed", "", f"{more:,} more are in readings.csv.", "", ""))
        pages.table(
            ("Event", "When", "Reason", "Evidence", "Decision"), rows, (12, 17, 38, 13, 21), each_row=self.job.check
        )

    def sensors(self) -> None:
        if not self.plotted:
            self.pages.paragraph("No sensor has an event in this period.")
        for done, key in enumerate(self.plotted):
            self.job.step(done / len(self.plotted), "Drawing the report")
            self._sensor(key)

    def excluded(self) -> None:
        rows = [
            (
                facts.info.name,
                _when(each.span),
                f"{each.count:,}",
                each.by,
                each.why,
                "YES"
                if each.hides_limit
                else "no"
                if self.project.limits(key) or facts.info.kind == "crack"
                else "no limits set",
            )
            for key, facts in self.contents.facts.items()
            for each in facts.exclusions
        ]
        self.pages.paragraph(
            "These stay in the raw record, and are left out of the cleaned one."
            if rows
            else "No reading was excluded.",
            8,
            FAINT,
        )
        heading = ("Sensor", "When", "Readings", "By", "Why", "Hides a limit crossing")
        self.pages.table(heading, rows, (18, 17, 8.5, 12, 34, 11), {"YES": STATUS_COLOURS["Ao"][0]}, self.job.check)

    def methods(self) -> None:
        pages, contents = self.pages, self.contents
        pages.paragraph(
            "The same readings, analysed with these settings and baselines by this version, give the same flags.",
            8,
            FAINT,
        )
        pages.table(("Sensors", "Version", "Settings"), set_up.settings_rows(contents), (35, 8, 57))
        pages.table(("Sensors", "Baseline"), set_up.baseline_rows(contents), (35, 65))
        pages.table(("Sensor", "Limits, re-zeroes and conversions"), set_up.correction_rows(contents), (35, 65))
        heading = ("Source file", "Imported", "SHA-256", "Readings and choices")
        pages.table(heading, set_up.source_rows(contents), (19, 10, 58, 15), each_row=self.job.check)

    def write(self) -> None:
        wanted = self.options.sections.replace(",", " ").split()
        if unknown := set(wanted) - SECTIONS.keys():
            raise DamQCError(f"'{min(unknown)}' is not a section. The sections are {words.listed(list(SECTIONS), 9)}.")
        has = {"cracks": self.contents.ratings, "visits": visits_in(self.contents.selection, self.contents.period)}
        sections = [key for key in SECTIONS if key in wanted and has.get(key, True)]
        self.title_page(sections)
        for key in sections:
            if key == sections[0] or (key == "sensors" and self.plotted):
                self.pages.new_page()
            self.pages.heading(SECTIONS[key], key, room=220)
            getattr(self, key)()
        self.pages.save()
