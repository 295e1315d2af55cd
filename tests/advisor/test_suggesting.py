from dataclasses import replace

import numpy as np
import pytest

import fca
from fca.advisor.features import Feature, FeatureTable
from fca.advisor.knowledge import Knowledge, built_in_table
from fca.advisor.suggesting.candidates import Candidates, read_candidates
from fca.advisor.suggesting.screen import Screen
from fca.advisor.unexplained import Standings
from solver import generate, save_problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.advisor.routing import feature_rows, long_rows, planted_loads, planted_routes, save


@pytest.fixture
def loads(tmp_path):
    """Makes a study and saves its candidates, after `change` has had their rows."""

    def make(change=lambda rows, results: rows, **planted):
        results, rows = planted_loads(**planted)
        study = fca.read_study(save(tmp_path / "runtimes.csv", results))
        return study, save(tmp_path / "candidates.csv", change(rows, results))

    return make


def with_columns(rows, **columns):
    added = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
    return [(*row, *cells) for row, cells in zip(rows, added, strict=True)]


def test_a_hidden_ratio_is_suggested_and_advises_from_its_columns(loads):
    study, candidates = loads()
    (found,) = fca.suggest(study, candidates)
    assert (found.feature, found.columns) == ("stops / vehicles", ("stops", "vehicles"))
    better = found.added_to(study, "load")
    measured = fca.evaluate(better).gap_closed - fca.evaluate(study).gap_closed
    assert measured > 0.9 and found.gain == pytest.approx(measured, abs=0.1)
    assert fca.recommend(better, {"stops": 50, "Vehicles": "10"}).best == "Tabu"
    assert fca.recommend(better, {"load": 0.2}).best == "Genetic"
    assert fca.recommend(better, {"stops": 50, "vehicles": 0}).thin
    assert not fca.suggest(better, candidates)
    with pytest.raises(InputError, match="needs another name"):
        found.added_to(study, "Stops")


def test_noise_gives_no_suggestion(loads):
    random = np.random.default_rng(0)
    for seed in range(12):
        study, candidates = loads(count=40, seed=seed, cause=lambda _: random.random() < 0.5)
        found = fca.suggest(study, candidates)
        assert not found and "Tried 14 columns and 91 ratios" in found.summary


def test_the_bar_is_what_the_luckiest_of_many_seldom_reaches():
    random = np.random.default_rng(0)
    screen = Screen(random.standard_t(3, (50, 3)), Progress())
    luckiest = screen.shares(random.random((30_000, 50))).reshape(-1, 30).max(axis=1)
    assert 0 < (luckiest > screen.bar(random.random((30, 50)), 30)).mean() < 0.02


def test_a_share_is_that_of_the_best_split():
    residuals = np.random.default_rng(0).normal(size=(40, 1)) * [1, -1]
    values, own = np.arange(40.0), residuals[:, 0] - residuals[:, 0].mean()
    sides = [*(values >= cut for cut in range(5, 40, 5)), (values >= 10) & (values < 30)]
    best = max(np.corrcoef(side, own)[0, 1] ** 2 for side in sides)
    assert Screen(residuals, Progress()).shares(values[None])[0] == pytest.approx(best, rel=1e-4)


def test_plain_columns_beat_their_ratios_and_copies_are_not_repeated(loads):
    def copy(rows, _):
        return with_columns(rows, copy=[row[1] * 2 + row[3] / 1000 for row in rows[1:]])

    study, candidates = loads(copy, count=120, cause=lambda r: r["stops"] > 12 > r["vehicles"] / 3)
    found = fca.suggest(study, candidates)
    assert sorted(each.columns for each in found) in (
        [("stops",), ("vehicles",)],
        [("copy",), ("vehicles",)],
    )
    assert found[0].gain >= found[1].gain > 0.1


def test_a_ratio_of_the_studys_own_features_needs_no_table(loads):
    study, path = loads(count=100)
    study = replace(study, features=read_candidates(path, study.problems).table)
    assert [each.columns for each in fca.suggest(study)] == [("stops", "vehicles")]
    assert "no candidates" in fca.suggest(loads()[0]).summary


