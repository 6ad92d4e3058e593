"""Every command of the window, once. Menus, toolbar, keys and the shortcut sheet all come from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from damqc_desktop.gui.dialogs import reference
from damqc_desktop.gui.widgets import message, tr
from damqc_desktop.model.about import VERSION
from damqc_desktop.model.events import Verdict

if TYPE_CHECKING:
    from damqc_desktop.gui.main_window import MainWindow

TOOLBAR = (
    "open",
    "import",
    "",
    "run",
    "stop",
    "",
    "undo",
    "redo",
    "",
    "loads",
    "limits",
    "settings",
    "watch",
    "",
    "sign",
    "export",
)
KNOWN_BY_ICON = ("redo", "undo", "stop", "open", "watch", "settings", "limits", "loads", "run", "sign")
TREE_MENU = (
    "new-plot",
    "properties",
    "settings",
    "limits",
    "run-chosen",
    "reading",
    "rezero",
    "convert",
    "life",
    "remove",
)


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    act: Callable[[], object]
    keys: str = ""
    needs: str = "sensors"  # nothing, a project, or sensors in it
    short: str = ""  # on the toolbar
    checkable: bool = False


def menus(window: "MainWindow") -> dict[str, list[Command | None]]:
    """None is a separator."""
    projects, editing, session, queue = window.projects, window.editing, window.session, window.queue
    series, site = window.sensor_page.series, window.site
    about = tr("DamQC {}\n\nIt supports an engineer's judgement, and is not a dam's alarm system.").format(VERSION)
    return {
        tr("&File"): [
            Command("new", tr("&New project…"), projects.new, "Ctrl+N", "nothing"),
            Command("open", tr("&Open project…"), projects.choose_project, "Ctrl+O", "nothing", tr("Open")),
            Command("demo", tr("Simulated &dam"), projects.demo, "", "nothing"),
            Command("save-as", tr("Save project &as…"), projects.save_as, "Ctrl+Shift+S", "project"),
            Command("merge", tr("&Merge another copy…"), projects.choose_merge, "", "project"),
            Command("close", tr("&Close project"), lambda: session.adopt(None), "Ctrl+W", "project"),
            None,
            Command("import", tr("&Import files…"), projects.choose_files, "Ctrl+I", "nothing", tr("Import")),
            Command("import-folder", tr("Import a &folder…"), projects.choose_folder, "", "nothing"),
            Command("watch", tr("&Watch a folder…"), window.watching.toggle, "", "project", tr("Watch"), True),
            Command("export", tr("&Export report and data…"), window.export, "Ctrl+E", short=tr("Export")),
            None,
            Command("quit", tr("&Quit"), window.close, "Ctrl+Q", "nothing"),
        ],
        tr("&Edit"): [
            Command("undo", tr("&Undo"), window.undo, "Ctrl+Z", "project", tr("Undo")),
            Command("redo", tr("&Redo"), partial(editing.undo, True), "Ctrl+Y", "project", tr("Redo")),
            Command("undo-import", tr("Undo the last &import…"), editing.undo_import, "", "project"),
            None,
            Command("find", tr("&Find a sensor"), window.find_sensor, "Ctrl+F"),
            Command("properties", tr("Name, group and &kind…"), editing.properties, "F2"),
            Command("remove", tr("Re&move sensors"), editing.remove, "Ctrl+Del"),
            None,
            Command("visits", tr("&Visits and repairs…"), window.cracks.visits, "Ctrl+Shift+V"),
            Command("round", tr("Enter a r&ound…"), editing.round, "Ctrl+Shift+M", "project"),
            Command("reading", tr("&Enter a reading…"), editing.enter_reading, "Ctrl+M"),
            Command("rezero", tr("Re-&zero…"), editing.rezero),
            Command("convert", tr("&Conversion or formula…"), editing.convert, "Ctrl+K"),
            Command("life", tr("Instrument's &history…"), editing.history, "Ctrl+Shift+H"),
        ],
        tr("&Project"): [
            Command("run", tr("&Run all"), session.run, "F5", short=tr("Run all")),
            Command(
                "run-chosen", tr("Run the &chosen sensors"), lambda: session.run(window.tree.selected()), "Ctrl+F5"
            ),
            Command("stop", tr("Ca&ncel the job"), session.jobs.cancel, "Esc", "nothing", tr("Cancel")),
            None,
            Command("instruments", tr("&Instruments…"), editing.instruments, "Ctrl+Shift+I", "project"),
            Command("axis", tr("A&xis…"), site.edit_axis),
            Command("drawing", tr("&Drawing under the plan…"), site.edit_drawing),
            Command("new-plot", tr("New saved &plot…"), window.plots.set_up, "Ctrl+P"),
            Command("loads", tr("&Loads…"), editing.loads, "Ctrl+L", short=tr("Loads")),
            Command("limits", tr("Li&mits…"), editing.limits, "Ctrl+Shift+L", short=tr("Limits")),
            Command(
                "settings",
                tr("&Settings…"),
                lambda: editing.settings(next(iter(window.tree.selected()), None)),
                "Ctrl+,",
                short=tr("Settings"),
            ),
            Command("names", tr("Reviewer and &title…"), editing.names, "", "project"),
            None,
            Command(
                "sources", tr("Imported &files"), lambda: reference.show_sources(window, session.project), "", "project"
            ),
            Command("audit", tr("&Audit log"), editing.audit_log, "Ctrl+H", "project"),
            Command("disagreements", tr("Disa&greements"), editing.disagreements, "", "project"),
            Command("amendments", tr("Sign-offs and am&endments"), editing.amendments, "", "project"),
        ],
        tr("&Review"): [
            Command("next", tr("&Next event"), partial(queue.step, 1), "Space"),
            Command("previous", tr("&Previous event"), partial(queue.step, -1), "Shift+Space"),
            Command("similar", tr("Select &similar events"), queue.select_similar, "S"),
            Command("parts", tr("Show or hide the incident's par&ts"), queue.toggle_parts, "P"),
            Command("comment", tr("&Comment"), queue.comment.setFocus, "C"),
            Command("history", tr("&History of this event"), queue.show_history, "H"),
            None,
            *(
                Command(verdict.name.lower(), tr(verdict.value).capitalize(), partial(queue.decide, verdict), str(key))
                for key, verdict in enumerate(Verdict, 1)
            ),
            Command("confirm", tr("Confirm the decision, as its checker"), partial(queue.check, True), "Y"),
            Command("query", tr("&Query the decision, as its checker"), partial(queue.check, False), "Q"),
            Command("new-normal", tr("&Accept as the new normal…"), queue.accept_new_normal, "A"),
            None,
            Command("reject", tr("&Reject the selected readings"), partial(series.decide, True), "R"),
            Command("restore", tr("Restore (&keep) the selected readings"), partial(series.decide, False), "K"),
            Command("note", tr("N&ote on the selected readings…"), series.ask_for_note, "N"),
            None,
            Command("assess", tr("Assess&ment, actions and cover…"), editing.assess, "Ctrl+Shift+A"),
            Command("sign", tr("Sign o&ff a period…"), editing.sign_off, "Ctrl+Shift+F", short=tr("Sign off")),
        ],
        tr("&View"): [
            Command("plan", tr("&Plan"), partial(window.show_site, site.plan), "Ctrl+0"),
            Command("sections", tr("Sectio&ns"), partial(window.show_site, site.sections), "Ctrl+5"),
            Command("crest", tr("&Along the crest"), partial(window.show_site, site.crest), "Ctrl+6"),
            Command("site-events", tr("Site e&vents"), partial(window.show_site, site.events), "Ctrl+7"),
            Command("what-if", tr("W&hat if the pool stood at…"), partial(window.show_site, site.what_if), "Ctrl+8"),
            None,
            *(
                Command(
                    f"page-{index}",
                    window.pages.tabText(window.pages.indexOf(page)),
                    partial(window.pages.setCurrentWidget, page),
                    f"Ctrl+{index + 1}",
                    "project",
                )
                for index, page in enumerate((window.overview, window.cracks, window.sensor_page, window.plots))
            ),
            Command("together", tr("What &moves with this sensor"), window.show_together, "M"),
            Command("imfs", tr("IMFs and &density of this sensor"), window.show_decomposition, "D"),
            Command("table", tr("&Table of readings"), series.tools["table"].toggle, "T"),
            None,
            Command("whole", tr("Show the &whole record"), lambda: window.figure_view.show_all(), "W"),
            Command("fit", tr("&Fit the good readings"), series.fit_good_readings, "F"),
            Command("zoom-in", tr("Zoom &in"), lambda: window.figure_view.step(zoom=0.5), "+"),
            Command("zoom-out", tr("Zoom &out"), lambda: window.figure_view.step(zoom=2), "-"),
            Command("earlier", tr("&Earlier"), lambda: window.figure_view.step(pan=-0.25), "Alt+Left"),
            Command("later", tr("&Later"), lambda: window.figure_view.step(pan=0.25), "Alt+Right"),
            Command("copy-plot", tr("&Copy the plot"), lambda: window.figure_view.copy_image(), "Ctrl+Shift+C"),
            Command("save-plot", tr("&Save the plot as a picture…"), lambda: window.figure_view.save()),
            None,
            Command("dark", tr("Dar&k theme"), window.toggle_theme, "", "nothing", checkable=True),
            Command("side", tr("Show or hide the tree and the &queue"), window.toggle_side, "F9", "project"),
            Command("layout", tr("&Reset the layout"), window.reset_layout, "", "project"),
        ],
        tr("&Help"): [
            Command("manual", tr("&Manual"), partial(reference.show_manual, window), "F1", "nothing"),
            Command("shortcuts", tr("&Shortcuts"), window.show_shortcuts, "Ctrl+/", "nothing"),
            Command("about", tr("&About"), partial(message, window, about, good=True), "", "nothing"),
        ],
    }
