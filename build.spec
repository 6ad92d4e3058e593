# One folder with a windowed and a console executable: `python3 scripts/bootstrap.py bundle`.
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH)
WINDOWS, LINUX = sys.platform == "win32", sys.platform == "linux"
ICON = str(ROOT / "resources/icons/app.ico") if WINDOWS else None
UNUSED_MODULES = [
    *("IPython", "hypothesis", "jinja2", "matplotlib", "mypy", "pyarrow", "pygments", "pytest", "setuptools", "tkinter"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtUiTools"),
    *("PIL._avif", "PIL.AvifImagePlugin", "PIL._webp", "PIL._imagingcms", "PIL.ImageTk"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.flowchart", "reportlab.graphics"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "scipy.cluster", "pydoc_data", "readline", "_ssl"),
    *("formulaic", "patsy", "wrapt"),  # statsmodels' formulas; STL needs none
    "damqc_desktop.analysis.outliers.patterns.train",  # it makes the shipped forest, which is plain arrays
]
# Qt's plugins for phones, VNC and GTK themes each bring a tree of libraries with them.
UNUSED_FILES = re.compile(
    r"Qt/translations|opengl32sw|Qt6?(Qml|Quick|Pdf|Network|VirtualKeyboard|EglF[Ss])|libgtk|libgdk|libcairo|libpango"
    r"|plugins/(egldevice|xcbglint|wayland-graphics|generic|networkinformation|tls|platformthemes/libqgtk|imageformats/(lib)?q(?!svg|ico))"
    r"|plugins/platforms/libq(eglfs|linuxfb|minimalegl|vkkhr|vnc)|/(tests?|peegee)/|info/RECORD"
)


def licences():
    """The licence files of every distribution that DamQC needs, however indirectly."""
    found, waiting, seen = [], ["damqc-desktop", "pyinstaller"], set()
    while waiting:
        try:
            distribution = metadata.distribution(waiting.pop())
        except metadata.PackageNotFoundError:  # needed only on another platform
            continue
        if distribution.name in seen:
            continue
        seen.add(distribution.name)
        for file in distribution.files or ():
            if ".dist-info" in str(file) and re.search("licen[cs]e|copying|notice|/METADATA", str(file), re.I):
                found.append((str(file.locate()), f"licences/{distribution.name}/{Path(*file.parts[1:-1])}"))
        needs = [] if distribution.name == "pyinstaller" else distribution.requires or []
        waiting += [re.match(r"[\w.-]+", need)[0] for need in needs if "extra ==" not in need]
    texts = [Path(sys.base_prefix, name) for name in ("LICENSE.txt", f"lib/python3.{sys.version_info.minor}/LICENSE.txt")]
    found.append((str(ROOT / "resources/licences"), "licences/Qt"))  # its wheels leave the texts out
    return found + [(str(text), "licences/Python") for text in texts if text.exists()]


def without_orphans(binaries):
    """Drops the system's libraries that only dropped plugins needed."""
    loose = {name for name, _, kind in binaries if kind == "BINARY" and "/" not in name and "libpython" not in name}
    sources = [source for name, source, kind in binaries if kind != "SYMLINK" and name not in loose]
    needed = {name for source in sources for name, _ in get_imports(source)}  # however indirectly
    return [entry for entry in binaries if entry[0] not in loose - needed]


def executable(name, console, source):
    flags = [("O", None, "OPTION")] * 2  # numpy must be told that the docstrings are gone
    return EXE(PYZ(source.pure), source.scripts, flags, exclude_binaries=True, name=name, console=console, icon=ICON)


analysis = Analysis(
    [str(ROOT / "scripts/bundle_entry.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / name), f"damqc_desktop/{name}") for name in ("resources", "docs")] + licences(),
    hiddenimports=[name for name in collect_submodules("damqc_desktop") if name not in UNUSED_MODULES],
    excludes=UNUSED_MODULES,
    # numba caches a kernel only if it can see its source, and a result is current only for the source that made it.
    # python-docx finds its templates by way of its folder `parts`.
    module_collection_mode={"damqc_desktop": "pyz+py", "damqc_desktop.numerics": "py", "docx.parts": "pyz+py"},
    optimize=2,  # without docstrings
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(entry[0].replace("\\", "/"))]
    for entries in (analysis.binaries, analysis.datas)
)
window = analysis if WINDOWS else Analysis([str(ROOT / "scripts/bundle_window.py")])
COLLECT(
    executable("damqc", True, analysis),
    executable("damqc-window", False, window),
    without_orphans(binaries) if LINUX else binaries,
    datas,
    name="DamQC",
)

if LINUX:
    # strip damages the libraries that wheels have relinked, which lie in their `.libs` folders.
    inside = Path(DISTPATH, "DamQC", "_internal")
    files = [file for file in inside.rglob("*.so*") if file.is_file() and not file.is_symlink()]
    subprocess.run(["strip", *(file for file in files if file.parent.suffix != ".libs")], check=True)
