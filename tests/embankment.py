"""The simulated embankment of the public data, set up as its engineer would."""

from tests.helpers import damqc

CONSTANTS = """\
Sensor,Type,Gauge factor,Zero reading,Thermal factor,Zero temperature,Zero pressure,Since,History,Change
SP3,,,,,,,2022-06-01,casing extended,0.5
W1,V-notch,,,,,,,,
W2,V-notch,,,,,,,,
""" + "".join(f"VW{number},,-0.11,9000,-0.05,10,101.3,,,\n" for number in "123")
LOADS = "--level", "Reservoir level", "--rain", "Rainfall", "--temperature", "Air temp"


def build(folder, path):
    (constants := path.with_name("constants.csv")).write_text(CONSTANTS)
    assert damqc("import", path, folder, "--register", folder / "register.csv", *LOADS) == 0
    assert damqc("run", path, "--register", constants) == 0
    return path
