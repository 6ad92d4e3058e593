"""Signs off a period, once its analysis is up to date."""

from collections.abc import Sequence

from damqc_desktop import engine
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import Period, show_date
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review import decisions


def sign_off(project: Project, sites: Sequence[str], period: Period, comment: str, job: Job) -> None:
    """Signed unanalysed, every flag that the next run set would be an amendment."""
    project = project.reloaded()
    spans = (info.span for info in project.sensors.values() if info.site in sites)
    if not any(period.overlaps(span.start, span.end) for span in spans):
        raise DamQCError(
            f"There are no readings to sign for from {show_date(period.start)} to {show_date(period.end)}."
        )
    if stale := [key for key, info in project.sensors.items() if info.site in sites and not project.is_current(key)]:
        engine.run(project, job, stale)
    job.step(1, "Keeping what is signed")
    decisions.sign_off(project.reloaded(), sites, period, comment)
