"""Brazil's HidroWeb export: a row for each month, with a column and a status for each day."""

import re

import numpy as np

from damqc_desktop.ingest.readers.grid import Grid, frame_grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.ingest.readers.stamps import NO_TIME, Stamps
from damqc_desktop.model.observations import DOUBTED, DRY, NOTHING, Observation
from damqc_desktop.model.times import DAY

_UNITS = {"Cota": "cm", "Vazao": "m³/s", "Chuva": "mm"}
_MARKS = {"[01]": NOTHING, "2": Observation("estimado"), "3": Observation("duvidoso", DOUBTED)}
_USED = "/*EstacaoCodigo|NivelConsistencia|MediaDiaria|(Data|Hora|)$"
_DAYS = 31


def read(grid: Grid) -> list[Layout]:
    top = grid.find("/*EstacaoCodigo", 60, 99)
    column = {} if top is None else {name.lstrip("/").lower(): at for at, name in enumerate(grid.head[top])}
    what = next((name for name in _UNITS if all(f"{name}{day + 1:02}".lower() in column for day in range(_DAYS))), None)
    if top is None or not what or "data" not in column:
        return []
    frame = (
        grid.body(top + 1, range(len(grid.head[top])), ".")
        .reindex(columns=range(len(grid.head[top])))
        .dropna(how="all")
    )

    def cells(name: str) -> np.ndarray:
        return (
            frame[column[name.lower()]].to_numpy(object)
            if name.lower() in column
            else np.full(len(frame), np.nan, object)
        )

    def by_day(suffix: str) -> np.ndarray:
        return np.column_stack([cells(f"{what}{day + 1:02}{suffix}") for day in range(_DAYS)]).ravel()

    dates, hours = Stamps(cells("Data")), Stamps(cells("Hora")).clocks()
    months = dates.times(np.where(hours == NO_TIME, 0, hours), "dmy")[0]
    dated = np.repeat(months != NO_TIME, _DAYS)
    ticks = (np.where(months == NO_TIME, 0, months)[:, None] + np.arange(_DAYS) * DAY).ravel()
    month_of = ticks.view("M8[us]").astype("M8[M]")
    real = np.flatnonzero(dated & (month_of == np.repeat(month_of[::_DAYS], _DAYS)))
    real = real[np.argsort(ticks[real], kind="stable")]
    # Raw and checked records, and daily means and single readings, are rows for the same month.
    kinds = [
        f"{'consistido' if level == '2' else 'bruto'}{' média' * (mean == '1')}"
        for level, mean in zip(cells("NivelConsistencia"), cells("MediaDiaria"), strict=True)
    ]
    columns = [np.repeat(cells("EstacaoCodigo"), _DAYS), np.repeat(np.array(kinds, object), _DAYS), ticks]
    days = frame_grid([each[real] for each in (*columns, by_day(""), by_day("Status"))], 2)
    layout = stated(
        days, 0, {"ticks": 2}, ["Estação", "Série", "Data", what, f"{what} status"], ["", "", "", _UNITS[what]],
        labels=Labels(parts=[0, 1]), format="HidroWeb", misfits=frame[months == NO_TIME],
        marks=_MARKS | {"4": Observation("régua seca", DRY) if what == "Cota" else Observation()},
        other_parts=[name for name in grid.head[top] if not re.match(rf"{what}\d\d|{_USED}", name, re.I)],
    )  # fmt: skip
    return [layout]
