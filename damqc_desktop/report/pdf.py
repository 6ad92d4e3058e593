"""The report that an engineer signs."""

from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np
from reportlab.lib.utils import ImageReader

from damqc_desktop import engine
from damqc_desktop.figures.series import load_panel, readings_panel
from damqc_desktop.model import words
from damqc_desktop.model.about import VERSION
from damqc_desktop.model.cracks import NO_DATA, STATUS_COLOURS, STATUSES
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.figures import Panel
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.times import Period, show_date, show_time
from damqc_desktop.project.history import read_history
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.findings import findings
from damqc_desktop.report.options import SECTIONS, ExportOptions
from damqc_desktop.report.pages import ACCENT, ALERT, FAINT, MARGIN, Pages
from damqc_desktop.report.plots import draw_panel
from damqc_desktop.review.audit import amendments, spans_of

_CYCLES_SHOWN = 6


def _when(span: Period) -> str:
    return show_time(span.start) if span.start == span.end else f"{show_time(span.start)} to\n{show_time(span.end)}"


class Report:
    def __init__(self, path: Path, contents: Contents, options: ExportOptions, job: Job) -> None:
        self.contents, self.project, self.options, self.job = contents, contents.project, options, job
        span = contents.span
        self.period_text = f"{show_date(span.start)} to {show_date(span.end)}" if span else "no readings"
        unrun = sum(not self.project.is_current(key) for key in contents.facts)
        drafts = [f"{words.count(contents.open_events, 'event')} open"] * bool(contents.open_events)
        drafts += [f"{words.count(unrun, 'sensor')} to analyse"] * bool(unrun)
        self.draft = f"DRAFT: {', '.join(drafts)}" if drafts else ""
        self.pages = Pages(path, options.paper, options.title, f"{self.period_text} · {self.project.title}", self.draft)
        self.plotted = [
            key
            for key, facts in contents.facts.items()
            if facts.span and (options.all_sensors or contents.items[key] or contents.carried_over(key))
        ]
        self.amended = amendments(self.project)
        self._load_panels: dict[tuple[str, int], Panel] = {}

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
        pages.paragraph(self.project.title, 15, after=14)
        pages.paragraph(self.draft, 12, ALERT, 10)
        sites = sorted({facts.info.site for facts in self.contents.facts.values()} - {""})
        lines = [f"Site: {words.listed(sites, 8)}"] * bool(sites)
        lines += [
            f"Period: {self.period_text}",
            f"Sensors: {len(self.contents.facts):,}",
            f"Reviewer: {self.project.reviewer}",
        ]
        lines += [f"Written on {date.today()} by DamQC {VERSION}"]
        for period, action in spans_of(self.project, "sign-off"):
            if self.contents.period.overlaps(period.start, period.end):
                lines.append(
                    f"Signed off for {show_date(period.start)} to {show_date(period.end)} by "
                    f"{action.reviewer} on {action.at[:10]}"
                )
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
            for facts in self.contents.facts.values()
        )
        heading = ("Sensor", "Unit", "Readings", "Complete", "Suspect", "Failed", "Not evaluated", "Lowest", "Highest")
        self.pages.table(heading, rows, (22, 9, 9, 9, 8, 7, 9.5, 16, 16), each_row=self.job.check)

    def cracks(self) -> None:
        ratings = list(self.contents.ratings.values())
        cycles = ratings[0].cycles[-_CYCLES_SHOWN:]
        self.pages.paragraph(
            " ".join(f"{status}: {meaning.lower()}." for status, meaning in STATUSES.items() if status != NO_DATA),
            8,
            FAINT,
        )
        rows = (
            (
                f"{each.site}\n{each.crack}".strip(),
                *each.statuses[-_CYCLES_SHOWN:],
                each.trend,
                each.growth_text + ("\ngrowing" if each.growing else ""),
                each.limit_date,
                each.advice,
            )
            for each in ratings
        )
        heading = (
            "Site and crack",
            *(cycle.replace("-", "\n", 1) for cycle in cycles),
            "Trend",
            "Growth (mm a year)",
            "Limit date",
            "Advice",
        )
        self.pages.table(heading, rows, (15, *[6.2] * len(cycles), 12, 13.5, 10.5, 21), STATUS_COLOURS, self.job.check)

    def _stack(self, panels: list[Panel], span: Period, heights: list[int]) -> None:
        self.pages.need(sum(heights) + 20 * len(heights))
        for index, (panel, height) in enumerate(zip(panels, heights, strict=True)):
            draw_panel(self.pages, panel, span, height, index == len(panels) - 1)

    def _sensor(self, key: int) -> None:
        pages, project, facts = self.pages, self.project, self.contents.facts[key]
        history, info = read_history(project, key), facts.info
        span = facts.span or self.contents.period
        panels = [readings_panel(history, project.limits(key))]
        # Paper cannot be zoomed, so a failed reading is marked on the edge and does not set the scale.
        line = next(trace for trace in panels[0].traces if trace.style == "raw")
        line.y = np.where(history.result.flags == Flag.FAIL, np.nan, line.y)
        for role in (role for role in ROLES if role in project.loads(key)):
            load = project.loads(key)[role]
            if (role, load) not in self._load_panels:
                self._load_panels[role, load] = load_panel(role, read_history(project, load))
            panels.append(self._load_panels[role, load])
        pages.heading(info.name, f"sensor-{key}", 1, 290 + 78 * (len(panels) - 1))
        about = [
            info.site,
            info.group if info.group != "Other" else "",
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
        pages.paragraph(
            " ".join(
                filter(
                    None, [info.notes, facts.note, history.result.model_note, self.contents.unchecked(key), *rezeroes]
                )
            ),
            8,
            FAINT,
            2,
        )
        self._stack(panels, span, [150, *[62] * (len(panels) - 1)])
        if facts.method == "ovmd-kde":
            evidence = engine.explain(
                history.sensor, project.analysed[key, "readings"].stored.settings, facts.method, self.job.quiet()
            )
            timed = [panel for panel in evidence.panels if not panel.x_label]
            pages.heading(f"Decomposition. {evidence.caption}", level=2, room=60 + 72 * min(len(timed), 3))
            while timed:  # as many as the page has room for, so that each page has its own time axis
                pages.need(2 * 72)
                count = max(int(pages.y - MARGIN) // 72, 1)
                shown, timed = timed[:count], timed[count:]
                self._stack(shown, span, [52] * len(shown))
            for panel in [panel for panel in evidence.panels if panel.x_label][:1]:
                draw_panel(pages, panel, span, 100)
            if evidence.table:
                pages.table(evidence.table[0], evidence.table[1:], [1] * len(evidence.table[0]))
        rows = []
        for item in (*self.contents.carried_over(key), *self.contents.items[key]):
            made = item.decision
            decided = (
                (
                    f"{item.verdict} ({made.reviewer}, "
                    f"{made.at[:10]}{', amendment' * (made.action in self.amended)})\n{made.comment}"
                )
                if made
                else "open"
            )
            rows.append(
                (
                    item.event.kind,
                    _when(item.span),
                    item.event.reason,
                    self.contents.witnesses.about(key, item.event).conclusion,
                    decided.strip(),
                )
            )
        for noted, action in spans_of(project, "note", key):
            if span.overlaps(noted.start, noted.end):
                rows.append(("note", _when(noted), action.comment, "", f"{action.reviewer}, {action.at[:10]}"))
        pages.table(
            ("Event", "When", "Reason", "Evidence", "Decision"), rows, (9, 17, 42, 14.5, 19), each_row=self.job.check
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
        self.pages.table(heading, rows, (18, 17, 8.5, 12, 34, 11), {"YES": STATUS_COLOURS["Ao"]}, self.job.check)

    def methods(self) -> None:
        pages, project = self.pages, self.project
        pages.paragraph(
            "The same files, imported and analysed with these settings by this version, give the same result.", 8, FAINT
        )
        recipes = defaultdict(list)
        for key, facts in self.contents.facts.items():
            if found := project.analysed.get((key, "readings")):
                settings = [f"{name} = {value}" for name, value in found.stored.settings.items() if value != ""]
                settings += [f"{role} load = {project.sensors[load].name}" for role, load in project.loads(key).items()]
                recipes[found.stored.version, ", ".join(settings)].append(facts.info.name)
        pages.table(
            ("Sensors", "Version", "Settings"),
            ((words.listed(names, 12), *recipe) for recipe, names in recipes.items()),
            (35, 8, 57),
        )
        records = (
            (
                facts.info.name,
                ", ".join(f"{name} = {value}" for name, value in vars(each).items() if value not in (None, "")),
            )
            for key, facts in self.contents.facts.items()
            for each in (*project.limits(key), *project.rezeroes(key), *project.calibrations(key))
        )
        pages.table(("Sensor", "Limits, re-zeroes and calibrations"), records, (30, 70))
        used = {batch.source for facts in self.contents.facts.values() for batch in facts.info.batches}
        sources = (
            (
                Path(source.path).name or "entered by hand",
                project.actions[source.action].at[:10],
                source.sha256,
                ", ".join(
                    [
                        f"{source.report[name]:,} {name}"
                        for name in ("new", "conflicting", "unreadable")
                        if source.report.get(name)
                    ]
                    + [f"{name} = {value}" for name, value in source.report.get("choices", {}).items()]
                ),
            )
            for source in project.sources
            if source.id in used
        )
        pages.table(
            ("Source file", "Imported", "SHA-256", "Readings and choices"),
            sources,
            (19, 10, 58, 15),
            each_row=self.job.check,
        )

    def write(self) -> None:
        wanted = self.options.sections.replace(",", " ").split()
        if unknown := set(wanted) - SECTIONS.keys():
            raise DamQCError(f"'{min(unknown)}' is not a section. The sections are {words.listed(list(SECTIONS), 9)}.")
        sections = [key for key in SECTIONS if key in wanted and (key != "cracks" or self.contents.ratings)]
        self.title_page(sections)
        for key in sections:
            if key in ("findings", "completeness") or key == sections[0] or (key == "sensors" and self.plotted):
                self.pages.new_page()
            self.pages.heading(SECTIONS[key], key, room=150)
            getattr(self, key)()
        self.pages.save()
