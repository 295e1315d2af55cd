from dataclasses import replace

import pytest

from fca.advisor.differences import column_feature, feature_effect
from fca.advisor.evaluation import evaluate
from fca.advisor.lookalikes import lookalikes, side_by_side
from fca.advisor.studies import read_study
from fca.advisor.unexplained import Standings
from solver.runtime.errors import InputError
from tests.advisor.routing import feature_rows, long_rows, planted_routes, save

FEATURES, RUNS = planted_routes()


@pytest.fixture
def blind(cli, tmp_path):
    """The routes as the current study, without their tightness."""
    features = save(tmp_path / "f.csv", feature_rows(FEATURES, (0, 2)))
    cli("advise", "import", save(tmp_path / "routes.csv", long_rows(RUNS)), "--features", features)


@pytest.mark.parametrize(("hidden", "turn"), [("tw_tightness", 0.5), ("n_customers", 100)])
def test_a_hidden_feature_shows_in_the_first_pairs_and_restores_the_score(shared, hidden, turn):
    whole = read_study(shared / "tables/runtimes_long.csv", shared / "tables/features.csv")
    blind = replace(whole, features=whole.features.without(hidden))
    values = whole.features.column(hidden)
    for pair in lookalikes(blind)[:5]:
        assert (values[pair.first] < turn) != (values[pair.second] < turn)
    typed = "\n".join(str(values[problem]) for problem in blind.problems)
    added = column_feature(hidden, typed, blind.problems)
    effect = feature_effect(replace(blind, features=blind.features.joined(added)), hidden)
    assert effect.with_it.gap_closed == evaluate(whole).gap_closed
    assert effect.with_it.gap_closed > effect.without.gap_closed + 0.05


def test_the_first_pairs_lie_on_either_side_of_what_is_missing(cli, blind):
    for pair in cli("advise", "conflicts", "--top", 3, "--json").records:
        assert {FEATURES[pair[side]][1] < 0.5 for side in ("first", "second")} == {False, True}
        assert pair["first_winner"] != pair["second_winner"]
    assert "look alike, yet" in cli("advise", "conflicts").stdout


@pytest.mark.parametrize("way", ["--yes", "--values", "--function"])
def test_each_way_of_giving_the_difference_reports_its_gain(cli, blind, tmp_path, way):
    tightness = {name: row[1] for name, row in FEATURES.items()}
    (tmp_path / "mine.py").write_text(f"def tight(name):\n    return {tightness}[name]\n")
    given = {
        "--yes": ",".join(name for name in tightness if tightness[name] >= 0.5),
        "--values": save(
            tmp_path / "v.csv", [("route", "tight"), *sorted(tightness.items())[::-1]]
        ),
        "--function": f"{tmp_path / 'mine.py'}:tight",
    }
    (gain,) = cli("advise", "difference", "tight", way, given[way], "--json").records
    assert gain["gap_closed"] > max(0.75, gain["gap_closed_without"] + 0.3)
    assert "already" in cli("advise", "difference", "Tight", way, given[way], status=2).stderr


@pytest.mark.parametrize("body", ["raise KeyError(name)", "return 'big'"])
def test_a_function_that_gives_nothing_adds_nothing(cli, blind, tmp_path, body):
    (tmp_path / "mine.py").write_text(f"def f(name):\n    {body}\n")
    result = cli("advise", "difference", "x", "--function", tmp_path / "mine.py", status=2)
    assert "mine.py: f gives no value" in result.stderr
    assert len(cli("advise", "features", "--json").records) == 2


@pytest.mark.parametrize("text", ["1,5\n\n3\n", "size\n1.5\nNA\n3", "c\t3\nA\t1.5", "a;1,5\nc;3"])
def test_a_column_as_people_paste_it(text):
    assert column_feature("size", text, "abc").column("size") == {"a": 1.5, "c": 3}


@pytest.mark.parametrize("text", ["", "1\n2", "a,1\nz,2"])
def test_a_column_that_does_not_fit_is_refused(text):
    with pytest.raises(InputError):
        column_feature("size", text, "abc")


def test_twins_are_shown_side_by_side(planted):
    blind = replace(planted, features=planted.features.only(["noise"]))
    pair = lookalikes(blind)[0]
    assert (
        pair.likeness == 1 and "Climber" in pair[2:4] and "share every feature" in pair.text(blind)
    )
    rows = {row[0]: set(row[1:]) for row in side_by_side(blind, Standings(blind), pair[:2])}
    assert rows["Climber (calls/variable)"] == {"10", "fails"} and len(rows["noise"]) == 1


def test_questions_are_asked_of_any_study(cli, blind):
    assert "route-" in cli("advise", "discover").stdout
    cli("advise", "discover", "--new", "coastal")
    assert cli("advise", "features", "--json").records[-1]["name"] == "coastal"
    assert len(cli("advise", "features", "--study", "BBOB", "--json").records) == 7
