"""What every benchmark shares."""

import subprocess
import sys
import time
from pathlib import Path

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


def best(work, repeats=3):
    """Seconds, the least of several tries."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def show(what, measured, target=""):
    print(f"{what:<74}{measured:<48}{f'target: {target}' if target else ''}".rstrip(), flush=True)


def race(what, ours, peer, peer_name, target=""):
    show(what, f"{ours * 1000:,.1f} ms; {peer_name} {peer * 1000:,.0f} ms; {peer / ours:.1f}x", target)


def in_new_process(code, *words):
    """Seconds and peak megabytes. Linux only, as it reads /proc."""
    code += "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - started, int(done.stdout.split()[-1]) / 1000


def command(*words):
    return in_new_process("from damqc_desktop.cli import main; assert not main()", *words)
