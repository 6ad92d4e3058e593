"""`damqc decide` and `damqc sign`."""

import pytest

from damqc_desktop.cli.arguments import VERDICTS
from tests.helpers import add, damqc, exported, history, items, log_of, spiky


@pytest.fixture
def project(path, write):
    return add(path, write(spiky()), run=True)[0]


@pytest.mark.parametrize("word", VERDICTS)
def test_each_verdict_is_saved_and_leaves_the_project_up_to_date(project, out, word):
    first = items(project)[0]
    assert damqc("decide", project.path, first.id.lower(), "--as", word, "--comment", "seen", "--reviewer", "A") == 0
    row = exported(project, out).set_index("id").loc[first.id]
    assert (row.decision, row.comment, row.reviewer) == (VERDICTS[word].value, "seen", "A")
    assert history(project).decisions.max() == {"bad": 2, "instrument": 0, "re-read": 0}.get(word, 1)
    assert all(map(project.reloaded().is_current, project.sensors))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("decide P ID E0 --as bad", "no event 'E0'"),
        ("decide P ID --as fine", "invalid choice"),
        ("decide P ID --as valid --new-normal --reviewer A", "cannot be a new normal"),
        ("sign P --start 2024-03 --end 2024-02", "ends"),
        ("sign P --start 2024-03", "--end"),
    ],
)
def test_a_mistake_changes_nothing(project, capsys, words, cause):
    before, names = project.path.read_bytes(), {"P": project.path, "ID": items(project)[0].id}
    assert damqc(*(names.get(word, word) for word in words.split())) == 2
    assert (cause in capsys.readouterr().err, project.path.read_bytes()) == (True, before)


def test_the_name_is_asked_for_once_at_a_terminal_and_a_login_is_never_logged(project, monkeypatch, capsys):
    first, second = (item.id for item in items(project))
    assert damqc("decide", project.path, first, "--as", "valid") == 0
    assert "--reviewer" in capsys.readouterr().err
    answers = iter(["Kim"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    assert damqc("decide", project.path, second, "--as", "valid") == 0
    assert damqc("sign", project.path, "--start", "2024", "--end", "2024") == 0
    assert [row.reviewer for row in log_of(project)[1:]] == ["not named", "Kim", "Kim"]


def test_run_names_what_is_new_with_the_id_to_decide_it_by(path, write, capsys):
    rows = spiky(spikes=range(150, 200))
    assert damqc("import", path, write(rows)) == damqc("run", path) == 0
    [line] = [line for line in capsys.readouterr().out.splitlines() if "stays there" in line]
    assert damqc("decide", path, line.split()[0], "--as", "unexplained") == damqc("run", path) == 0
    assert "Still marked as unexplained: 1 event, on LEVEL" in capsys.readouterr().out
