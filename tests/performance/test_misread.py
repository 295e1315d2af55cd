"""Tables and logs that once gave a wrong winner without a word."""

import datetime

import numpy as np
import openpyxl
import pytest

from fca.advisor.performance.importing import import_results
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.measures import runs_of
from fca.advisor.performance.preview import sort_files
from solver.runtime.errors import InputError
from solver.tables.choices import Ambiguous
from tests.performance.writers import write


def in_the_shell(path, hints):
    imported = import_results(path, hints=hints)
    for failure in imported.failures:
        raise failure
    return imported.table()


def in_the_window(path, hints):
    """Its form states every role and the sense, as they were guessed."""
    (preview,) = sort_files([path], {}).previews
    roles, sense = dict(enumerate(preview.layout.roles)), preview.layout.sense
    assert not preview.layout.unsure
    return preview.read(TableHints(roles, hints.sense or sense, hints.cutoff)).tables[0]


@pytest.fixture(params=[in_the_shell, in_the_window])
def read(request, tmp_path):
    def losses(text, **hints):
        path = tmp_path / "runs.csv" if isinstance(text, str) else text
        if isinstance(text, str):
            path.write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
        table = request.param(path, TableHints(**hints))
        return dict(zip(table.algorithms, runs_of(table).losses.round(9).tolist(), strict=True))

    return losses


@pytest.mark.parametrize(
    "text",
    [
        "instance,x (min),y [ms]|p,1.5,500|q,0.5,4000",
        "instance,time_x_s,time_y_ms|p,90,500|q,30,4000",
        "instance,x (S),y (MS)|p,90,500|q,30,4000",
        "instance,x,y|,s,ms|p,90,500|q,30,4000",
        "instance,x,y|p,0:01:30,500 ms|q,30s,4 s",
        "instance,x (s),y|p,90,0:00:00.5|q,30,0:00:04",
        "instance,solver,time,unit|p,x,1.5,min|q,x,30,s|p,y,500,ms|q,y,4,s",
        "instance,solver,took|p,x,1m30s|q,x,30 s|p,y,500ms|q,y,PT4S",
        "instance,x (s),y (s),Average|p,90,0.5,45.25|q,30,4,17",
        "instance,time x,time y,Total time,Min|p,90,0.5,90.5,0.5|q,30,4,34,4",
        "instance,x (s),y (s)|p,90,0.5|q,30,4|Mean,60,2.25",
    ],
)
def test_units_clocks_and_summaries_leave_the_same_seconds(read, text):
    assert read(text) == {"x": [90, 30], "y": [0.5, 4]}


def test_a_row_may_name_its_unit(read):
    text = "solver,p,q,r|x (min),1.5,0.5,1|y (ms),500,4000,100"
    hints = {"sense": "runtime"}
    assert read(text, **hints) == {"x (min)": [90, 30, 60], "y (ms)": [0.5, 4, 0.1]}


def test_a_column_that_only_lacks_the_unit_is_asked_about(tmp_path):
    (path := tmp_path / "t.csv").write_text("instance,Ant (s),Bee (s),Cat\np,1.5,9.5,4.5\n")
    with pytest.raises(Ambiguous, match='"Cat" a result'):
        in_the_shell(path, TableHints())


def test_a_workbook_s_clock_times_are_seconds(read, tmp_path):
    book = openpyxl.Workbook()
    rows = (
        ("p", datetime.time(0, 1, 30), datetime.timedelta(hours=25)),
        ("q", *[datetime.time(1)] * 2),
    )
    for row in (("instance", "x", "y"), *rows):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx", cutoff=1e6) == {"x": [90, 3600], "y": [90_000, 3600]}


def test_a_limit_and_a_bound_keep_their_own_units(read):
    text = "instance,solver,time (s),limit (min)|p,x,90,2|p,y,125,2"
    assert read(text) == {"x": [90], "y": [1200]}
    assert read("instance,x (ms),y (ms)|p,90,>2s|q,8,7") == {"x": [90, 8], "y": [20_000, 7]}


@pytest.mark.parametrize("headings", ["x (ms),y", "x (s),y (evaluations)", "x (km),y (m)"])
def test_units_that_do_not_compare_are_named(tmp_path, headings):
    (path := tmp_path / "costs.csv").write_text(f"instance,{headings}\np,1.5,2.5\nq,2.5,1.5\n")
    with pytest.raises(InputError, match=r'"x \(\w+\)" is in \w+ and "y'):
        in_the_shell(path, TableHints())


def test_an_algorithm_may_be_called_mean(read):
    text = "instance,Knn (s),Mean (s),Tree (s)|p,1.5,3.5,2.5|q,2.5,2.25,4.5"
    assert [*read(text)] == ["Knn", "Mean", "Tree"]


