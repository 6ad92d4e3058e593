"""The bundle's `damqc-window` outside Windows, where no program has a console of its own.

It hands over to `damqc`, and so needs no second copy of every library's code.
"""

import os
import sys

command = os.path.join(os.path.dirname(sys.executable), "damqc")  # noqa: PTH118, PTH120
os.execv(command, [command, *sys.argv[1:]])
