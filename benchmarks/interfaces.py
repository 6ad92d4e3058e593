"""Each feature, small and large, through the library, the window and the command. Needs a display."""

import os
import shutil
import time

from PySide6.QtWidgets import QApplication

from benchmarks.timing import best, command, show
from benchmarks.window import until_idle
from damqc_desktop import engine
from damqc_desktop.gui import application
from damqc_desktop.gui.dialogs.exporting import ExportDialog
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions
from tests.helpers import add, rerun
from tests.simulated import crack_table, dam_table, plant_faults


def _dam(count, days, step):
    table = dam_table(count, days, seed=5, step=step)
    if count >= 20:
        plant_faults(table, len(table) // 2)
    return table


SIZES = {
    "small": (_dam(3, 2000, "D"), crack_table(4, 500, seed=5)),
    "large": (_dam(28, 1460, "h"), crack_table(250, 500, seed=5)),
}


class Race:
    """Each interface gets its own copy of the project."""

    def __init__(self, window, scratch):
        self.window, self.scratch = window, scratch

    def __call__(self, name, project, in_library, in_window, *words):
        copies = [shutil.copy(project.path, self.scratch / f"copy {number}.damqc") for number in range(3)]
        library = best(lambda: in_library(Project.open(copies[0])), repeats=1)
        self.window.projects.open(copies[1])
        until_idle(self.window)
        in_window()
        window, stall = until_idle(self.window)
        self.window.session.adopt(None)
        seconds, _ = command(words[0], copies[2], *words[1:])
        show(name, f"{library:.2f} s; {window:.2f} s (stall {stall:.0f} ms); {seconds:.2f} s")


def main(scratch):
    os.environ["DAMQC_HOME"] = str(scratch)
    _qt = QApplication.instance() or QApplication([])
    window = application.open_window()
    application.prepare(window)
    until_idle(window)
    race, session = Race(window, scratch), window.session

    def run(name, project):
        race(name, project.reloaded(), lambda copy: engine.run(copy, Job()), session.run, "run")

    def import_in_window(file):
        session.work("import", "Importing", lambda project, job: add(project, file), lambda _: None)

    def export_in_window():
        dialog = ExportDialog(window, session, [])
        dialog.open_after.setChecked(False)
        dialog.folder.setText(str(scratch / f"out {time.monotonic()}"))
        dialog.open()
        dialog.accept()

    show("", "library; window; command")
    for size, (dam, cracks) in SIZES.items():
        file = scratch / f"{size}.csv"
        dam.to_csv(file, index=False)
        project = Project.open(scratch / f"{size}.damqc", create=True)
        name = f"Import of {dam.size - len(dam):,} readings"
        race(
            name,
            project,
            lambda copy, file=file: add(copy, file),
            lambda file=file: import_in_window(file),
            "import",
            file,
        )
        project, _ = add(project, file)
        for method in ("ovmd-kde", "preclassified", "auto"):
            edits.set_settings(project.reloaded(), "project", {"method": method})
            run(f"  {method}", project)
        edits.set_loads(project, edits.suggested_loads(project, ""))
        run("  auto, against loads", project)
        out = scratch / "out"
        race(
            "  export, with the PDF",
            rerun(project),
            lambda copy, out=out: export(copy, out, ExportOptions(), Job()),
            export_in_window,
            *("export", "--out", out),
        )
        cracks.to_csv(file, index=False)
        run(f"Rating {len(cracks):,} crack readings", add(scratch / f"{size} cracks.damqc", file)[0])
    window.close()