def test_a_later_column_may_only_sharpen_the_forecast(tmp_path):
    """Stops decide most winners, and vehicles only by how much."""
    rows, random = planted_loads(200)[1], np.random.default_rng(0)
    results = [("instance", "Tabu", "Genetic")]
    for name, stops, vehicles, *_ in rows[1:]:
        times = np.array([10, 100 if vehicles > 20 else 15]) * random.lognormal(0, 0.05, 2)
        results.append((name, *times[:: 1 if (stops > 20) != (random.random() < 0.04) else -1]))
    study = fca.read_study(save(tmp_path / "runtimes.csv", results))
    first, second = fca.suggest(study, save(tmp_path / "candidates.csv", rows))
    assert (first.feature, second.feature) == ("stops", "vehicles")
    assert 0 <= second.gain < 0.02 and "gain is small" in second.reason
    assert "gain is small" not in first.reason


def test_a_ratio_of_own_features_is_found_among_few_problems(loads):
    found = 0
    for seed in range(6):
        study, path = loads(seed=seed)
        own = read_candidates(path, study.problems).table.only(["stops", "vehicles", "noise 1"])
        suggested = fca.suggest(replace(study, features=own))
        found += [{*each.columns} for each in suggested] == [{"stops", "vehicles"}]
    assert found >= 5


def test_a_ratio_has_the_larger_column_on_top(loads):
    def enlarged(rows, _):
        return [
            rows[0],
            *((name, stops, 50 * rest, *noise) for name, stops, rest, *noise in rows[1:]),
        ]

    assert fca.suggest(*loads(enlarged))[0].columns == ("vehicles", "stops")


def test_the_cost_of_a_miss_is_the_ratio_of_the_results_shown(loads):
    study = loads()[0]
    standings, missed = Standings(study), fca.unexplained(study)[0].standings
    assert len(missed) > 10
    for problem, winner, advised, cost, _ in missed:
        ratio = standings.result(problem, advised) / standings.result(problem, winner)
        assert cost == pytest.approx(ratio)


def test_a_column_that_matters_only_with_a_known_feature(loads):
    study, path = loads(count=150, cause=lambda row: (row["stops"] > 20) != (row["vehicles"] > 20))
    known = read_candidates(path, study.problems).table.only(["stops"])
    first = fca.suggest(replace(study, features=known), path, count=1)[0]
    assert first.columns == ("vehicles",) and first.gain > 0.5


def test_a_threshold_is_worked_out_for_new_problems():
    dense = Feature("dense", ("no", "yes"), columns=("stops", "vehicles"), threshold=2.0)
    rows = {"a": {"stops": 4.0, "vehicles": 2.0}, "b": {"stops": 1.0, "vehicles": 2.0}}
    rows |= {"c": {"stops": 1.0, "vehicles": 0.0}, "d": {"stops": 1.0, "dense": "yes"}}
    table = FeatureTable((Feature("stops"), Feature("vehicles"), dense), rows)
    stored = FeatureTable.from_dict(table.to_dict())
    assert stored.completed().column("dense") == {"a": "yes", "b": "no", "d": "yes"}


def test_a_table_as_people_save_it(loads, tmp_path):
    study, clean = loads()
    header, *rows = planted_loads()[1]
    rows = [[f"runs/{r[0].upper()}.cnf", *(str(x).replace(".", ",") for x in r[1:])] for r in rows]
    rows[0][3], rows[1][4], rows[2][5] = "", "#DIV/0!", "n/a"
    rows = with_columns(
        [header, *rows], remark=[f"seen {at}x" for at in range(60)], depot=["N", "east", "S"] * 20
    )
    untidy = save(
        tmp_path / "untidy.csv", [rows[0], *rows[:0:-1], rows[5], ("other", *rows[9][1:])], ";"
    )
    found = fca.suggest(study, untidy)
    assert found[0].table.of_problems(study.problems) == fca.suggest(study, clean)[0].table
    assert "#DIV/0!" in found.notes[0] and "Left out remark" in found.notes[1]


def test_a_row_of_group_names_hides_no_candidate(loads):
    def grouped(rows, _):
        rows = with_columns(rows, depot=["north", "east", "south"] * 20)
        return [("Details", "Values", *[""] * 14), *rows]

    found = fca.suggest(*loads(grouped))
    assert found[0].feature == "stops / vehicles" and "Tried 15 columns" in found.summary


