"""modes.csv: each sensor's OVMD modes, which add up to its readings with the residual."""

from collections.abc import Iterator

import numpy as np

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import Period
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.csv_files import ROWS_AT_ONCE, Texts

MODE_COLUMNS = ("sensor", "time", "mode", "value", "kept")


def mode_columns(project: Project, history: History, period: Period, job: Job) -> Iterator[list[np.ndarray | Texts]]:
    """Nothing for a sensor with too few readings to decompose."""
    facts = engine.explain(history.sensor, project.settings(history.info.scopes), "ovmd-kde", job.quiet()).facts
    if not (found := facts.get("decomposed")):
        return
    times, readings = history.sensor.times[facts["rows"]], history.sensor.values[facts["rows"]]
    names, rows = [f"IMF {index + 1}" for index in range(len(found.modes))], period.rows(times)
    modes = [*found.modes, readings - found.modes.sum(0)]
    for name, values, kept in zip([*names, "residual"], modes, [*found.screened.kept, False], strict=True):
        for start in range(rows.start, rows.stop, ROWS_AT_ONCE):
            job.check()
            part = slice(start, min(start + ROWS_AT_ONCE, rows.stop))
            index = np.zeros(part.stop - start, int)
            sensor, mode, is_kept = (Texts(index, [text]) for text in (history.info.name, name, str(kept).lower()))
            yield [sensor, times[part], mode, values[part], is_kept]
