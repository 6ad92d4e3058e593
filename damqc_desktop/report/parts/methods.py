"""The appendix on what the results rest on: methods, settings, baselines, limits, corrections and files."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from damqc_desktop.analysis.settings import all_settings, method_labels
from damqc_desktop.model import words
from damqc_desktop.model.about import VERSION
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.settings import default_of
from damqc_desktop.model.times import from_ticks, parse_time, show_date
from damqc_desktop.project.conversions import conversions_of
from damqc_desktop.project.results import READINGS
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.document import Blocks, Grid, Text
from damqc_desktop.report.parts.subject import Subject
from damqc_desktop.review.baselines import holding_back

Rows = Iterator[tuple[str, ...]]


_SCREENING = (
    "Each record was first screened for impossible values, loggers' codes, stuck readings and gaps. Raw readings are "
    "never changed: flags, decisions and corrections are kept beside them."
)
_MOVEMENT = (
    "For movement, each sensor was compared with what its earlier readings, called its baseline, lead one to expect "
    "from the loads and the season. A lasting step, a drift, a change of rate or an acceleration beyond that is an "
    "event, and its readings are never flagged or smoothed away. Every reading that was not rejected was checked "
    "against the limits."
)
_CRACKS = (
    "Each crack's width was corrected for temperature where it has a thermometer, and checked for jumps, for growth "
    "and against its allowable width. Its status in each cycle comes from an Isolation Forest on its own variations "
    "and on those of the other cracks, and its risk trend from its last three cycles."
)
_METHODS = {
    "auto": "A spike is a reading that jumps away from its neighbours and back by over five times the usual scatter.",
    "ovmd-kde": "The record was split into modes by optimised variational mode decomposition, and readings were "
    "flagged where the kernel density of what is left is very low.",
    "preclassified": "The record's pattern was classified first, and bad readings were then found by the "
    "three-sigma rule, K-medoids or an Isolation Forest, as suits that pattern.",
}
_OF_A_POINT = ("along", "across", "east", "north", "height")
_MOST_SOURCES = 40


def _in_words(name: str, value: object) -> str:
    about = all_settings()[name]
    shown = "yes" if value is True else "no" if value is False else f"{value:g}" if isinstance(value, float) else value
    return f"{about.label}: {shown} {about.unit}".strip() + "."


def settings_rows(contents: Contents) -> Rows:
    """Only what differs from the defaults."""
    project, recipes = contents.project, defaultdict(list)
    for key, facts in contents.facts.items():
        if (found := project.analysed.get((key, READINGS))) and not project.is_node(key):
            own = found.stored.settings
            changed = [
                name
                for name, value in own.items()
                if name in all_settings() and name != "method" and value != default_of(all_settings()[name], own)
            ]
            told = [
                f"Method: {method_labels().get(facts.method, facts.method)}.",
                *(_in_words(name, own[name]) for name in changed),
            ]
            told += ["All settings are the defaults."] * (not changed)
            if loads := project.can_move(key) and project.loads(key):
                told.append(f"Loads: {words.listed([ROLES[role].lower() for role in loads])}.")
            told += [f"Analysed by version {found.stored.version}."] * (found.stored.version != VERSION)
            recipes[" ".join(told)].append(facts.info.name)
    return ((words.listed(names, 8), told) for told, names in recipes.items())


def baseline_text(contents: Contents, key: int) -> str:
    """Where the sensor's baseline stands, how it came there, and what holds it."""
    project = contents.project
    baseline = project.baselines(key)[-1]
    stated = project.settings(project.sensors[key].scopes).get("fit_until")
    if stated and parse_time(stated, end=True) > baseline.since:
        return f"Baseline to {stated}, as set by the engineer."
    if baseline.until is None:
        return ""
    parts = []
    for _, _, body, made in project.about("baseline", key):
        action = project.actions[made]
        if from_ticks(body["since"]) == baseline.since and body["until"] is not None:
            how = {"set": "set", "grown": "extended", "accepted": f"accepted as the new normal by {action.reviewer}"}
            parts.append(
                f"{how[body['cause']]} on {action.at[:10]}, with readings up to {show_date(from_ticks(body['until']))}"
            )
    start = max(baseline.since, project.sensors[key].span.start)
    told = "; ".join(parts if len(parts) <= 3 else [parts[0], f"extended {len(parts) - 2} times", f"last {parts[-1]}"])
    text = f"Baseline from {show_date(start)}: {told}."
    if baseline.left_out:
        spans = [f"{show_date(each.start)} to {show_date(each.end)}" for each in baseline.left_out]
        text += f" It leaves out {words.listed(spans)}."
    if holding := [item for item in holding_back(baseline, contents.review.by_sensor[key]) if not item.event.returned]:
        onset = show_date(min(item.event.start for item in holding))
        text += f" It is not being extended, so as not to take in the possible movement from {onset}."
    return text


