"""`python -m benchmarks [NAME...]` runs all of them, or those named."""

import importlib
import sys
import tempfile
from pathlib import Path

for name in sys.argv[1:] or (
    "vmd",
    "papers",
    "detectors",
    "loads",
    "false_alarms",
    "cracks",
    "files",
    "derived",
    "window",
    "plan",
    "site_answers",
    "reports",
    "interfaces",
    "scale",
):
    print(f"\n{name}")
    with tempfile.TemporaryDirectory() as scratch:
        importlib.import_module(f"benchmarks.{name}").main(Path(scratch))
