"""Every method, by the name that `--method` takes."""

from damqc_desktop.analysis.outliers import (
    auto,
    historical_extremes,
    isolation_forest,
    k_medoids,
    ovmd_kde,
    plain_denoisers,
    preclassified,
    three_sigma,
)

DETECTORS = {
    "auto": auto.AUTO,
    "ovmd-kde": ovmd_kde.OVMD_KDE,
    "preclassified": preclassified.PRECLASSIFIED,
    "3-sigma": three_sigma.THREE_SIGMA,
    "k-medoids": k_medoids.K_MEDOIDS,
    "isolation-forest": isolation_forest.ISOLATION_FOREST,
    "trend-cycle": three_sigma.TREND_CYCLE,
    "historical-extremes": historical_extremes.HISTORICAL_EXTREMES,
    "vmd": plain_denoisers.VMD,
    "emd": plain_denoisers.EMD,
    "eemd": plain_denoisers.EEMD,
    "wavelet": plain_denoisers.WAVELET,
}
