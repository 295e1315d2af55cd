import pytest

from fca.context.formats import read_context


@pytest.fixture
def bowl(tmp_path):
    file = tmp_path / "bowl.py"
    file.write_text("print('loading')\ndef bowl(x):\n    return ((x - 1) ** 2).sum()\n")
    return file


def test_the_first_start_can_advise(cli):
    stated = "multimodality=none", "Variable scaling=HIGH", "separability=none"
    (advice,) = cli("advise", "recommend", *stated, "-d", 20, "--top", 9, "--json").records
    assert advice["best"] in ("CMA-ES", "(1+1)-CMA-ES") and len(advice["ranking"]) == 9
    assert "It holds in" in cli("advise", "recommend", *stated).stdout


def test_estimate_recommend_and_run(cli, bowl):
    advice, run = cli(
        "advise", "recommend", "--function", bowl, "-d", 2, "--run", "--budget", 800, "--json"
    ).records
    assert advice["features"]["separability"] == "high" and advice["evaluations"] > 200
    assert run["algorithm"] == advice["best"] and run["point"] == pytest.approx([1, 1], abs=1e-4)


def test_run_keeps_to_bounds_given_by_variable(cli, bowl):
    (run,) = cli(
        "advise", "run", "cma-es", bowl, "--lower", "2,0", "--budget", 900, "--json"
    ).records
    assert run["point"] == pytest.approx([2, 1], abs=1e-2)


def test_rules_and_their_context(cli, tmp_path):
    options = "--algorithms", "CMA-ES,SciPy-BFGS", "--dimensions", 5, "--out", tmp_path / "p.cxt"
    rules = cli("advise", "rules", *options, "--basis", "--json").records
    context = read_context(tmp_path / "p.cxt")
    assert context.shape[0] == 48 and rules
    assert all(set(rule["conclusion"]) <= set(context.closure(rule["premise"])) for rule in rules)


def test_discovery_resumes_and_its_feature_can_be_stated(cli):
    cli("advise", "discover", "--paper")
    cli("advise", "discover", "--new", "funnel", "--also", "f1")
    assert cli("advise", "discover", "--json").records[0]["new_features"] == ["funnel"]
    assert cli("advise", "features", "--json").records[-1]["values"]["1"] == "yes"
    assert cli("advise", "recommend", "funnel=yes", "--json").records[0]["ranking"]


def test_kinds_can_be_edited(cli):
    cli("advise", "kinds", "SciPy-DE", "--set", "hybrid,mine")
    assert cli("advise", "kinds", "SciPy-DE", "--json").records[0]["kinds"] == ["hybrid", "mine"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate --algorithms CMA-ES,cma", "no results for the algorithm cma"),
        ("evaluate --performance missing.csv", "missing.csv"),
        ("recommend separable", "NAME=VALUE"),
        ("recommend --function missing.py -d 2", "no such file"),
        ("estimate", "either --function or --samples"),
        ("benchmark --dimensions 1", "2 to 40"),
        ("benchmark annealing", "no optimiser"),
    ],
)
def test_bad_input_gets_one_message(cli, words, message):
    assert message in cli("advise", *words.split(), status=2).stderr
