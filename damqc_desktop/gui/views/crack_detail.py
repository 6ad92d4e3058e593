"""One crack: what it is doing, what to do about it, and its plots."""

from PySide6.QtWidgets import QPushButton, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, column, label, row, tr
from damqc_desktop.model.crack_answer import CHANGE_DAYS
from damqc_desktop.model.cracks import ABOUT_ANOMALIES, CrackRating
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.times import SECOND
from damqc_desktop.project.site import site_events


class CrackDetail(QWidget):
    def __init__(self, session: Session, *actions: QPushButton) -> None:
        super().__init__()
        self.session = session
        self.key: int | None = None
        self._drawn: object = None
        self.title, self.reason = label(look="title"), label(wrap=True)
        self.advice, self.facts = label(look="strong", wrap=True), label(look="faint", wrap=True)
        self.view, self.detections = FigureView(), Table()
        self.about = label(look="faint", wrap=True)
        self.scores = button(
            tr("Anomalies"),
            self._draw,
            tr("Each unusual movement, and whether it has stood out in the last three cycles"),
        )
        self.scores.setCheckable(True)
        self._figure = Figure([])
        parts = row(None, self.scores, *actions), self.title, self.reason, self.advice, self.facts
        self.setLayout(column(*parts, self.about, (self.view, 1), self.detections))

    def clear(self) -> None:
        self.session.jobs.drop("crack")
        self.key = self._drawn = None
        self.hide()

    def _draw(self) -> None:
        figure, with_scores = self._figure, self.scores.isChecked()
        self.view.show_figure(Figure(figure.panels[: None if with_scores else -1], figure.caption))
        self.detections.show_rows(figure.table)
        self.scores.setText(tr("Anomalies ({})").format(len(figure.table) - 1) if figure.table else tr("Anomalies"))
        self.detections.setVisible(with_scores and len(figure.table) > 1)
        self.detections.setFixedHeight(
            (min(len(figure.table), 5) + 1) * self.detections.verticalHeader().defaultSectionSize()
        )
        self.about.setVisible(with_scores)
        for each in (self.reason, self.advice, self.facts):  # a small screen has no room for both
            each.setVisible(not with_scores)

    def show_crack(self, key: int, rating: CrackRating, span: tuple[int, int] | None = None) -> None:
        project, self.key = self.session.project, key
        self.title.setText(f"{rating.site} {rating.crack}".strip())
        self.view.subject, self.view.site_events = self.title.text(), site_events(project, project.sensors[key].site)
        self.reason.setText(f"{rating.reason} {rating.note}")
        self.about.setText(f"{tr(ABOUT_ANOMALIES)} {tr('The cycles are {}.').format(rating.last_cycles)}")
        self.advice.setText(rating.advice)
        changes = [
            tr("{} mm in {} days").format(*each)
            for each in zip(rating.change_texts, CHANGE_DAYS, strict=True)
            if each[0]
        ]
        facts = (
            tr("Width / allowable: {} mm").format(rating.width_text),
            *changes,
            tr("Last reading: {}").format(rating.last_reading or tr("none is sound")),
            tr(rating.trend),
        )
        self.facts.setText("  ·  ".join(facts))
        self.show()
        if (version := (key, span, project.contents_key, project.visits, self.view.site_events)) == self._drawn:
            return
        self._drawn = version
        self._figure = Figure([], tr("Working…"))
        self._draw()

        def present(figure: Figure) -> None:
            self._figure = figure
            self._draw()
            if span and not rating.answer.by_visit:
                start, end = (edge / SECOND for edge in span)
                self.view.set_x_range(start - (end - start) / 10, end + (end - start) / 10)

        self.session.jobs.start(
            "crack", tr("Loading"), lambda job: engine.crack_figure(project, key, rating, job), present
        )
