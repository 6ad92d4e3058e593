"""Each paper's experiments, as far as its text allows: its own figure, ours as published, and our default."""

import numpy as np
import pandas as pd

import damqc_desktop as damqc
from benchmarks.timing import REAL_DATA
from damqc_desktop.analysis.outliers.patterns import PATTERNS
from damqc_desktop.numerics.metrics import pcc, ser, snr
from tests.simulated import PAPER_JUMPS, crack_table, flagged, paper_case, paper_crack, pattern_case

PRESETS = ("published", "default")
SEEDS = range(100, 110)
# Tables 2 to 4 of the pre-classification paper, for its four patterns.
PAPER_F1 = {
    "3-sigma": (0.52, 0.82, 0.78, 0.04),
    "k-medoids": (0.88, 0.57, 0.81, 0.45),
    "isolation-forest": (0.54, 0.57, 0.74, 0.20),
}
PAPER_STATUSES = ("Ac Ac Ac", "X Ac X", "X X Ac", "X X Ac")


def line(what, paper, published, default=""):
    print(f"{what:<52}{paper:<22}{published:<34}{default}".rstrip(), flush=True)


def f1(result, outliers):
    return 2 * np.isin(flagged(result), outliers).sum() / (len(flagged(result)) + len(outliers))


def simulated_deformation():
    cases = [paper_case(seed) for seed in SEEDS]

    def run(method, **settings):
        results = [damqc.analyse(case, method, **settings) for case, *_ in cases]
        ratios = [snr(truth, result.denoised) for result, (_, truth, _) in zip(results, cases, strict=True)]
        return results, f"{np.median(ratios):.1f}"

    (published, default), ratios = zip(*(run("ovmd-kde", preset=preset) for preset in PRESETS), strict=True)
    found = [[result.evidence.facts["decomposed"] for result in each] for each in (published, default)]
    line("K", "7", *(f"{np.median([len(each.modes) for each in own]):g}" for own in found))
    line(
        "α, in the paper's convention",
        "65,600",
        *(f"{np.median([each.alpha for each in own]) / 2:,.0f}" for own in found),
    )
    line("Modes kept", "2", *(f"{np.median([each.screened.kept.sum() for each in own]):g}" for own in found))
    line("SNR of OVMD, dB", "34.59", *ratios)
    line("  with the usual envelope entropy", "", run("ovmd-kde", preset="published", objective="envelope-entropy")[1])
    fixed, ratio = run("ovmd-kde", preset="published", modes=7, alpha=2 * 65_600)
    line("  at the paper's K and α", "34.59", ratio)
    indicators = [result.evidence.facts["decomposed"].indicators for result in fixed]
    for name, paper in (("entropies", ".01 .04 .59"), ("correlations", ".21 .96 .03-.05")):
        ours = np.median([getattr(each, name)[:3] for each in indicators], 0)
        line(f"  {name} of IMFs 1 to 3 there", paper, " ".join(f"{each:.2f}" for each in ours))
    for method, paper in (("vmd", "30.21"), ("emd", "28.64"), ("eemd", "31.77")):
        line(f"SNR of {method.upper()}, dB", paper, run(method, preset="published")[1])
    scores = (
        np.mean([f1(result, case[2]) for result, case in zip(own, cases, strict=True)]) for own in (published, default)
    )
    line("F1 on the planted outliers", "all found", *(f"{each:.2f}" for each in scores))


def measured_deformation():
    """The paper's dam is not public, so the two pendulums of the ICOLD 2022 benchmark stand in."""
    for record in damqc.read_sensors(REAL_DATA / "dam/icold2022_themeA_arch_dam.xlsx"):
        if record.name.startswith("CB"):
            cells = []
            for preset in PRESETS:
                result = damqc.analyse(record, "ovmd-kde", preset=preset)
                pair = record.values[result.flags == 1], result.denoised[result.flags == 1]
                cells.append(f"{len(result.evidence.table) - 1}, {pcc(*pair):.3f}, {ser(*pair):.3f}")
            line(f"K, PCC and SER on {record.name}", "4-5, .98-.99, .96-.98", *cells)


def classification():
    cases = {pattern: [pattern_case(pattern, seed) for seed in range(100, 125)] for pattern in PATTERNS}

    def mean_f1(pattern, method, preset):
        return f"{np.mean([f1(damqc.analyse(case, method, preset=preset), rows) for case, rows in cases[pattern]]):.2f}"

    def accuracy(preset):
        named = (
            damqc.analyse(case, "preclassified", preset=preset).pattern == each
            for each in cases
            for case, _ in cases[each]
        )
        return f"{np.mean(list(named)):.2f}"

    line("Series named rightly", "0.86", *map(accuracy, PRESETS))
    for method, scores in PAPER_F1.items():
        for pattern, paper in zip(PATTERNS, scores, strict=False):
            line(f"F1 of {method}, {pattern}", f"{paper:.2f}", *(mean_f1(pattern, method, each) for each in PRESETS))
    line(
        "F1 of historical extremes, disordered",
        "none",
        *(mean_f1("disordered", "historical-extremes", each) for each in PRESETS),
    )


def crack_risk(scratch):
    def read(rows):
        rows.to_csv(scratch / "cracks.csv", index=False)
        return damqc.read_sensors(scratch / "cracks.csv")

    history = read(crack_table(12, 120, 5, step="h"))
    runs = [[damqc.rate_cracks(read(paper_crack(seed)), history, preset=each)[0] for seed in SEEDS] for each in PRESETS]
    for time, paper in zip(PAPER_JUMPS, PAPER_STATUSES, strict=True):
        tick, cells = pd.Timestamp(time).value // 1000, []
        for own in runs:
            seen = [
                next((" ".join(each.statuses) for each in run.anomalies if each.tick == tick), "X X X") for run in own
            ]
            usual = max(sorted(seen), key=seen.count)
            cells.append(f"{usual} ({seen.count(usual)} of {len(seen)})")
        line(f"The jump of {time[:10]}", paper, *cells)
    line("Anomalies in all", "4", *(f"{np.median([len(run.anomalies) for run in own]):g}" for own in runs))
    healthy = read(crack_table(20, 120, 6, step="h"))
    counts = (sum(bool(each.anomalies) for each in damqc.rate_cracks(healthy, preset=preset)) for preset in PRESETS)
    line("Of 20 healthy cracks, those with an anomaly", "none given", *map(str, counts))


def main(scratch):
    line("", "Paper", "As published", "Default")
    simulated_deformation()
    if REAL_DATA.is_dir():
        measured_deformation()
    classification()
    crack_risk(scratch)
