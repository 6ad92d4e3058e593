"""Every setting that an analysis takes, gathered from the classes that declare them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from damqc_desktop.analysis.cracks.cycles import cycle_length
from damqc_desktop.analysis.movement.expectation import LoadSettings
from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.model.crack_settings import CrackSettings
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import CommonSettings, Setting, build, describe, setting
from damqc_desktop.model.times import parse_time


@dataclass(frozen=True)
class GeneralSettings(CommonSettings):
    method: str = setting("auto", "Method", "How bad readings are found.", choices=tuple(DETECTORS))
    resolution: float = setting(
        0.0, "Resolution", "The smallest change that the sensor shows, in its unit. 0 estimates it.", bounds=(0, 1e9)
    )
    smallest_movement: float = setting(
        0.0,
        "Smallest movement",
        "Anything smaller raises no event, in the sensor's unit. At 0, DamQC chooses by the kind of instrument.",
        bounds=(0, 1e9),
    )


def method_labels() -> dict[str, str]:
    return {name: detector.label for name, detector in DETECTORS.items()}


@cache
def sections() -> dict[str, dict[str, Setting]]:
    """Each setting once, under the first heading that has it."""
    classes = {"General": GeneralSettings, "Loads": LoadSettings, "Cracks": CrackSettings}
    classes |= {detector.label: detector.settings for detector in DETECTORS.values()}
    seen: set[str] = set()
    found = {}
    for title, kind in classes.items():
        if fresh := {name: about for name, about in describe(kind).items() if name not in seen}:
            found[title] = fresh
            seen |= fresh.keys()
    return found


@cache
def all_settings() -> dict[str, Setting]:
    return {name: about for section in sections().values() for name, about in section.items()}


def checked(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in their own types, or an error that names the wrong one."""
    if unknown := chosen.keys() - all_settings().keys():
        raise DamQCError(f"There is no setting called '{min(unknown)}'.")
    typed = {name: all_settings()[name].checked(value) for name, value in chosen.items()}
    if typed.get("fit_until"):
        parse_time(typed["fit_until"])
    if "cycle" in typed:
        cycle_length(typed["cycle"])
    return typed


def in_force(chosen: Mapping[str, Any], is_crack: bool) -> dict[str, Any]:
    """Every setting that bears on a sensor's result, with the defaults filled in."""
    general = build(GeneralSettings, chosen)
    classes = [DETECTORS[general.method].settings, LoadSettings, *([CrackSettings] if is_crack else [])]
    return vars(general) | {name: value for kind in classes for name, value in vars(build(kind, chosen)).items()}
