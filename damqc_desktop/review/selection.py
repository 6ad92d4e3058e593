"""The part of a project that an export may speak of."""

from collections.abc import Sequence

from damqc_desktop.model import words
from damqc_desktop.project.snapshot import Project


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

    @property
    def title(self) -> str:
        """The project's own may name what is left out."""
        if self.is_everything:
            return self.project.title
        names = [self.project.sensors[key].name for key in self.shown]
        return words.listed(sorted(self.sites - {""}) or names, 3)
