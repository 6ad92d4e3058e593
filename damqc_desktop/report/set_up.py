"""The report's tables of what the results rest on: settings, baselines, limits, corrections and files."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from damqc_desktop.model import words
from damqc_desktop.model.times import from_ticks, parse_time, show_date
from damqc_desktop.project.conversions import conversions_of
from damqc_desktop.project.results import READINGS
from damqc_desktop.report.contents import Contents
from damqc_desktop.review.baselines import holding_back

Rows = Iterator[tuple[str, ...]]


def settings_rows(contents: Contents) -> Rows:
    project, recipes = contents.project, defaultdict(list)
    for key, facts in contents.facts.items():
        if found := project.analysed.get((key, READINGS)):
            settings = [f"{name} = {value}" for name, value in found.stored.settings.items() if value != ""]
            settings += [
                f"{role} load" + f" = {contents.name(load)}" * (load in contents.selection)
                for role, load in project.loads(key).items()
            ]
            recipes[found.stored.version, ", ".join(settings)].append(facts.info.name)
    return ((words.listed(names, 12), *recipe) for recipe, names in recipes.items())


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
    return ((words.listed(names, 12), text) for text, names in alike.items() if text)


def correction_rows(contents: Contents) -> Rows:
    project = contents.project
    for key, facts in contents.facts.items():
        for each in (*project.limits(key), *project.offsets(key)):
            yield (
                facts.info.name,
                ", ".join(f"{name} = {value}" for name, value in vars(each).items() if value not in (None, "")),
            )
        is_shown = all(other in contents.selection for other in project.inputs(key))
        for conversion in conversions_of(project, key):
            formula = conversion.formula if is_shown else "a formula of sensors that are not in this report"
            yield facts.info.name, f"From {conversion.since}: " * bool(conversion.since) + formula


def source_rows(contents: Contents) -> Rows:
    project, stored = contents.project, Counter[int]()
    for batch in (batch for key, facts in contents.facts.items() for batch in facts.info.batches):
        stored[batch.source] += batch.size
    for source in (source for source in project.sources if source.id in stored):
        about = [
            f"{source.report[name]:,} {name}"
            for name in ("new", "conflicting", "unreadable")
            if source.report.get(name)
        ]
        about += [f"{name} = {value}" for name, value in source.report.get("choices", {}).items()]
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
