import operator

import numpy as np
import pytest

from fca.advisor.performance.importing import import_results
from fca.advisor.performance.library import Library
from fca.advisor.performance.results import Imported
from fca.advisor.performance.scores import Scoring
from fca.advisor.performance.sheet import read_table
from fca.advisor.studies import Studies
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace
from tests.performance.test_sheet import CLEAN
from tests.performance.writers import ERTS, RUNS, aslib_files, coco_files, erts, ioh_files, write


@pytest.fixture
def experiment(tmp_path):
    return write(tmp_path / "exdata", coco_files())


def test_json_has_one_line_a_cell(cli, experiment):
    records = cli("ert", experiment, "--targets", "10,0", "--json").records
    place = {"algorithm": "Climber", "function": 1, "dimension": 2}
    assert records == [
        place | {"target": 10, "ert": 120, "successes": 2, "runs": 3},
        place | {"target": 0, "ert": None, "successes": 0, "runs": 3},
    ]
    assert "120 (2/3)" in cli("ert", experiment).stdout


def test_pert_and_csv(cli, experiment, tmp_path):
    arguments = ("--pert", "--targets", "10 0", "--penalty", 1000, "--json")
    (record,) = cli("ert", experiment, *arguments, "--csv", tmp_path / "pert.csv").records
    assert (record["pert"], record["missed"], record["class"]) == (1060, 1, "P3")
    assert "Climber,1,2,1060.0,1,P3,1" in (tmp_path / "pert.csv").read_text()
    cli("ert", experiment, "--csv", tmp_path / "ert.csv")
    assert erts(read_table(tmp_path / "ert.csv")) == ERTS
    cli("ert", tmp_path / "ert.csv", "--pert", "--csv", tmp_path / "ert.csv", status=2)


def test_a_bad_path_is_listed_after_the_good_ones(cli, experiment, tmp_path):
    result = cli("ert", tmp_path / "absent.tgz", experiment, "--json", status=2)
    assert len(result.records) == 6
    assert "absent.tgz: there is no such file" in result.stderr


def test_a_scenario_gives_par10(cli, tmp_path):
    records = cli("ert", write(tmp_path, aslib_files()), "--json").records
    assert [(r["algorithm"], r["par10"], r["solved"]) for r in records] == [
        ("even", 505, 3),
        ("odd", 505, 3),
    ]


def test_kept_results_answer_for_new_targets_until_forgotten(cli, experiment):
    cli("ert", experiment, "--keep")
    cli("ert", experiment, "--keep")
    assert [record["name"] for record in cli("ert", "--list", "--json").records] == ["exdata"]
    assert cli("ert", "--targets", "30", "--json").records[0]["ert"] == 41 / 3
    cli("ert", "--forget", "exdata")
    assert "keeps none" in cli("ert", status=2).stderr
    assert "no results are kept" in cli("ert", "--forget", "exdata", status=2).stderr


def test_every_kind_of_result_comes_back_from_the_workspace(tmp_path):
    files = ioh_files("OneMax", True) | aslib_files() | {"ert.csv": CLEAN}
    imported = import_results(write(tmp_path, files))
    with Workspace() as workspace:
        Library(workspace).add(imported)
        Library(workspace).scoring = Scoring((10, 0.1), 5)
        Library(workspace).left_out = ["b"]
    with Workspace() as workspace:
        studies = Studies(workspace)
        kept = Imported([p for name in studies.names() for p in studies.load(name).imported.parts])
        assert (studies.library().scoring, studies.library().left_out) == (
            Scoring((10, 0.1), 5),
            {"b"},
        )
    assert set(kept.table().cells()) == set(imported.table().cells())
    assert kept.notes == imported.notes
    stored = operator.attrgetter("entries", "axes", "folds", "feature_costs", "cutoff")
    np.testing.assert_equal(stored(kept.tables_of_runs[0]), stored(imported.tables_of_runs[0]))


def test_a_table_is_saved_over_nothing_unasked(cli, experiment, tmp_path, workspace_path):
    inside = write(experiment, {"more.csv": CLEAN}) / "more.csv"
    other = write(tmp_path, {"other.csv": "mine"}) / "other.csv"
    cli("ert", experiment, "--keep")
    for out in (workspace_path, inside):
        before = out.read_bytes()
        cli("ert", experiment, "--csv", out, "--force", status=2)
        assert out.read_bytes() == before
    assert "--force" in cli("ert", experiment, "--csv", other, status=2).stderr
    assert other.read_text() == "mine"
    cli("ert", experiment, "--csv", other, "--force")
    assert erts(read_table(other)) == ERTS


def test_a_folder_reused_for_another_algorithm_replaces_nothing(experiment):
    with Workspace() as workspace:
        library = Library(workspace)
        library.add(import_results(experiment))
        library.add(import_results(write(experiment, coco_files("Other", RUNS[:1]))))
        assert library.names() == ["exdata", "exdata (2)"]
        assert library.imported().table().algorithms == ("Climber", "Other")


def test_results_from_a_newer_version_are_refused_untouched(experiment):
    with Workspace() as workspace:
        workspace.documents("benchmark results")["exdata"] = {"version": 99}
        with pytest.raises(InputError, match="newer"):
            Library(workspace).add(import_results(experiment))
        assert workspace.documents("benchmark results")["exdata"] == {"version": 99}
