"""The figures that need a sensor's loads or thermometer as the analysis saw them."""

from damqc_desktop.analysis import detection_limit
from damqc_desktop.analysis.pipeline import newest_period
from damqc_desktop.engine.cracks import project_crack, thermometers_of
from damqc_desktop.engine.running import context_of, project_loads
from damqc_desktop.figures.cracks import crack_plots
from damqc_desktop.figures.loads import against_loads
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.job import Job
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import Project


def load_views(project: Project, history: History, job: Job) -> dict[str, Figure]:
    key = history.info.id
    loads = project_loads(project, project.loads(key))
    context = context_of(project, history, loads, project.baselines(key))
    with one_thread_each():
        return against_loads(
            history, loads, newest_period(history.sensor, project.settings(history.info.scopes), context, job.quiet())
        )


def crack_figure(project: Project, key: int, job: Job) -> Figure:
    return crack_plots(
        project_crack(project, key, thermometers_of(project)[key], job, periodic=False), project.rating(key)
    )


def probe(project: Project, history: History, job: Job) -> tuple[float | None, float | None, str]:
    """The smallest spike and step that a run would find, with the sensor's own settings, loads and baseline."""
    key = history.info.id
    context = context_of(project, history, project_loads(project, project.loads(key)), project.baselines(key))
    with one_thread_each():
        return detection_limit.probe(history.sensor, project.settings(history.info.scopes), job, context)
