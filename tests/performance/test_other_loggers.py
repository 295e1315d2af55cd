"""Logs as `ioh` really writes them, and as a killed logger leaves them."""

import math
import shutil

import ioh
import pytest

from fca.advisor.performance.importing import import_results
from tests.performance.test_importing import edited
from tests.performance.writers import (
    DAT,
    ERTS,
    INFO,
    TDAT,
    aslib_files,
    coco_files,
    erts,
    old_ioh_files,
    write,
)

trigger, logged = ioh.logger.trigger, ioh.logger.property


def log_with_ioh(folder, triggers, properties=(), name="walk", problem=None, **options):
    """Two runs of 12 calls, in which the fourth is the optimum and the first overflows."""
    problem = problem or ioh.get_problem(1, 1, 2)
    logger = ioh.logger.Analyzer(triggers, list(properties), str(folder), "walk", name, **options)
    logger.add_experiment_attribute("folder", 'C:\\runs\\"new"')
    logger.add_run_attribute("step", math.inf)
    problem.attach_logger(logger)
    for _ in range(2):
        for call in range(1, 13):
            problem({1: [1e200, 0], 4: ioh.get_problem(1, 1, 2).optimum.x}.get(call, [5, call / 3]))
        problem.reset()
    logger.close()
    imported = import_results(folder)
    assert not imported.failures and not any(note.skipped for note in imported.notes)
    return imported.table()


@pytest.mark.parametrize(
    ("triggers", "properties", "ert"),
    [
        ([trigger.ON_IMPROVEMENT], [], 4),
        ([trigger.ALWAYS], [logged.TRANSFORMEDY], 4),
        ([trigger.Each(3)], [logged.RAWYBEST], 6),
        ([trigger.At({2, 12})], [logged.RAWYBEST], 12),
    ],
)
def test_every_way_of_logging_finds_the_hit(tmp_path, triggers, properties, ert):
    table = log_with_ioh(tmp_path, triggers, properties, store_positions=True)
    assert (table.cases, erts(table, "walk")[1e-8], table.entries["runs"].max()) == (
        ((1, 2),),
        ert,
        2,
    )


@pytest.mark.parametrize("name", ["runs\\new", 'the "best", so far', "D:\\work\\u", "μ+λ"])
def test_names_come_back_as_they_were_typed(tmp_path, name):
    table = log_with_ioh(tmp_path, [trigger.ON_IMPROVEMENT], name=name, algorithm_info=name)
    assert erts(table, name)[1e-8] == 4


def test_runs_outlast_an_index_that_was_never_written(tmp_path):
    log_with_ioh(tmp_path, [trigger.ON_IMPROVEMENT], name="mine")
    log_with_ioh(tmp_path / "b", [trigger.ALWAYS], problem=ioh.get_problem(2, 1, 2))
    shutil.move(tmp_path / "b/walk/data_f2_Ellipsoid", tmp_path / "walk")
    table = import_results(tmp_path / "walk").table()
    assert (table.algorithms, table.functions, table.entries["runs"].min()) == (
        ("mine",),
        (1, 2),
        2,
    )


def test_a_maximised_function_of_ones_own(tmp_path):
    kinds = ioh.ProblemClass.REAL, 2, 1, ioh.OptimizationType.MAX
    problem = ioh.wrap_problem(lambda x: -math.inf if x[0] > 9 else x[1], "my ramp", *kinds)
    table = log_with_ioh(tmp_path, [trigger.ALWAYS], problem=problem)
    assert table.functions == ("my ramp (relative to best run)",)
    assert erts(table, "walk")[1e-8] == 12


def test_a_function_may_be_known_by_a_word(tmp_path):
    files = edited(old_ioh_files(), INFO, "suite = 'PBO', funcId = 1", "funcId = ridge")
    table = import_results(write(tmp_path, files)).table()
    assert (table.functions, erts(table)) == (("ridge (relative to best run)",), ERTS)


@pytest.mark.parametrize("end", ["", ", ", ", 4", ", 4:", ", 4:17", "\ndata_f1/ex"])
@pytest.mark.parametrize("new", [False, True])
def test_a_killed_logger_costs_no_complete_run(tmp_path, end, new):
    first, second = coco_files(new=new), coco_files(new=new, function=2)
    second = {name.replace("f1", "f2"): text.replace("f1", "f2") for name, text in second.items()}
    index = first[INFO] + end + second.pop("exp_f2.info") + end.replace("f1", "f2")
    table = import_results(write(tmp_path, first | second | {INFO: index})).table()
    assert [erts(table.select(functions=[function])) for function in (1, 2)] == [ERTS, ERTS]


def test_a_header_written_onto_half_a_row_starts_its_run(tmp_path):
    files = coco_files()
    for name in (DAT, TDAT):
        files[name] = files[name].replace("\n%", "\n7000 3.1e%")
    assert erts(import_results(write(tmp_path, files)).table()) == ERTS


def test_steps_that_describe_algorithms_are_passed_over(tmp_path):
    steps = "- cheap\n- code\nalgorithm_feature_steps:\n  code:\n    provides:\n    - lines\n"
    files = edited(aslib_files(), "description.txt", "- cheap\n", steps)
    (scenario,) = import_results(write(tmp_path, files)).tables_of_runs
    assert [*scenario.feature_costs.values()] == [0.5] * 6
