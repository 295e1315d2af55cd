import gc
import threading
import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QObject, QThread

from fca.advisor.discrete import choose
from gui.panels.solve import advice as advising
from gui.panels.solve import queue, recorder
from solver.operations.solving import AlgorithmChoice
from solver.operations.verdicts import RunPair, judge_bias
from solver.problems.generators import generate
from solver.problems.readers import save_problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS, method_name, with_names
from solver.search.result import Point
from solver.search.settings import Settings
from solver.store.database import WorkspaceError
from solver.store.learning import learn_from_problems
from solver.store.runs import Runs
from solver.store.workspace import Workspace
from tests.gui.conftest import flush_deletions
from tests.gui.solving import (
    finish,
    open_instances,
    save_solution,
    show_tab,
    solve,
    write_instances,
)


@pytest.fixture
def page(user, tmp_path):
    write_instances(tmp_path / "nk")
    return open_instances(user, tmp_path / "nk")


@pytest.fixture
def endless(user, tmp_path):
    """With no optimum to reach and no proof, a run goes on until it is stopped."""
    write_instances(tmp_path / "open", "spinglass", 1, known=False, side=6)
    page = open_instances(user, tmp_path / "open")
    user.choose(page.run.setup.algorithm, "Annealing")
    user.settle()
    return page


def start(user, page):
    user.click(page.run.solve_button)
    user.wait(
        lambda: page.run.queue.newest and (page.run.queue.newest.figure("evaluations") or 0) > 0
    )
    return page.run.queue.newest


@pytest.mark.parametrize("algorithm", ["hBOA", "Annealing", "Local search", "Exact"])
def test_each_algorithm_solves_and_stores_the_selection(user, page, algorithm, workspace_path):
    user.choose(page.run.setup.algorithm, algorithm)
    runs = solve(user, page)
    assert [run.result.best for run in runs] == pytest.approx([run.problem.optimum for run in runs])
    assert page.run.runs.plot.series[0].y[-1] == pytest.approx(runs[-1].result.best)
    with Workspace(workspace_path) as workspace:
        assert [row.status for row in workspace.runs.find()] == ["finished"] * 3


def test_only_algorithms_that_take_the_instance_are_listed_and_the_choice_is_kept(user):
    page = user.visit("solve")
    algorithm, table = page.run.setup.algorithm, page.instances.table
    user.click_row(table, 0)
    assert algorithm.currentIndex() == 0 and algorithm.value == Settings().algorithm
    user.choose(algorithm, "hBOA")
    user.click_row(table, 1)
    assert len(page.library.problems()[0].constraints) and algorithm.findText("hBOA") < 0
    user.click_row(table, 0)
    assert algorithm.value == "hboa"


def test_the_plot_names_the_method_behind_each_improvement(user, page):
    user.click_row(page.instances.table, 0)
    (run,) = solve(user, page)
    marks = [one for one in page.run.live.plot.series if one.name.startswith("by ")]
    trace = run.result.trace
    firsts = trace[np.unique(trace["best"], return_index=True)[1]]
    assert {(one.name, value) for one in marks for value in one.y} == {
        (f"by {method_name(point['method'])}", point["best"]) for point in firsts
    }


@pytest.mark.parametrize(
    ("stated", "algorithm", "words"),
    [
        (0, "Annealing", "matches stated optimum"),
        (0, "Exact", "proved optimal"),
        (-1, "Exact", "beats stated optimum"),
        (1, "Exact", "stated optimum is wrong"),
    ],
)
def test_a_proof_is_told_from_the_files_word(user, tmp_path, stated, algorithm, words):
    problem = generate("nk", size=30, k=3)
    save_problem(replace(problem, optimum=problem.optimum + stated), tmp_path / "one.json")
    page = open_instances(user, tmp_path / "one.json")
    user.choose(page.run.setup.algorithm, algorithm)
    solve(user, page)
    assert words in page.run.runs.table.model().index(0, 3).data()


def test_auto_sets_what_the_advisor_chooses_and_says_why(user, page, studio):
    user.click_row(page.instances.table, 0)
    user.click("Auto")
    user.settle()
    advice, shown = choose(page.instances.library.problems()[0], studio.workspace()), page.run.setup
    assert shown.algorithm.value == advice.algorithm
    assert shown.hint.text() == with_names(advice.reason)
    user.choose(shown.algorithm, "Local" if advice.algorithm != "ils" else "Exact")
    assert shown.hint.text() == ALGORITHMS[shown.algorithm.value].summary