def test_zeros_and_gaps_in_a_ratios_columns(loads):
    def spoil(rows, _):
        first = [(rows[1][0], 0, *rows[1][2:]), (rows[2][0], "", *rows[2][2:])]
        return [rows[0], *first, (*rows[3][:2], 0, *rows[3][3:]), *rows[5:]]

    found = fca.suggest(*loads(spoil))
    assert found[0].columns == ("stops", "vehicles") and "no row for route-03" in found.notes[0]
    assert len(found[0].table.column(found[0].feature)) == 57


def test_columns_that_leak_the_results_are_left_out(loads):
    def leak(rows, results):
        tabu, genetic = np.array([row[1:] for row in results[1:]]).T
        return with_columns(
            rows,
            x1=np.log(tabu).round(2),
            x2=tabu - genetic,
            x3=np.where(tabu < genetic, "Tabu", "Genetic"),
            tabu_time=tabu * np.random.default_rng(0).lognormal(0, 0.05, len(tabu)),
            winner=(tabu < genetic) * 1,
        )

    found = fca.suggest(*loads(leak))
    assert [each.feature for each in found] == ["stops / vehicles"]
    left_out = [note.split()[2] for note in found.notes]
    assert left_out == ["x1:", "x2:", "x3:", "tabu_time:", "winner:"]


def test_a_column_that_nearly_repeats_a_result_comes_with_a_warning(loads):
    def leak(rows, results):
        noise = np.random.default_rng(0).lognormal(0, 0.03, len(results) - 1)
        return with_columns([row[:1] for row in rows], x=[row[1] for row in results[1:]] * noise)

    assert "known before a run" in fca.suggest(*loads(leak))[0].caution


def test_qualities_do_not_come_back_as_a_ratio(tmp_path):
    results, rows = planted_loads()
    scales = np.random.default_rng(0).lognormal(0, 3, 60)
    costs = [
        (name, *(np.array(own) * x)) for (name, *own), x in zip(results[1:], scales, strict=True)
    ]
    long = [(row[0], name, cost) for row in costs for name, cost in zip("AB", row[1:], strict=True)]
    study = fca.read_study(save(tmp_path / "q.csv", [("instance", "solver", "cost"), *long]))
    rows = with_columns(rows, p=[row[1] for row in costs], q=[row[2] for row in costs])
    found = fca.suggest(study, save(tmp_path / "candidates.csv", rows))
    assert [each.feature for each in found] == ["stops / vehicles"] and len(found.notes) == 2


def test_decisions_are_kept_in_the_study(cli, loads, tmp_path):
    ask = "advise", "suggest", "--candidates", loads()[1]
    files = "--performance", tmp_path / "runtimes.csv"
    (first,) = cli(*ask, *files, "--json").records
    assert first["columns"] == ["stops", "vehicles"] and first["gain"] > 0.8
    assert "advise import" in cli(*ask, *files, "--accept", 1, status=2).stderr
    cli("advise", "import", files[1])
    assert "stops / vehicles" in cli(*ask, "--accept", "noise 1", status=2).stderr
    cli(*ask, "--reject", "stops/vehicles")
    assert all(len(each["columns"]) == 1 for each in cli(*ask, "--json").records)
    accepted = cli(*ask, "--forget-rejections", "--accept", 1, "--name", "load")
    assert accepted.stdout == "Accepted: load = stops / vehicles.\n"
    assert not cli(*ask, "--json").records
    for stops, best in ((90, "Tabu"), (3, "Genetic")):
        advice = cli("advise", "recommend", f"stops={stops}", "vehicles=20", "--json").records[0]
        assert advice["best"] == best and "load is" in advice["ranking"][0]["rules"][0]["text"]
    more = [("instance", "stops", "vehicles"), ("route-00", 6, 3), ("new", 1, 4)]
    listed = cli("advise", "features", "--add", save(tmp_path / "more.csv", more), "--json").records
    assert (listed[0]["values"]["route-00"], listed[0]["values"]["new"]) == (2, 0.25)


