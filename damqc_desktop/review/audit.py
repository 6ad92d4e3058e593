"""The audit log: each action of the journal as a sentence, of the chosen sensors alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from damqc_desktop.model import words
from damqc_desktop.model.events import REJECTED
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.messages import say
from damqc_desktop.model.register_columns import PLACE
from damqc_desktop.model.site_records import SITE_RECORDS
from damqc_desktop.model.times import Period, from_ticks, show_date, show_time
from damqc_desktop.model.visits import Visit
from damqc_desktop.project.journal import Action, Record
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project
from damqc_desktop.review.amendments import Amendments, period_text
from damqc_desktop.review.selection import Selection


class AuditRow(NamedTuple):
    number: int | None
    at: str
    reviewer: str
    action: str
    comment: str
    state: str
    amendment: str


def _without_its_place(instrument: Any) -> Any:
    return instrument | {
        "facts": {name: value for name, value in instrument.get("facts", {}).items() if name not in PLACE}
    }


class _Sentences:
    """One method for each topic that a reader of the log cares about. It gets the records that may be shown."""

    def __init__(self, selection: Selection, action: Action) -> None:
        self.selection, self.project, self.action = selection, selection.project, action

    def _name(self, sensor: int) -> str:
        """As it was called at the time."""
        renames = [each for each in self.project.about("sensor", sensor) if "name" in each.body]
        earlier = [
            each.body["name"] for each in renames if self.project.actions[each.action].number < self.action.number
        ]
        info = self.project.every_sensor[sensor]
        return info.name if len(earlier) == len(renames) else [info.identity.name, *earlier][-1]

    def _names(self, records: Sequence[Record]) -> str:
        return words.listed([self._name(record.subject) for record in records], 3)

    def _may_show(self, record: Record) -> bool:
        selection = self.selection
        if record.topic == "import":
            return any(batch[0] in selection for batch in record.body["batches"])
        if record.topic == "instrument":
            entry = self.project.entries.get(record.subject)
            return selection.is_everything or bool(entry and any(key in selection for key in entry.sensors))
        if record.topic in ("visit", *SITE_RECORDS):
            return selection.is_everything or self._last_body(record)["site"] in selection.whole_sites
        if record.topic == "settings":
            return selection.has_scope(record.subject)
        if record.topic == "sign-off":
            return selection.has_site(record.subject)
        return selection.is_everything if record.subject == PROJECT_SCOPE else record.subject in selection

    def told(self) -> str:
        topics = defaultdict(list)
        for record in filter(self._may_show, self.action.records):
            topics[record.topic].append(record)
        if any(record.body["by_hand"] for record in topics.get("readings", ())):
            topics.pop("decision", None)
        else:
            topics.pop("readings", None)
        if "conversions" in topics:
            topics.pop("sensor", None)
        if "sensor" in topics:  # they went with their site when it was given another name
            topics = defaultdict(list, {name: own for name, own in topics.items() if name not in SITE_RECORDS})
        tellers = (
            (self._of_a_site if topic in SITE_RECORDS else getattr(self, f"_{topic.replace('-', '_')}", None), records)
            for topic, records in topics.items()
        )
        return "; ".join(text for tell, records in tellers if tell for text in tell(records))

    def _import(self, records: list[Record]) -> Iterator[str]:
        batches = [batch for record in records for batch in record.body["batches"] if batch[0] in self.selection]
        if len(records) > 1 and not records[0].body["path"]:
            yield f"Enter a round of {words.count(len(batches), 'reading')} at {show_time(from_ticks(batches[0][1]))}"
        elif "entered" in (report := records[0].body["report"]):
            sensor, time = batches[0][:2]
            yield f"Enter {report['entered']!r} for {self._name(sensor)} at {show_time(from_ticks(time))}"
        else:
            files = words.listed(list(dict.fromkeys(map(self.selection.file_name, records))), 3)
            yield f"Import {files} ({words.count(sum(batch[3] for batch in batches), 'reading')})"

    def _sensor(self, records: list[Record]) -> Iterator[str]:
        if all("role" in record.body for record in records):
            roles = (
                f"{self._name(each.subject)}: {ROLES.get(each.body['role'], 'not a load').lower()}" for each in records
            )
            yield f"Set loads ({'; '.join(roles)})"
        elif records[0].body.get("removed"):
            yield f"Remove {self._names(records)}"
        elif any(record.body != records[0].body for record in records):
            yield f"Arrange {self._names(records)}"
        else:
            what = (
                f"{key} to '{value}'" if key != "site" or self.selection.has_site(value) else "another site"
                for key, value in records[0].body.items()
            )
            yield f"Set {', '.join(what)} for {self._names(records)}"

    def _title(self, records: list[Record]) -> Iterator[str]:
        yield f"Name the project '{records[0].body}'"

    def _settings(self, records: list[Record]) -> Iterator[str]:
        for record in records:
            level, _, name = record.subject.partition(":")
            name = self._name(int(name)) if level == "sensor" else name.replace("\n", " ").strip()
            what = ", ".join(f"{key} = {value}" for key, value in record.body.items()) or "the defaults"
            yield f"Settings of {f'{level} {name}'.strip()}: {what}"

    def _limits(self, records: list[Record]) -> Iterator[str]:
        yield f"Set limits for {self._names(records)}"

    def _rezeroes(self, records: list[Record]) -> Iterator[str]:
        what = "; ".join(f"{each['offset']:+g} from {each['since']}" for each in records[0].body) or "none"
        yield f"Re-zero {self._names(records)}: {what}"

    def _conversions(self, records: list[Record]) -> Iterator[str]:
        yield f"Set the conversion of {self._names(records)}"

    def _instrument(self, records: list[Record]) -> Iterator[str]:
        told: dict[str, list[str]] = defaultdict(list)
        for record in records:
            earlier = [
                each.body
                for each in self.project.about("instrument", record.subject)
                if self.project.actions[each.action].number < self.action.number
            ]
            was: Any = next(filter(None, reversed(earlier)), {"name": "an instrument", "history": []})
            added = [each for each in (record.body or was)["history"] if each not in was["history"]]
            verb = (
                f"Record '{added[-1]['what']}' on {added[-1]['since']} for"
                if added
                else "Place"
                if record.body and earlier and _without_its_place(was) == _without_its_place(record.body)
                else "Register"
                if record.body
                else "Strike off"
            )
            told[verb].append((record.body or was)["name"])
        yield from (f"{verb} {words.listed(names, 3)}" for verb, names in told.items())

    def _last_body(self, record: Record) -> Any:
        """As it was last entered, if this record removes it."""
        return record.body or next(
            each.body
            for each in reversed(self.project.ever(record.topic))
            if each.subject == record.subject and each.body
        )

    def _visit(self, records: list[Record]) -> Iterator[str]:
        for record in records:
            visit = Visit.of(self._last_body(record))
            work = "; ".join(each.told(self._name(each.sensor)) for each in visit.cracks)
            where = f" to {visit.site}" * bool(visit.site)
            yield f"{'Record' if record.body else 'Remove'} the visit of {visit.date}{where}" + f" ({work})" * bool(
                work
            )

    def _of_a_site(self, records: list[Record]) -> Iterator[str]:
        for record in records:
            own = SITE_RECORDS[record.topic].of(self._last_body(record))
            yield f"{'Save' if record.body else 'Remove'} {own.told}" + f" at {own.site}" * bool(own.site)

    def _note(self, records: list[Record]) -> Iterator[str]:
        span = Period.of(records[0].body)
        yield f"Note on {self._names(records)}, {show_time(span.start)} to {show_time(span.end)}"

    def _decision(self, records: list[Record]) -> Iterator[str]:
        first, others = records[0], sum(len(record.body["events"]) for record in records) - 1
        seen = first.body["events"][0][1]
        what = f"{seen['kind']} of {self._name(first.subject)} at {show_time(from_ticks(seen['start']))}"
        yield f"{first.body['verdict'].capitalize()}: {what}" + f" and {words.count(others, 'other event')}" * bool(
            others
        )

    def _check(self, records: list[Record]) -> Iterator[str]:
        events = words.listed([event for record in records for event, _ in record.body["events"]], 3)
        verb = "Confirm" if records[0].body["confirms"] else "Query"
        yield f"{verb} the decision on {events} of {self._names(records)}"

    def _readings(self, records: list[Record]) -> Iterator[str]:
        body, span = records[0].body, Period.of(records[0].body)
        when = (
            f"at {show_time(span.start)}"
            if body["count"] == 1
            else f"from {show_time(span.start)} to {show_time(span.end)}"
        )
        verb = "Reject" if body["mark"] == REJECTED else "Restore"
        yield f"{verb} {words.count(body['count'], 'reading')} of {self._names(records)} {when}"

    def _baseline(self, records: list[Record]) -> Iterator[str]:
        alike: dict[tuple[Any, ...], list[Record]] = defaultdict(list)
        for record in records:
            body = record.body
            day = body["since" if body["cause"] == "accepted" else "until"]
            alike[body["cause"], day and show_date(from_ticks(day)), len(body["left_out"])].append(record)
        for (cause, day, left_out), own in alike.items():
            but = f", leaving out {words.count(left_out, 'movement')}" * bool(left_out)
            if cause == "accepted":
                yield f"Accept a new normal for {self._names(own)} from {day}"
            elif day:
                yield f"{'Set' if cause == 'set' else 'Extend'} the baseline of {self._names(own)} to {day}{but}"
            else:
                yield f"Clear the baseline of {self._names(own)}, whose readings were taken back"

    def _sign_off(self, records: list[Record]) -> Iterator[str]:
        span, sites = Period.of(records[0].body), [record.subject for record in records if record.subject]
        yield f"Sign off {show_date(span.start)} to {show_date(span.end)}" + f" for {words.listed(sites)}" * bool(sites)

    def _alarm(self, records: list[Record]) -> Iterator[str]:
        if self.action.records[0].topic != "upgrade":
            more = f" And {words.count(len(records) - 1, 'other alarm')}." * (len(records) > 1)
            yield f"Alarm on {self._names(records[:1])}: {say(records[0].body['message'])}{more}"

    def _upgrade(self, records: list[Record]) -> Iterator[str]:
        body = records[0].body
        restored = f". Decided events that the old format no longer showed are back: {body['restored']:,}" * bool(
            body["restored"]
        )
        if changed := [self._name(key) for key in body.get("converted", ())]:
            restored += (
                f". The values of {words.listed(changed)} have changed, as the barometer's unit is now converted"
            )
        yield f"Upgrade from format {body['from']}{restored}. The old file is kept as {body['backup']}"


def describe(project: Project, action: Action, selection: Selection | None = None) -> str:
    """What was done, undone or redone. Empty where none of it concerns the selection."""
    return _Sentences(selection or Selection(project), project.actions[action.target or action.id]).told()


def audit_log(amendments: Amendments) -> list[AuditRow]:
    """The actions, and after them what has changed since each sign-off."""
    project, selection = amendments.project, amendments.selection
    amending = {action.id for each in amendments.found for action in each.causes}
    rows = []
    for action in project.journal.actions:
        if text := describe(project, action, selection):
            if action.target:
                text = f"{action.verb.capitalize()} no. {project.actions[action.target].number}: {text}"
            state = "" if action.target else "stands" if action.id in project.standing else "undone"
            amendment = "amendment" * (action.id in amending)
            rows.append(
                AuditRow(action.number, action.at, action.reviewer, text, selection.comment(action), state, amendment)
            )
    for each, names in amendments.merged():
        text = f"Amendment to {period_text(each.sign_off)}, {words.listed(names)}: {each.text}"
        at, by = (each.causes[-1].at, each.causes[-1].reviewer) if each.causes else ("", "automatic")
        rows.append(AuditRow(None, at, by, text, "", "stands", "amendment"))
    return rows
