"""The figures that need a sensor's loads or thermometer as the analysis saw them."""

from dataclasses import replace

from damqc_desktop.analysis import detection_limit
from damqc_desktop.analysis.cracks.pipeline import analyse_crack
from damqc_desktop.analysis.pipeline import newest_period
from damqc_desktop.engine.running import context_of, project_loads
from damqc_desktop.figures.cracks import crack_plots
from damqc_desktop.figures.loads import against_loads
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.job import Job
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.snapshot import Project


def load_views(project: Project, history: History, job: Job) -> dict[str, Figure]:
    key = history.info.id
    loads = project_loads(project, project.loads(key))
    context = context_of(project, history, loads, project.baselines(key))
    with one_thread_each():
        period = newest_period(history.sensor, project.settings(history.info.scopes), context, job.quiet())
        return against_loads(history, loads, period, project.limits(key))


def crack_figure(project: Project, key: int, rating: CrackRating, job: Job) -> Figure:
    history, loads = read_history(project, key, with_result=False), project_loads(project, project.loads(key))
    context = replace(context_of(project, history, loads, project.baselines(key)), with_curves=False)
    with one_thread_each():
        analysed = analyse_crack(history.sensor, project.settings(history.info.scopes), job.quiet(), context)
    return crack_plots(analysed, rating, key, loads.sensors.get("temperature"), history.visits)


def probe(project: Project, history: History, job: Job) -> tuple[float | None, float | None, str]:
    """The smallest spike and step that a run would find, with the sensor's own settings, loads and baseline."""
    key = history.info.id
    context = context_of(project, history, project_loads(project, project.loads(key)), project.baselines(key))
    with one_thread_each():
        return detection_limit.probe(history.sensor, project.settings(history.info.scopes), job, context)
