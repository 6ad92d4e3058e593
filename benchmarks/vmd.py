"""VMD and OVMD-KDE beside the three public implementations."""

from functools import partial
from multiprocessing import get_context

import fast_vmdpy
import numpy as np
import vmdpy
import vmdrs_py

import damqc_desktop as damqc
from benchmarks.timing import best, in_new_process, race, show
from damqc_desktop.numerics.metrics import snr
from tests.simulated import noise, paper_case, sensor

PEERS = {"fast-vmdpy": fast_vmdpy.VMD, "vmdrs-py": vmdrs_py.VMD, "vmdpy": vmdpy.VMD}
_PROCESSES = 5


def time_once(count):
    """Ours and each peer, in one process of its own. Where memory falls differs from one to the next."""
    values = paper_case(0, count)[0].values
    ours = partial(damqc.vmd, values, 7, 65_600, init="uniform", tol=0, max_iterations=498)
    return [best(ours, 20), *(best(partial(PEERS[name], values, 65_600, 0, 7, 0, 1, 0), 2) for name in PEERS)]


def main(scratch):
    for count in (2000, 20_000):
        with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            ours, *peers = np.median(pool.map(time_once, [count] * _PROCESSES, 1), 0)
        what = f"VMD, N = {count:,}, K = 7, 498 iterations, median of {_PROCESSES} processes"
        race(what, ours, min(peers), list(PEERS)[np.argmin(peers)], "150x")
        values = paper_case(0, count)[0].values
        modes = damqc.vmd(values, 7, 65_600, init="uniform", tol=0).modes
        show(
            "  largest difference from vmdpy",
            f"{np.abs(modes - vmdpy.VMD(values, 65_600, 0, 7, 0, 1, 0)[0]).max():.5f}",
        )
    _, peak = in_new_process("import numpy, damqc_desktop as d; d.vmd(numpy.random.rand(10**6), 7, max_iterations=20)")
    show("VMD of a million readings, whole process", f"{peak:.0f} MB", "500 MB")

    case = paper_case(0)[0]
    call = best(partial(fast_vmdpy.VMD, case.values, 65_600, 0, 7, 0, 1, 1e-7))
    for name, settings, target in (
        ("The paper's 500 x 20 x 5 search", {"preset": "published"}, "30"),
        ("The default search", {}, "3"),
    ):
        seconds = best(partial(damqc.analyse, case, "ovmd-kde", **settings))
        show(f"{name}, with the rest of the method", f"{seconds:.3f} s; {seconds / call:.1f} fast-vmdpy calls", target)
    hourly = sensor(np.sin(np.arange(87_600) / 1400) + noise(87_600, size=0.1), "h")
    show("OVMD-KDE on ten hourly years", f"{best(partial(damqc.analyse, hourly, 'ovmd-kde')):.2f} s")
    ratios = [snr(truth, damqc.analyse(case).denoised) for case, truth, _ in map(paper_case, range(20))]
    show("auto on the paper's case: median SNR", f"{np.median(ratios):.2f} dB", "37.6 dB")