def test_auto_sets_its_strength_and_keeps_a_bias_that_was_picked(user, page, studio, monkeypatch):
    problem = page.instances.library.problems()[0]
    for name in ("advised", "mine"):
        learn_from_problems(studio.workspace(), name, [problem], Settings(algorithm="hboa"), runs=1)
    monkeypatch.setattr(
        advising,
        "choose",
        lambda _, __, own: AlgorithmChoice("hboa", own or "advised", "Why.", kappa=2.5),
    )
    user.click_row(page.instances.table, 0)
    user.settle()
    for name in ("advised", "mine"):
        user.click("Auto")
        user.settle()
        request = page.run.setup.runs()[-1].request
        assert (request.bias, request.settings.kappa) == (name, 2.5)
        user.choose(page.run.setup.bias, "mine")


def test_reasons_name_algorithms_as_the_window_does():
    reason = "ils beats hboa, and “hboa 2” fails exactly here."
    assert with_names(reason) == "Local search beats hBOA, and “hboa 2” fails exactly here."


def test_auto_gives_each_selected_instance_its_own_algorithm(user, page, monkeypatch):
    wanted = dict(zip(page.instances.library.problems(), ("ils", "hboa", "ils"), strict=True))
    monkeypatch.setattr(
        advising, "choose", lambda problem, *_: AlgorithmChoice(wanted[problem], None, "Why.")
    )
    user.click("Auto")
    user.settle()
    assert page.run.setup.hint.text().startswith("Local search for 2, hBOA for 1.")
    assert {run.problem: run.settings.algorithm for run in solve(user, page)} == wanted
    user.click_row(page.instances.table, 1)
    assert [run.settings.algorithm for run in page.run.setup.runs()] == ["hybrid"]


@pytest.mark.parametrize(
    ("plain", "biased", "words", "role"),
    [
        ([2, 4, 6], [1, 2, 3], "2.00× faster over 3 pairs", "good"),
        ([1, 2, 3], [2, 4, 6], "2.00× slower over 3 pairs", "bad"),
        ([2, 4, 6], [1, 2, 3], "it took 1.00× the evaluations", "good"),
        ([1, 2, 3], [2, 1, 3.5], "within noise", ""),
        ([0, 0, 0], [0, 0, 0], "too short to time", ""),
        ([2], [1], "too few", ""),
        # Without a target, these are the values of a problem that is minimised.
        ([-5, -5, -5, -5], [-6, -7, -5, -4], "better in 2 and worse in 1", ""),
    ],
)
def test_the_verdict_claims_no_more_than_the_runs_show(plain, biased, words, role):
    def run(number):
        return SimpleNamespace(reached=number >= 0, cpu_seconds=number, evaluations=9, best=number)

    pairs = [RunPair(run(one), run(other), -1) for one, other in zip(plain, biased, strict=True)]
    finding = judge_bias("old", pairs)
    assert words in finding.text and finding.tone == role


def test_pause_holds_the_run_and_stop_keeps_its_best_and_drops_the_queue(
    user, endless, monkeypatch
):
    is_held, should_stop = threading.Event(), Progress.should_stop

    def noting(progress):
        if progress.paused:
            is_held.set()
        return should_stop(progress)

    monkeypatch.setattr(Progress, "should_stop", noting)
    run = start(user, endless)
    user.click("Queue")
    user.click("Pause")
    user.wait(is_held.is_set)
    held = run.figure("evaluations")
    user.qtbot.wait(100)
    assert run.figure("evaluations") == held
    user.click("Resume")
    user.wait(lambda: run.figure("evaluations") > held)
    user.click(endless.run.stop_button)
    finish(user, endless)
    assert endless.run.queue.runs == [run] and run.result.ending == "stopped"
    assert run.result.best == run.problem.evaluate(run.result.solution)


def test_closing_in_mid_run_stores_the_best_so_far_and_starts_no_more(
    user, endless, workspace_path
):
    start(user, endless)
    user.click("Queue")
    user.click("Pause")
    assert user.window.close()
    user.settle()
    with Workspace(workspace_path) as workspace:
        (row,) = workspace.runs.find()
    assert row.ending == "stopped" and row.best is not None


def test_an_ambiguous_file_is_asked_about_and_bad_ones_are_listed(user, answers, tmp_path):
    for name in ("one.txt", "two.txt"):
        (tmp_path / name).write_text("3 2\n1 2 1\n2 3 -1\n")
    (tmp_path / "empty.cnf").touch()
    (tmp_path / "page.json").write_text("<html>")
    answers.append("QUBO: maximise")
    page = open_instances(user, tmp_path)
    assert [(one.family, one.sense) for one in page.instances.library.problems()] == [
        ("qubo", "max")
    ] * 2
    warning = user.take_warning()
    assert "empty.cnf: is empty" in warning and "page.json: is a web page" in warning


def test_generated_instances_follow_the_form(user, answers):
    def fill(form):
        form.kind.select("spinglass")
        form.count.setValue(2)
        form.fields["spinglass"]["side"].setValue(4)
        return True

    page = user.visit("solve")
    answers.append(fill)
    user.click("Generate…")
    user.settle()
    expected = [generate("spinglass", seed, side=4) for seed in (0, 1)]
    assert [(one.name, one.optimum) for one in page.instances.library.problems()] == [
        (one.name, one.optimum) for one in expected
    ]
    assert "16 variables, 32 edges" in page.instance.facts.text()


