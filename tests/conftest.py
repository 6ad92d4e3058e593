import os
from pathlib import Path

import pandas as pd
import pytest
import reportlab
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where Qt finds no font of its own without a screen
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(reportlab.__file__).with_name("fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DAMQC_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data files are not beside this checkout, in ../shared/data")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    from damqc_desktop import engine
    from damqc_desktop.model.job import Job

    return engine.build_demo(tmp_path_factory.mktemp("demo") / "demo.damqc", Job()).path


@pytest.fixture
def demo(demo_file, write):
    from damqc_desktop.project.snapshot import Project

    return Project.open(write(demo_file.read_bytes(), "demo.damqc"), "Tester")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.damqc"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def embankment_file(real_data, tmp_path_factory):
    from tests.embankment import build

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAMQC_HOME", str(folder := tmp_path_factory.mktemp("embankment")))
        return build(real_data / "simulated/embankment", folder / "embankment.damqc")


@pytest.fixture
def embankment(embankment_file, write):
    from damqc_desktop.project.snapshot import Project

    return Project.open(write(embankment_file.read_bytes(), "embankment.damqc"), "Tester")
