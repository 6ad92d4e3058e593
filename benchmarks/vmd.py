"""VMD and OVMD-KDE beside the three public implementations."""

from functools import partial

import fast_vmdpy
import numpy as np
import vmdpy
import vmdrs_py

import damqc_desktop as damqc
from benchmarks.timing import best, in_new_process, race, show
from damqc_desktop.numerics.metrics import snr
from tests.simulated import flagged, noise, paper_case, sensor

PEERS = {"fast-vmdpy": fast_vmdpy.VMD, "vmdrs-py": vmdrs_py.VMD, "vmdpy": vmdpy.VMD}


def main(scratch):
    for count, target in ((2000, "100x"), (20_000, "80x")):
        values = paper_case(0, count)[0].values
        ours = partial(damqc.vmd, values, 7, 65_600, init="uniform", tol=0, max_iterations=498)
        peers = {name: best(partial(peer, values, 65_600, 0, 7, 0, 1, 0), 2) for name, peer in PEERS.items()}
        fastest = min(peers, key=peers.get)
        race(
            f"VMD, N = {count:,}, K = 7, 498 iterations, against the fastest peer",
            best(ours, 20),
            peers[fastest],
            fastest,
            target,
        )
        show(
            "  largest difference from vmdpy",
            f"{np.abs(ours().modes - vmdpy.VMD(values, 65_600, 0, 7, 0, 1, 0)[0]).max():.5f}",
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
    for name, method, settings, target in (
        ("OVMD-KDE", "ovmd-kde", {}, "34.59, 0.95, 0.95"),
        ("OVMD-KDE as published", "ovmd-kde", {"preset": "published"}, ""),
        ("auto", "auto", {}, "37.6 dB"),
    ):
        scores = []
        for case, truth, outliers in map(paper_case, range(20)):
            result = damqc.analyse(case, method, **settings)
            hits = np.isin(flagged(result), outliers)
            scores.append((snr(truth, result.denoised), hits.mean(), hits.sum() / len(outliers)))
        show(
            f"{name} on the paper's case: median SNR, precision, recall",
            "{:.2f} dB, {:.2f}, {:.2f}".format(*np.median(scores, 0)),
            target,
        )