def test_instance_files_are_measured(cli, tmp_path):
    (tmp_path / "files").mkdir()
    rows, random = [("instance", "Exact", "Tabu")], np.random.default_rng(0)
    for number in range(24):
        k = 2 + 2 * (number % 2)
        save_problem(generate("nk", size=16, k=k, seed=number), tmp_path / f"files/NK{number}.json")
        rows.append((f"nk{number}", *((1, 9) if k == 2 else (9, 1)) * random.lognormal(0, 0.1, 2)))
    (tmp_path / "files/NK0.json").write_text("{")
    result = cli("advise", "suggest", "--performance", save(tmp_path / "times.csv", rows), "--json")
    assert result.records[0]["gain"] > 0.8 and "Measured 23 of 24" in result.stderr
    found = fca.suggest(fca.read_study(tmp_path / "times.csv"), instances=tmp_path / "files")
    assert found[0].feature == result.records[0]["feature"]
    cli("advise", "import", tmp_path / "times.csv")
    ask = "advise", "recommend", "--json", "--instance"
    assert "is a measure" in cli(*ask, tmp_path / "files/NK1.json", status=2).stderr
    cli("advise", "suggest", "--accept", 1, "--name", "tangle")
    for k, best in ((2, "Exact"), (4, "Tabu")):
        save_problem(generate("nk", size=16, k=k, seed=99), tmp_path / "new.json")
        assert cli(*ask, tmp_path / "new.json").records[0]["best"] == best


def test_a_scenarios_own_features_can_be_candidates(shared):
    folder = shared / "benchmarks/aslib/SAT11-HAND"
    study = fca.read_study(folder)
    blind = replace(study, features=study.features.only(["nvarsOrig"]))
    assert fca.suggest(blind, folder / "feature_values.arff", count=1)[0].gain > 0.1


def test_functions_in_several_dimensions_count_once():
    study = Knowledge(built_in_table()).select(dimensions=[2, 5])
    noise = np.random.default_rng(0).random((24, 5))
    table = FeatureTable.of_numbers([*map(Feature, "abcde")], study.problems, noise)
    assert not fca.suggest(study, Candidates(table))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("instance", "size"), ("other", 1)], "names none of the problems"),
        ([("instance",), ("route-00",)], "has no column that could be a feature"),
        ([("instance", "size")], "names none of the problems"),
    ],
)
def test_a_table_that_offers_nothing_is_refused(loads, rows, cause):
    with pytest.raises(InputError, match=f"candidates.csv.*{cause}"):
        fca.suggest(*loads(lambda *_: rows))


def test_too_few_problems_nothing_to_gain_and_stopping(loads):
    with pytest.raises(InputError, match="at least 10 problems"):
        fca.suggest(*loads(count=6))
    study, candidates = loads()
    tabus = [each.problem for each in Standings(study).values() if each.winner == "Tabu"]
    study = replace(study, table=study.table.select(functions=tabus))
    assert "Tabu is never beaten" in fca.suggest(study, candidates).summary
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        fca.suggest(*loads(), progress=progress)


def test_every_problem_is_grouped_by_its_unexplained_winner(cli, tmp_path):
    features, runs = planted_routes()
    files = save(tmp_path / "routes.csv", long_rows(runs)), tmp_path / "f.csv"
    study = fca.read_study(files[0], save(files[1], feature_rows(features, (0, 2))))
    *groups, explained = fca.unexplained(study)
    assert sorted(s.problem for g in (*groups, explained) for s in g.standings) == sorted(features)
    assert {groups[0].winner, groups[1].winner} == {"Tabu", "Genetic"} and not explained.winner
    for group in groups[:2]:
        tight = {features[each.problem][1] >= 0.5 for each in group.standings}
        assert tight == {group.winner == "Genetic"} and group.winner in group.question
    first = groups[0].standings[0]
    times = [run[3] for run in runs if run[:2] == (first.problem, first.winner)]
    assert Standings(study).result(first.problem, first.winner) == pytest.approx(np.mean(times))
    cli("advise", "import", files[0], "--features", files[1])
    shown = cli("advise", "unexplained", "--json").records[0]["problems"][0]
    assert shown["results"][first.winner] == pytest.approx(np.mean(times))
    assert f"| {first.problem} " in cli("advise", "unexplained").stdout
    assert "| winner " in cli("advise", "discover").stdout
    whole = fca.read_study(files[0], save(files[1], feature_rows(features)))
    assert len(fca.unexplained(whole)[-1].standings) > len(explained.standings) + 5
