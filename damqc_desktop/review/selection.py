"""The part of a project that an export may speak of."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PureWindowsPath

from damqc_desktop.model import words
from damqc_desktop.project.journal import Action, Record
from damqc_desktop.project.snapshot import Project

_WITHHELD = "(a comment that concerns other sensors too)"


class Selection:
    def __init__(self, project: Project, sensors: Sequence[int] | None = None) -> None:
        self.project = project
        self.shown = list(project.sensors if sensors is None else sensors)
        chosen = set(self.shown)
        self.is_everything = chosen == project.sensors.keys()
        self.sites = {project.sensors[key].site for key in self.shown}
        self.whole_sites = self.sites - {info.site for key, info in project.sensors.items() if key not in chosen}
        # A removed sensor's events and history belong to its site.
        self.removed = [
            key
            for key, info in project.every_sensor.items()
            if info.removed and (self.is_everything or info.site in self.whole_sites)
        ]
        self._sensors = chosen | set(self.removed)

    def __contains__(self, sensor: int) -> bool:
        return sensor in self._sensors

    def has_site(self, site: str) -> bool:
        return self.is_everything or site in self.sites

    def has_scope(self, scope: str) -> bool:
        """Of settings."""
        return self.is_everything or any(scope in self.project.every_sensor[key].scopes for key in self._sensors)

    @cached_property
    def _other_names(self) -> set[str]:
        others = [info for key, info in self.project.every_sensor.items() if key not in self]
        own = " ".join([*self.sites, *(self.project.every_sensor[key].name for key in self._sensors)]).casefold()
        return {name for info in others for text in (info.name, info.site) if (name := text.casefold()) not in own}

    def _is_shared(self, text: str, sites: Iterable[str]) -> bool:
        """Whether typed text may speak of others: it was written for other sites too, or names one of theirs."""
        return not self.is_everything and (
            not self.sites.issuperset(sites)
            or any(name in text.casefold() for name in self._other_names if len(name) > 2)
        )

    def comment(self, action: Action) -> str:
        sensors = self.project.every_sensor
        subjects = (record.subject for record in action.records if record.topic in ("decision", "check", "sign-off"))
        sites = (sensors[each].site if each in sensors else each for each in subjects)
        return _WITHHELD if action.comment and self._is_shared(action.comment, sites) else action.comment

    def file_name(self, source: Record) -> str:
        # A project may have been made on any system, and this splits at both kinds of slash.
        name, sensors = PureWindowsPath(source.body["path"]).name, self.project.every_sensor
        return (
            "a shared file"
            if self._is_shared(name, (sensors[batch[0]].site for batch in source.body["batches"]))
            else name
        )

    @property
    def title(self) -> str:
        """The project's own may name what is left out."""
        if self.is_everything:
            return self.project.title
        names = [self.project.sensors[key].name for key in self.shown]
        return words.listed(sorted(self.sites - {""}) or names, 3)
