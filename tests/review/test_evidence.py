"""Instrument or structure?"""

import numpy as np
import pytest

from damqc_desktop.review.evidence import INSTRUMENT, STRUCTURE, UNCLEAR, Witnesses
from damqc_desktop.review.queue import Review
from tests.helpers import add, key, table
from tests.simulated import noise


@pytest.mark.parametrize(("moved", "conclusion"), [("A", UNCLEAR), ("AB", STRUCTURE), ("ABCT", INSTRUMENT)])
def test_evidence(tmp_path, write, moved, conclusion):
    columns = {
        name: noise(200, seed) + 30 * (name in moved) * (np.arange(200) >= 100) for seed, name in enumerate("ABCT")
    }
    project, _ = add(tmp_path / "p.damqc", write(table(**columns)), run=True)
    assert (
        Witnesses(Review(project)).about(key(project, "A"), project.events(key(project, "A"))[0]).conclusion
        == conclusion
    )
