import pytest

from solver import Workspace, generate, save_problem
from solver.runtime.errors import InputError
from solver.runtime.saving import ChangedOnDisk, DocumentFile, check_output, save_text


def test_no_name_of_a_workspace_or_an_input_gets_past_the_rule(tmp_path):
    source = tmp_path / "input.txt"
    source.write_text("mine")
    (tmp_path / "link.txt").hardlink_to(source)
    with Workspace(tmp_path / "old.csv") as workspace:
        for path in (workspace.path, f"{workspace.path}-wal"):
            with pytest.raises(InputError, match="is a workspace"):
                save_text(path, "text")
    for path in (source, tmp_path / "link.txt", tmp_path / ".." / tmp_path.name / "input.txt"):
        with pytest.raises(InputError, match="one of the inputs"):
            check_output(path, [source], force=True)


def test_a_document_is_saved_only_over_what_was_opened(tmp_path):
    path = tmp_path / "notes"
    path.write_text("first")
    one, other = DocumentFile(path), DocumentFile(path)
    one.save("second")
    one.save("third")
    with pytest.raises(ChangedOnDisk):
        other.save("late")
    assert path.read_text() == "third"


@pytest.mark.parametrize(
    "words",
    [
        "solve a.json --out OUT.sol",
        "race a.json --algorithms ils --runs 1 --csv OUT.csv",
        "runs show 1 --out OUT.sol",
        "runs compare --csv OUT.csv",
        "runs export OUT.csv",
        "runs export OUT.zip",
        "bias export old OUT.json",
    ],
)
def test_every_command_needs_force_to_replace_a_file(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    save_problem(generate("nk", size=20), "a.json")
    cli("solve", "a.json", "--bias", "old", "--learn")
    words = words.split()
    kept = tmp_path / words[-1]
    kept.write_text("precious")
    assert "--force" in cli(*words, status=2).stderr
    assert kept.read_text() == "precious"
    cli(*words, "--force")
    assert kept.read_bytes() != b"precious"


def test_an_experiment_checks_its_folder_before_it_starts(cli, tmp_path):
    (tmp_path / "splits.csv").write_text("precious")
    refused = cli("experiment", "paper", "--out", tmp_path, status=2)
    assert "splits.csv: exists" in refused.stderr