@pytest.mark.parametrize(
    ("heading", "fine", "broken"),
    [
        ("error", "", "licence expired"),
        ("Error message", "None", "Bus error"),
        ("exception", "-", "ValueError: no such move"),
        ("error", "0", "1"),
        ("error", "", "139"),
        ("has_error", "False", "True"),
        ("crashed", "", "x"),
        ("solved", "x", ""),
        ("valid", "1", "0"),
        ("exit code", "0", "-11"),
        ("objective", "1", "crashed"),
        ("message", "", "Error reading the file"),
        ("notes", "", "ran out of memory"),
        ("output", "", "Segmentation fault (core dumped)"),
    ],
)
def test_a_run_with_an_error_has_failed(read, heading, fine, broken):
    rows = f"p,x,7,{fine}|p,y,0.1,{broken}|q,x,21.5,{fine}|q,y,2,{fine}"
    assert read(f"instance,solver,runtime,{heading}|{rows}") == {"x": [7, 21.5], "y": [215, 2]}


def test_errors_in_a_wide_table_need_an_owner(read):
    text = "instance,x_time,x_error,y_time,y_error|p,7,,0.1,Killed|q,21.5,,2,"
    assert read(text) == {"x": [7, 21.5], "y": [215, 2]}
    with pytest.raises(InputError, match=r"line 2.*which algorithm failed"):
        read("instance,x_time,y_time,error|p,7,0.1,Killed|q,21.5,2,")


@pytest.mark.parametrize("remarks", [("0.25", "0.5"), ("--timeout=9", "logs/crash/y.txt")])
def test_other_columns_make_no_failures(read, remarks):
    heading = "error" if remarks[0] == "0.25" else "command"
    text = "instance,solver,runtime,{}|p,x,7,{}|p,y,0.1,{}".format(heading, *remarks)
    assert read(text) == {"x": [7], "y": [0.1]}


def timed(times):
    rows = (f"p{at // 2},{'xy'[at % 2]},{time:g}" for at, time in enumerate(times))
    return "|".join(["instance,solver,runtime", *rows])


@pytest.mark.parametrize("step", [0.1, 1, 60, 1000])
@pytest.mark.parametrize(
    "counts", [(2, 3, 5), (4, 4), (3, 1, 2, 2, 4), (1, 9, 12), (2,) * 9 + (4,)]
)
def test_coarse_runtimes_are_no_timeouts(read, counts, step):
    times = (np.repeat(np.arange(len(counts)) + 1, counts) * step).round(9)
    assert sorted(np.ravel([*read(timed(times)).values()])) == times.tolist()


def test_a_pile_of_coarse_runtimes_is_a_limit_or_a_question(read):
    assert max(read(timed([1, 2, 3, 7] + [20] * 6))["x"]) == 200
    with pytest.raises(Ambiguous, match="is that the time limit"):
        read(timed([1, 2] + [5] * 10))
    assert max(read(timed([1, 2] + [5] * 10), cutoff=6)["x"]) == 5


INDEX = "suite = 'bbob', funcId = 1, DIM = 2, algId = 'a'\n%\nd.dat, 1:70|{}, 2:30|1.0e-09\n"
FIRST, SECOND = "% f\n1 0 9 9 9\n50 0 3 3 3\n", "% f\n1 0 8 8 8\n30 0 1e-9 1e-9 1e-9\n"
HOLE = "\0" * 4096


@pytest.mark.parametrize(
    "damaged",
    [
        {"d.dat": FIRST + SECOND + HOLE},
        {"d.dat": FIRST + SECOND.rstrip() + HOLE},
        {"d.dat": FIRST + HOLE + SECOND},
        {"d.dat": FIRST + "60 0 2." + HOLE + SECOND},
        {"d.tdat": FIRST + "70 0 3 3 3\n" + SECOND + HOLE},
        {"i.info": INDEX.format("3.0e+00") + HOLE},
    ],
    ids=range(6),
)
def test_nul_bytes_of_a_crash_lose_no_run(tmp_path, damaged):
    files = {"i.info": INDEX.format("3.0e+00"), "d.dat": FIRST + SECOND} | damaged
    (cell,) = import_results(write(tmp_path, files)).table([1e-8]).cells()
    assert cell[-3:] == (100, 1, 2)


def test_a_run_whose_hit_was_lost_is_no_failure(tmp_path):
    files = {"i.info": INDEX.format("1.0e-09"), "d.dat": FIRST + HOLE + SECOND}
    imported = import_results(write(tmp_path, files))
    assert [cell[-3:] for cell in imported.table([1e-8]).cells()] == [(30, 1, 1)]
    assert any(note.skipped and "index has a better" in note.cause for note in imported.notes)
