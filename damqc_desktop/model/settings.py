"""Settings are frozen dataclasses. Forms, command options, storage and reports all read their fields."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from damqc_desktop.model.errors import DamQCError

Settings = TypeVar("Settings")


@dataclasses.dataclass(frozen=True)
class Setting:
    default: Any
    label: str
    help: str
    unit: str = ""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    choices: tuple[str, ...] = ()
    published: Any = None  # the default under the `published` preset, where that differs

    @property
    def is_a_switch(self) -> bool:
        """With a default of None, it is on, off, or left to something else."""
        return isinstance(self.default, bool | None)

    def checked(self, value: Any) -> Any:
        """The value in this setting's own type, or an error that says what is allowed."""
        kind = bool if self.is_a_switch else type(self.default)
        try:
            if kind is bool and isinstance(value, str):
                return {"yes": True, "no": False}[value]
            typed = kind(value)
        except (KeyError, TypeError, ValueError, OverflowError):
            wanted = {bool: "yes or no", int: "a whole number"}.get(kind, "a number")
            raise DamQCError(f"{self.label} must be {wanted}, not '{value}'.") from None
        if self.choices and typed not in self.choices:
            raise DamQCError(f"{self.label} must be one of {', '.join(self.choices)}, not '{value}'.")
        low, high = self.bounds
        if kind in (int, float) and not low <= typed <= high:
            raise DamQCError(f"{self.label} must be between {low:g} and {high:g}, not {value}.")
        return typed


def setting(default: Any, label: str, help: str, **details: Any) -> Any:
    return dataclasses.field(default=default, metadata={"about": Setting(default, label, help, **details)})


def describe(kind: Any) -> dict[str, Setting]:
    return {field.name: field.metadata["about"] for field in dataclasses.fields(kind)}


def default_of(about: Setting, chosen: Mapping[str, Any]) -> Any:
    published = chosen.get("preset") == "published" and about.published is not None
    return about.published if published else about.default


def build(kind: type[Settings], chosen: Mapping[str, Any]) -> Settings:
    """Takes this class's own settings from a flat mapping that may hold other classes' too."""
    return kind(
        **{
            name: about.checked(chosen[name]) if name in chosen else default_of(about, chosen)
            for name, about in describe(kind).items()
        }
    )


@dataclasses.dataclass(frozen=True)
class CommonSettings:
    sensitivity: float = setting(
        1.0,
        "Sensitivity",
        "Higher finds smaller faults and movements. Noise alone then raises more false alarms: for each sensor about "
        "0.016 a year at 1, 0.25 at 1.5, and 1 at 2.",
        bounds=(0.25, 2.0),
    )
    preset: str = setting(
        "default",
        "Preset",
        "'published' runs a method exactly as its paper does, for comparison. It can hide real movement.",
        choices=("default", "published"),
    )
    seed: int = setting(0, "Seed", "Starts the random numbers, so that a run can be repeated.", bounds=(0, 2**31 - 1))

    @property
    def published(self) -> bool:
        return self.preset == "published"


def false_alarms_a_year(sensitivity: float) -> float:
    """Movement events that noise alone raises on a sensor that is reviewed monthly, as the benchmark measures."""
    return math.exp(-8.3 * (1 / sensitivity - 0.5))
