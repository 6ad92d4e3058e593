"""Packs a Windows bundle from dist/DamQC as a portable zip and, with NSIS, as an installer. It runs on Linux too."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from damqc_desktop.model.about import VERSION

SCRIPTS = Path(__file__).resolve().parent
DIST = SCRIPTS.parent / "dist"

if not (DIST / "DamQC" / "damqc.exe").exists():
    sys.exit("dist/DamQC holds no Windows bundle. Build it first.")
print("Wrote", shutil.make_archive(str(DIST / f"DamQC-{VERSION}-portable"), "zip", DIST, "DamQC"))
usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
if not (nsis := shutil.which("makensis") or shutil.which("makensis", path=usual)):
    sys.exit("The installer needs NSIS 3, and its makensis was not found.")
facts = {"VERSION": VERSION, "BUNDLE": DIST / "DamQC" / "*", "OUTPUT": DIST / f"DamQC-{VERSION}-setup.exe"}
subprocess.run(
    [nsis, "-V2", *(f"-D{name}={each}" for name, each in facts.items()), SCRIPTS / "installer.nsi"], check=True
)
print("Wrote", facts["OUTPUT"])
