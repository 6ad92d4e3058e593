"""Runs the built bundle from another folder, as a site laptop would: `python scripts/smoke_bundle.py`.

On Linux it runs with no network, from a read-only mount and on a virtual screen. That needs root or
user namespaces, Xvfb and xdotool.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUNDLE = Path(__file__).resolve().parents[1] / "dist" / "DamQC"
METHODS = [
    "auto",
    "ovmd-kde",
    "preclassified",
    "3-sigma",
    "k-medoids",
    "isolation-forest",
    "trend-cycle",
    "vmd",
    "emd",
    "eemd",
    "wavelet",
]
LINUX = sys.platform == "linux"


def smoke(bundle: Path, scratch: Path) -> None:
    if LINUX:
        subprocess.run(["mount", "--bind", "-o", "ro", bundle, bundle], check=True)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_", "VIRTUAL"))
    }
    environment |= {"DAMQC_HOME": str(scratch / "home"), "PATH": ""}

    def damqc(*words: str) -> None:
        print("damqc", *words, flush=True)
        done = subprocess.run(
            [bundle / "damqc", *words], cwd=scratch, env=environment, capture_output=True, check=False
        )
        assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode(errors="replace")

    try:
        damqc(
            "demo", "--out", "demo", "--docx", "--workbook", "--wide", "--logo", str(next(bundle.rglob("review.png")))
        )
        written = {file.name for file in (scratch / "demo").iterdir()}
        assert written >= {"report.pdf", "report.docx", "report.xlsx", "cleaned.csv", "crack_trends.csv"}, written
        kernels = {file: file.stat().st_mtime for file in (scratch / "home").rglob("*.nbc")}
        assert kernels, "no kernel was cached"
        published = ("--method", "preclassified", "--preset", "published", "--modes")
        damqc("check", "demo/cleaned.csv", "--columns", "Pendulum P1", *published, "--out", "one")
        for method in METHODS:
            damqc(
                "check", "demo/cleaned.csv", "--columns", "Pendulum P1", "--method", method, "--out", "one", "--no-pdf"
            )
            assert "spike" in (scratch / "one/events.csv").read_text("utf-8"), method
        damqc(
            "cracks",
            "demo/report.xlsx",
            "--sheet",
            "Readings",
            "--cracks",
            "G2",
            "--preset",
            "published",
            "--out",
            "two",
        )
        damqc("import", "site.damqc", "demo/readings.csv")
        damqc("run", "site.damqc")
        (scratch / "plan.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg"><circle cx="50" cy="50" r="40"/></svg>'
        )
        damqc("site", "site.damqc", "--drawing", "plan.svg", "--point", "0,50=0,0", "--point", "100,50=90,0")
        damqc("export", "site.damqc", "--out", "three")
        assert all(file.stat().st_mtime == stamp for file, stamp in kernels.items()), "kernels were compiled again"

        window = subprocess.Popen([bundle / "damqc-window", "site.damqc"], cwd=scratch, env=environment)
        try:
            time.sleep(10)
            assert window.poll() is None, "the window closed by itself"
            if LINUX:
                subprocess.run(["xdotool", "search", "--onlyvisible", "--name", "site.*DamQC"], check=True)
        finally:
            window.terminate()
            window.wait(60)
        assert not (scratch / "home/damqc.log").exists(), (scratch / "home/damqc.log").read_text("utf-8")
    finally:
        if LINUX:
            subprocess.run(["umount", bundle], check=True)
    size = sum(file.lstat().st_size for file in bundle.rglob("*") if not file.is_dir())
    print(f"The bundle works. It takes {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    if LINUX and "--inside" not in sys.argv:
        alone = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
        sys.exit(subprocess.call([*alone, "xvfb-run", "-a", sys.executable, __file__, "--inside"]))
    with tempfile.TemporaryDirectory() as folder:
        smoke(Path(shutil.copytree(BUNDLE, Path(folder, "stick é 坝 댐", "DamQC"), symlinks=True)), Path(folder))
