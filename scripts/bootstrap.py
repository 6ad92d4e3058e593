"""Installs DamQC into .venv with nothing but Python, then runs it.

python3 scripts/bootstrap.py demo      the simulated dam; any other words go to `damqc` too
python3 scripts/bootstrap.py test      the tests; further words go to pytest
python3 scripts/bootstrap.py bundle    the offline bundle, in dist/DamQC; on Windows, its zip and installer too
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
XCB = ("cursor0", "icccm4", "keysyms1", "image0", "randr0", "render-util0", "shape0", "xkb1")
QT_LIBRARIES = [
    *("libegl1", "libgl1", "libglib2.0-0", "libfontconfig1", "libdbus-1-3", "libxkbcommon-x11-0", "libx11-xcb1"),
    *(f"libxcb-{name}" for name in XCB),
    "fonts-dejavu-core",
]


def run(*command: object) -> None:
    if code := subprocess.call([str(word) for word in command]):
        sys.exit(code)


def install_debian_packages(extra: list[str]) -> None:
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    installed = {line.split()[1].removesuffix("t64") for line in lines if line.startswith("installed ")}
    wanted = QT_LIBRARIES + extra + ([] if importlib.util.find_spec("ensurepip") else ["python3-venv"])
    if missing := [name for name in wanted if name not in installed]:
        print("Installing system packages:", *missing, flush=True)
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        run(*sudo, "apt-get", "update", "-qq")
        run(*sudo, "apt-get", "install", "-qq", "--yes", "--no-install-recommends", *missing)


def install(extra: str) -> None:
    """Once for each state of pyproject.toml, so that later starts need no network."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    marker = ENVIRONMENT / f"installed-{state}-{extra}"
    if marker.exists() or (not extra and any(ENVIRONMENT.glob(f"installed-{state}-*"))):
        return
    install_debian_packages(["binutils"] if extra == "bundle" else [])
    if not any(ENVIRONMENT.glob("installed-*")):
        run(sys.executable, "-m", "venv", ENVIRONMENT)
    print("Installing DamQC and its libraries into", ENVIRONMENT, flush=True)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{extra}]" if extra else ROOT)
    marker.touch()


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("DamQC needs Python 3.11 or newer.")
    task = words[0] if words[:1] in (["test"], ["bundle"]) else ""
    install(task)
    if not task:
        return run(PYTHON, "-m", "damqc_desktop", *words)
    os.chdir(ROOT)
    if task == "test":
        return run(PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *words[1:])
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "build.spec")
    return run(PYTHON, "scripts/package_windows.py") if os.name == "nt" else None


if __name__ == "__main__":
    main(sys.argv[1:])
