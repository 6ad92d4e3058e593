"""The figures that need a sensor's loads or thermometer as the analysis saw them."""

from damqc_desktop.analysis.baseline.load_model import LoadSettings
from damqc_desktop.engine.cracks import project_crack, thermometers_of
from damqc_desktop.engine.running import project_loads
from damqc_desktop.figures.cracks import crack_plots
from damqc_desktop.figures.loads import against_loads
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import build
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import Project


def load_views(project: Project, history: History, job: Job) -> dict[str, Figure]:
    loads = project_loads(project, project.loads(history.info.id))
    job.check()
    return against_loads(
        history,
        loads,
        project.baselines(history.info.id)[-1],
        build(LoadSettings, project.settings(history.info.scopes)),
    )


def crack_figure(project: Project, key: int, job: Job) -> Figure:
    return crack_plots(
        project_crack(project, key, thermometers_of(project)[key], job, periodic=False), project.rating(key)
    )
