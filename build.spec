# One folder with a windowed and a console executable: `python3 scripts/bootstrap.py bundle`.
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH)
ICON = str(ROOT / "resources/icons/app.ico")
UNUSED_MODULES = [
    *("IPython", "hypothesis", "jinja2", "matplotlib", "mypy", "pyarrow", "pytest", "setuptools", "tkinter"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtUiTools"),
    *("PIL._avif", "PIL.AvifImagePlugin", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL.ImageTk"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "damqc_desktop.detectors.patterns.train"),
]
# Qt's plugins for phones, VNC and GTK themes each bring a tree of libraries with them.
UNUSED_FILES = re.compile(
    r"Qt/translations|opengl32sw|Qt6?(Qml|Quick|Pdf|Network|VirtualKeyboard|EglF[Ss])|libgtk|libgdk|libcairo|libpango"
    r"|plugins/(egldevice|generic|networkinformation|tls|platformthemes/libqgtk|imageformats/(lib)?q(?!svg|ico))"
    r"|plugins/platforms/libq(eglfs|linuxfb|minimalegl|vkkhr|vnc)|/(tests?|datasets/(data|images))/"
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


analysis = Analysis(
    [str(ROOT / "scripts/bundle_entry.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / name), f"damqc_desktop/{name}") for name in ("resources", "docs")] + licences(),
    hiddenimports=[name for name in collect_submodules("damqc_desktop") if name not in UNUSED_MODULES],
    excludes=UNUSED_MODULES,
    # numba caches a kernel only if it can see its source.
    module_collection_mode={"damqc_desktop.numerics": "py"},
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(entry[0].replace("\\", "/"))]
    for entries in (analysis.binaries, analysis.datas)
)
archive = PYZ(analysis.pure)
executables = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON if sys.platform == "win32" else None)
    for name, console in (("damqc", True), ("damqc-window", False))
]
COLLECT(*executables, binaries, datas, name="DamQC")

if sys.platform == "linux":
    # Only these: strip damages the libraries that wheels have relinked.
    inside = Path(DISTPATH, "DamQC", "_internal")
    patterns = ("libpython3*", "python3*/lib-dynload/*.so", "llvmlite/binding/*.so")
    subprocess.run(["strip", *(file for pattern in patterns for file in inside.glob(pattern))], check=True)