def test_a_senseless_setting_is_refused_before_any_run(user, page):
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.time_limit, "-1")
    user.click(page.run.solve_button)
    assert "time limit" in user.take_warning() and not page.run.queue.runs


def test_a_failed_run_is_shown_and_the_queue_goes_on(user, page, monkeypatch):
    real, calls = queue.carry_out, []

    def fail_once(*arguments, **options):
        calls.append(None)
        if len(calls) == 1:
            raise MemoryError("no room")
        return real(*arguments, **options)

    monkeypatch.setattr(queue, "carry_out", fail_once)
    assert [run.state for run in solve(user, page)] == ["failed", "done", "done"]
    assert "no room" in user.take_warning()


def test_a_result_that_cannot_be_stored_can_still_be_saved(
    user, page, answers, tmp_path, monkeypatch
):
    def full_disk(*_):
        raise WorkspaceError("the disk is full")

    monkeypatch.setattr(Runs, "finish", full_disk)
    user.click_row(page.instances.table, 0)
    (run,) = solve(user, page)
    assert "disk is full" in user.take_warning()
    answers.append(tmp_path / "best.sol")
    save_solution(user, page)
    assert (tmp_path / "best.sol").read_text().strip() == run.result.bits


def test_a_bias_is_offered_where_it_fits_and_refused_with_the_reason(user, page, studio, tmp_path):
    from solver.experience.categories import Scheme
    from solver.store.learning import learn_from_runs

    ids = [run.stored_id for run in solve(user, page)]
    learn_from_runs(studio.workspace(), "strict", ids, Scheme(per_variable=True))
    user.click_row(page.instances.table, 0)
    user.settle()
    user.click("Use it")
    assert page.run.setup.bias.value == "strict"
    user.click("Pruning")
    plain, biased = solve(user, page, seed=2)[-2:]
    assert plain.result.settings.pruning and not biased.result.settings.pruning
    assert "over 1 pair" in page.run.runs.verdict.message.text()
    save_problem(generate("nk", size=30), tmp_path / "other.json")
    open_instances(user, tmp_path / "other.json")
    assert "cannot apply: its statistics are per variable" in page.run.setup.hint.text()
    page.instances.table.selectAll()
    user.settle()
    with pytest.raises(InputError, match=r"per variable.*\(other\)"):
        page.run.setup.runs()


def test_a_run_whose_recording_was_dropped_shows_its_stored_model(user, page, monkeypatch):
    monkeypatch.setattr(queue, "RUNS_WITH_MODELS", 1)
    first = solve(user, page)[0]
    user.click_row(page.run.runs.table, 0)
    assert first.recorder is None
    show_tab(user, page, "Model")
    assert not page.run.model.state.empty
    show_tab(user, page, "Watch")
    assert page.run.live.glances[0].model.isVisible()


def test_a_long_run_keeps_few_points_and_models_evenly_spread():
    watch = recorder.Recorder()
    optimiser = SimpleNamespace(model=lambda: SimpleNamespace(trees=range(10)))
    for generation in range(50_000):
        watch(Point(generation, 0, 0.0, 0.0, 0.0, 0), optimiser)
    watch.finish()
    points = watch.trace()["generation"]
    models = [snapshot.point.generation for snapshot in watch.snapshots()]
    for kept, most in ((points, recorder.MOST_POINTS), (models, recorder.MOST_MODELS)):
        assert most / 2 <= len(kept) <= most + 1 and (kept[0], kept[-1]) == (0, 49_999)
        assert len(set(np.diff(kept[:-1]))) == 1


def test_500_runs_started_and_stopped_leave_nothing_behind(user, endless):
    panel, runs = endless.run, weakref.WeakSet()
    show_tab(user, endless, "Runs")

    def start_and_stop(times):
        for _ in range(times):
            user.click(panel.solve_button)
            runs.add(panel.queue.newest)
            user.click(panel.stop_button)
            while panel.queue.busy:
                user.qtbot.wait(1)
            # A run that is stopped before it begins leaves the list by itself.
            if panel.queue.runs:
                user.click(panel.runs.clear_button)
            assert not panel.queue.runs
        user.settle()
        flush_deletions()
        children = len(user.window.findChildren(QObject))
        gc.collect()
        # SQLite clears its weak references to cursors only now and then.
        objects = [one for one in gc.get_objects() if type(one) is not weakref.ref]
        threads = sum(type(one) is not type and issubclass(type(one), QThread) for one in objects)
        return len(objects), threads, children

    objects, threads, children = start_and_stop(20)
    after = start_and_stop(500)
    # pyqtgraph keeps a few bounded caches; a leak would be at least one object a run.
    assert after[0] - objects < 250
    assert after[1] <= threads and after[2] <= children
    assert not runs
