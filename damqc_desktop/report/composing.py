"""Puts the report's parts together, as its template has them."""

from collections.abc import Callable
from pathlib import Path
from string import ascii_uppercase

from damqc_desktop.model.reporting import APPENDICES, SECTIONS
from damqc_desktop.project.photos import read_photo, scaled_down
from damqc_desktop.report.document import Blocks, Document, Heading, is_shown
from damqc_desktop.report.parts import appendices, cracks, methods, plots, readings, site, summary
from damqc_desktop.report.parts.cover import cover
from damqc_desktop.report.parts.subject import Subject

_PARTS: dict[str, Callable[[Subject], Blocks]] = {
    "findings": summary.summary,
    "assessment": site.assessment,
    "site-events": site.site_events,
    "loads": readings.loads,
    "plan": site.plan,
    "instruments": readings.instruments,
    "cracks": cracks.cracks,
    "sensors": plots.sensors,
    "saved-plots": plots.saved_plots,
    "visits": site.visits,
    "events": appendices.events,
    "completeness": appendices.completeness,
    "excluded": appendices.excluded,
    "amendments": appendices.amendments,
    "methods": methods.methods,
}


def compose(subject: Subject, logo: str = "") -> Document:
    """`logo` is a file, in place of the project's own."""
    picture = (
        scaled_down(Path(logo), "the logo")
        if logo
        else read_photo(subject.project, key)
        if (key := subject.cover.logo)
        else b""
    )
    blocks, letters, last = list(cover(subject, picture)), iter(ascii_uppercase), ""
    for done, key in enumerate(keys := [key for key in SECTIONS if key in subject.template.sections]):
        subject.job.step(done / len(keys), "Writing the report")
        if own := list(filter(is_shown, _PARTS[key](subject))):
            title = f"Appendix {next(letters)}. {SECTIONS[key]}" if key in APPENDICES else SECTIONS[key]
            # The cover and the owner's page each stand alone.
            blocks += [Heading(title, 1, last in ("", "findings")), *own]
            last = key
    footer = " · ".join(filter(None, (subject.name, subject.period_text)))
    return Document(subject.template.title, footer, subject.draft, subject.template.paper, blocks)
