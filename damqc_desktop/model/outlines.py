"""The outlines of a section: from the points of a sheet, or from a dam's main dimensions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import setting
from damqc_desktop.model.site import Section

GROUND, DESIGN = "ground", "design line"
Point = tuple[str, float, float]  # the line that it is on, its offset and its elevation


def points_of(section: Section) -> list[Point]:
    lines = [(GROUND, section.ground), *section.zones, (DESIGN, section.design)]
    return [(name, *point) for name, points in lines for point in points]


def with_points(section: Section, points: Iterable[Point]) -> Section:
    """Any line but the ground and the design line is a zone. Points with no name go on with the line above."""
    lines: dict[str, list[tuple[float, float]]] = {}
    line, names = GROUND, dict[str, str]()
    for name, offset, elevation in points:
        plain = name.strip().casefold()
        if plain:
            is_design = plain.split()[0] == "design"
            line = (
                DESIGN if is_design else GROUND if plain.split()[0] == GROUND else names.setdefault(plain, name.strip())
            )
        lines.setdefault(line, []).append((offset, elevation))
    ground, design = (tuple(lines.pop(name, ())) for name in (GROUND, DESIGN))
    return replace(
        section, ground=ground, design=design, zones=tuple((name, tuple(own)) for name, own in lines.items())
    )


@dataclass(frozen=True)
class Dimensions:
    material: str = setting("embankment", "Built of", "", choices=("embankment", "concrete"))
    crest: float = setting(0.0, "Crest level", "", unit="m")
    base: float = setting(0.0, "Foundation level", "", unit="m")
    width: float = setting(6.0, "Crest width", "The axis runs along its middle.", unit="m", bounds=(0.1, 1000))
    upstream: float = setting(3.0, "Upstream slope, 1 in", "Metres across for each metre up.", bounds=(0, 50))
    downstream: float = setting(2.5, "Downstream slope, 1 in", "Metres across for each metre up.", bounds=(0, 50))
    core: float = setting(0.0, "Core width at the foundation", "0 draws no core.", unit="m", bounds=(0, 1000))

    def points(self) -> list[Point]:
        if (height := self.crest - self.base) <= 0:
            raise DamQCError("The crest level must be above the foundation level.")
        half = self.width / 2
        heel, toe = -half - self.upstream * height, half + self.downstream * height
        margin = max(toe - heel, height) / 6

        def zone(name: str, left: float, top: float, right: float) -> list[Point]:
            return [
                (name, left, self.base),
                (name, -top, self.crest),
                (name, top, self.crest),
                (name, right, self.base),
            ]

        points = [(GROUND, heel - margin, self.base), (GROUND, toe + margin, self.base)]
        points += zone("Concrete" if self.material == "concrete" else "Fill", heel, half, toe)
        points += zone("Core", -self.core / 2, min(half / 2, self.core / 2), self.core / 2) * bool(self.core)
        return [(name, round(offset, 2), elevation) for name, offset, elevation in points]
