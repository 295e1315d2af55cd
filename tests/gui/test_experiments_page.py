import pytest

from gui.panels.experiments.quick_test import QuickTest
from solver.experiments.catalogue import experiment_names, load_report
from solver.operations.sources import InstanceSource, OpenInstance
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.problems.readers import save_problem
from tests.gui.solving import open_instances, read_csv, write_instances
from tests.store.samples import nk


@pytest.fixture
def page(user, tmp_path):
    write_instances(tmp_path / "nk")
    user.visit("experiments")
    return open_instances(user, tmp_path / "nk")


def set_up(user, test):
    user.type(test.form.kappas, "2,5; auto")
    user.type(test.form.runs, 2)
    user.type(test.form.name, "trial")
    user.type(test.machines.cores, 1)


def test_an_experiment_fills_in_both_figures_and_exports(user, page, studio, answers, tmp_path):
    test = page.bias_test
    set_up(user, test)
    user.click(test.form.pruning)
    user.click("Start")
    user.settle()
    report = load_report(studio.workspace(), "trial")
    assert report.finished and report.plan.kappas == (2.5, None) and not report.plan.pruning
    user.choose(test.view.view, "Evaluations")
    curve, control = test.view.speedups.series
    assert control.y[0] == report.controls[report.plan.studies[0]].speedups["evaluations"].value
    assert list(curve.y) == [one.speedups["evaluations"].value for one in report.outcomes]
    assert sum(test.view.splits.series[0].y) == pytest.approx(1)
    user.choose(test.view.view, "All four")
    assert len(test.view.speedups.series) == 4
    user.choose(test.view.view, "by size")
    assert [list(one.x) for one in test.view.speedups.series] == [[40]] * 3
    answers.append(tmp_path)
    user.pick("Export tables", "All numbers")
    assert len(read_csv(tmp_path / "instances.csv")) == 1 + 3 * 4
    answers.append(True)
    user.click("Delete…")
    user.settle()
    assert experiment_names(studio.workspace()) == [] and test.form.isVisible()


def test_an_experiment_cut_short_by_closing_resumes_next_time(open_window):
    user = open_window()
    test = user.visit("experiments").bias_test
    set_up(user, test)
    user.type(test.form.sizes, "30 40")
    user.type(test.form.count, 8)
    user.choose(test.form.design, "Learn small")
    user.click("Start")
    user.wait(lambda: test.view.report and test.view.report.results)
    user.window.close()

    user = open_window()
    test = user.visit("experiments").bias_test
    user.choose(test.experiment, "trial")
    user.settle()
    before = dict(test.view.report.results)
    user.type(test.machines.cores, 1)
    user.click("Resume")
    user.settle()
    assert test.view.report.finished and before.items() < test.view.report.results.items()
    assert test.view.report.plan.studies[0].label == "NK 40 from NK 30"


def test_the_scheduler_field_sends_the_jobs_to_a_cluster(user, page, tmp_path):
    distributed = pytest.importorskip("distributed")
    test = page.bias_test
    set_up(user, test)
    user.type(test.machines.scheduler, "nonsense://127.0.0.1")
    assert not test.machines.cores.isEnabled()
    user.click("Start")
    user.settle()
    assert "no Dask scheduler answers" in user.take_warning()
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path,
        silence_logs="critical",
    ) as cluster:
        user.type(test.machines.scheduler, cluster.scheduler_address)
        user.click("Resume")
        user.settle()
        assert test.view.report.finished
        assert cluster.workers[0].state.executed_count >= test.view.report.jobs


