"""Where the bundle's executables start."""

import os
import sys
from pathlib import Path

from damqc_desktop.cli import main
from damqc_desktop.model.about import VERSION, user_folder

# The bundle's own folder may be read-only, so compiled kernels go to the user's.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_folder() / f"kernels-{VERSION}"))
if sys.stdout is None or sys.stderr is None:  # a windowed program on Windows has neither
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
sys.exit(main())