def baseline_rows(contents: Contents) -> Rows:
    alike = defaultdict(list)
    for key, facts in contents.facts.items():
        alike[baseline_text(contents, key)].append(facts.info.name)
    return ((words.listed(names, 8), text) for text, names in alike.items() if text)


def correction_rows(contents: Contents) -> Rows:
    project, points = contents.project, defaultdict[float | None, list[str]](list)
    for key, facts in contents.facts.items():
        for limit in project.limits(key):
            levels = [
                f"{name.replace('_', ' ')} {value:g}"
                for name, value in vars(limit).items()
                if name != "since" and value is not None
            ]
            yield (
                facts.info.name,
                f"Limits{f' from {limit.since}' * bool(limit.since)}: {words.listed(levels, 6) or 'none'}.",
            )
        for each in project.offsets(key):
            yield (
                facts.info.name,
                f"From {each.since}, {words.amount(each.offset, facts.info.unit, 5)} is added. {each.comment}".strip(),
            )
        is_shown = all(other in contents.selection for other in project.inputs(key))
        if (body := project.latest("conversions", key) or {}).get("slot") in _OF_A_POINT:
            points[body.get("bearing")].append(facts.info.name)
            continue
        for conversion in conversions_of(project, key):
            formula = conversion.formula if is_shown else "a formula of sensors that are not in this report"
            yield facts.info.name, f"From {conversion.since}: " * bool(conversion.since) + formula
    for bearing, names in points.items():
        axis = f", along and across a bearing of {bearing:g}°" if bearing is not None else ""
        yield words.listed(names, 6), f"The change of the surveyed coordinates since the baseline, in mm{axis}."


def source_rows(contents: Contents) -> Rows:
    project, stored = contents.project, Counter[int]()
    for batch in (
        batch for key, facts in contents.facts.items() for batch in facts.info.batches if not project.inputs(key)
    ):
        if contents.period.overlaps(from_ticks(batch.first), from_ticks(batch.last)):
            stored[batch.source] += batch.size
    for source in (source for source in project.sources if source.id in stored):
        about = [
            f"{source.report[name]:,} {name}"
            for name in ("new", "conflicting", "unreadable")
            if source.report.get(name)
        ]
        about += [f"{name.replace('_', ' ')}: {value}" for name, value in source.report.get("choices", {}).items()]
        # A file's own counts and choices are those of all its sensors.
        told = (
            ", ".join(about)
            if contents.selection.is_everything
            else f"{stored[source.id]:,} readings of the sensors in this report"
        )
        yield (
            contents.selection.file_name(project.about("import", source.id)[0]) or "entered by hand",
            project.actions[source.action].at[:10],
            source.sha256,
            told,
        )


def methods(subject: Subject) -> Blocks:
    contents = subject.contents
    used = dict.fromkeys(facts.method for facts in contents.facts.values() if facts.method)
    spikes = (
        _METHODS.get(name) or f"Bad readings were looked for by the method '{method_labels().get(name, name)}'."
        for name in used
    )
    yield Text(" ".join([_SCREENING, *spikes]))
    yield Text(_MOVEMENT)
    yield Text(_CRACKS * bool(contents.ratings))
    yield Text(f"The analysis was made with DamQC {VERSION}. The same readings and settings give the same results.")
    yield Grid("Settings", ("Sensors", "Settings"), list(settings_rows(contents)), (35, 65))
    yield Grid("Baselines", ("Sensors", "Baseline"), list(baseline_rows(contents)), (35, 65))
    yield Grid(
        "Limits, corrections and conversions", ("Sensor", "What is applied"), list(correction_rows(contents)), (22, 78)
    )
    sources = list(source_rows(contents))
    caption = "The files that hold the period's readings" + f": the last {_MOST_SOURCES} of {len(sources):,}" * (
        len(sources) > _MOST_SOURCES
    )
    yield Grid(caption, ("File", "Imported", "SHA-256", "Readings"), sources[-_MOST_SOURCES:], (17, 11, 57, 15))