@pytest.mark.parametrize(
    ("family", "sizes", "source", "selected"),
    [
        ("spinglass", [16, 100, 144, 196, 400], "selected", {196}),
        ("nk", [500], "nk", set()),
        ("maxcut", [800, 2000], "selected", {800}),
    ],
)
def test_a_quick_test_is_the_papers_and_affordable(user, studio, family, sizes, source, selected):
    problems = {
        f"{size}-{copy}": Problem(size=size, family=family) for size in sizes for copy in range(5)
    }
    page = user.visit("experiments")
    page.instances.library.add(OpenInstance(*pair, InstanceSource()) for pair in problems.items())
    user.window.show_page("experiments", QuickTest(family, problems))
    user.settle()
    form = page.bias_test.form
    assert form.source.value == source and form.note.text()
    plan = form.planner([nk(0), nk(1)])(studio.workspace())
    assert (plan.protocol, plan.categories, plan.per_variable) == ("paper", "distance", True)
    assert (plan.pruning, plan.folds, plan.runs, plan.kappas) == (False, 10, 10, (*range(1, 8),))
    assert {one.size for one in page.instances.library.problems()} == selected


@pytest.mark.parametrize(("family", "source"), [("trap", "trap"), ("maxcut", "nk")])
def test_a_quick_test_of_a_lone_instance_can_start(user, family, source, studio):
    problem = Problem(size=100, family=family)
    page = user.window.show_page("experiments", QuickTest(family, {"lone": problem}))
    form = page.bias_test.form
    assert form.source.value == source and form.planner([])(studio.workspace()).studies


def test_instances_that_fail_are_listed(user, tmp_path):
    # So small that the first population solves them, and no model is ever built.
    write_instances(tmp_path / "tiny", count=2, size=2, k=0)
    user.visit("experiments")
    test = open_instances(user, tmp_path / "tiny").bias_test
    set_up(user, test)
    user.click("Start")
    user.settle()
    assert test.view.tabs.tabText(1) == "Failures (2)"
    assert all("no model" in row[-1] for row in test.view.failures.rows)


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [("kappas", "strong", "Each κ"), ("kappas", "0", "above 0"), ("sizes", "big", "whole numbers")],
)
def test_a_bad_plan_is_refused_and_the_form_stays(user, field, text, cause):
    form = user.visit("experiments").bias_test.form
    user.type(getattr(form, field), text)
    user.click("Start")
    user.settle()
    assert cause in user.take_warning() and form.isVisible()


def test_a_race_shows_who_wins_and_its_runs_compare(user, page, answers, tmp_path):
    user.click_tab(page.tabs, "Race")
    user.click(page.race.algorithms["exact"])
    user.type(page.race.runs, 2)
    user.click("Start the race")
    user.settle()
    standings = page.race.summary.rows
    assert {row[0] for row in standings} == {"Hybrid", "hBOA", "Annealing", "Local search", "Exact"}
    assert standings[0][0] in page.race.verdict.text() and len(page.race.heats.rows) == 15
    user.click("Compare these runs")
    user.settle()
    assert [one.y[-1] for one in page.compare.plot.series] == [1] * 5
    for figure in ("Fixed target", "Fixed budget", "Box plots"):
        user.choose(page.compare.figure, figure)
        user.settle()
        assert len(page.compare.plot.series) >= 4
    answers.append(tmp_path / "boxes.csv")
    user.pick(page.compare.plot.export_button, "CSV")
    header, *boxes = read_csv(tmp_path / "boxes.csv")
    assert "median" in header and len(boxes) == 5


def test_a_race_without_instances_says_what_it_needs(user):
    page = user.visit("experiments")
    user.click_tab(page.tabs, "Race")
    page.instances.table.clearSelection()
    user.click("Start the race")
    assert "instances" in user.take_warning()


def test_bisection_finds_a_population_for_each_instance(user, tmp_path):
    save_problem(generate("trap", size=40), tmp_path / "trap.json")
    user.visit("experiments")
    page = open_instances(user, tmp_path / "trap.json")
    user.click_tab(page.tabs, "Bisection")
    user.type(page.bisection.machines.cores, 1)
    user.click("Bisect")
    user.settle()
    header, row = page.bisection.table.cells()
    assert row[0] == "trap" and row[header.index("Population")] > 2
