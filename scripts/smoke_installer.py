"""On Windows: installs DamQC, smoke-tests it, upgrades it and uninstalls it. It replaces any that is installed."""

import os
import shutil
import subprocess
import tempfile
import time
import winreg
from pathlib import Path

from smoke_bundle import BUNDLE, smoke

FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "DamQC")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/DamQC.lnk")


def opens_projects() -> str:
    try:
        sort = winreg.QueryValue(winreg.HKEY_CURRENT_USER, r"Software\Classes\.damqc")
        return winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{sort}\shell\open\command")
    except FileNotFoundError:
        return ""


def main(scratch: Path) -> None:
    install = [max(BUNDLE.parent.glob("DamQC-*-setup.exe"), key=os.path.getmtime), "/S"]
    subprocess.run(install, check=True)
    assert SHORTCUT.exists() and opens_projects() == f'"{FOLDER / "damqc-window.exe"}" "%1"'
    smoke(FOLDER, scratch)

    project, outdated = Path(shutil.copy(scratch / "site.damqc", FOLDER)), FOLDER / "_internal" / "outdated.dll"
    outdated.touch()
    saved = project.read_bytes()
    window = subprocess.Popen([FOLDER / "damqc-window.exe"])
    try:
        time.sleep(3)
        assert subprocess.call(install) and outdated.exists(), "it upgraded a program that was running"
    finally:
        window.terminate()
        window.wait(60)
    subprocess.run(install, check=True)
    assert not outdated.exists() and project.read_bytes() == saved
    subprocess.run([FOLDER / "damqc.exe", "export", project, "--out", scratch / "upgraded"], check=True)

    # Run from elsewhere with `_?=`, the uninstaller does not hand over to a copy of itself, so it can be waited for.
    subprocess.run(f'"{shutil.copy(FOLDER / "uninstall.exe", scratch)}" /S _?={FOLDER}', check=True)
    assert list(FOLDER.iterdir()) == [project] and project.read_bytes() == saved
    assert not SHORTCUT.exists() and not opens_projects()
    project.unlink()
    FOLDER.rmdir()
    print("The installer works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
