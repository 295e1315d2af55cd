import numpy as np
import pytest

from solver.runtime.errors import InputError
from solver.tables.columns import Column, Kind
from solver.tables.reading import parse_table


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["", "NA"], Kind.EMPTY),
        (["x", "", "X"], Kind.YES_NO),
        (["1.5", "7", "timeout"], Kind.NUMBER),
        (["0:01:30", "2 min", ""], Kind.DURATION),
        (["a; b", "b", "c"], Kind.LIST),
        (["5m", "3d", "2nd"], Kind.NAMES),
        (["oak", "ash", "oak"], Kind.TEXT),
    ],
)
def test_a_column_shows_its_type(cells, kind):
    assert Column.of("", cells).kind == kind


@pytest.mark.parametrize(
    ("heading", "label", "unit"),
    [
        ("B (ms)", "B", "milliseconds"),
        ("tabu [in Seconds]", "tabu", "seconds"),
        ("time (µs): A", "time: A", "microseconds"),
        ("time_min", "time", "minutes"),
        ("runtime in hours", "runtime", "hours"),
        ("cpu/s", "cpu", "seconds"),
        ("cost_min", "cost_min", ""),
        ("ILS (MS)", "ILS (MS)", ""),
        ("GA (v2)", "GA (v2)", ""),
    ],
)
def test_a_heading_states_its_unit(heading, label, unit):
    column = Column.of(heading, ["1"])
    assert (column.label, column.unit) == (label, unit)


@pytest.mark.parametrize(
    ("heading", "cells", "seconds"),
    [
        ("t", ["1:02:03", "2:03", "26:00:00"], [3723, 123, 93600]),
        ("t", ["1 day, 0:00:01", "0 days 00:01:30.5", "2-00:00:00"], [86401, 90.5, 172800]),
        ("t", ["1m30.5s", "250 ms", "1h 5min", "PT2M", "crash"], [90.5, 0.25, 3900, 120, np.nan]),
        ("t", ["2,5 s", "1,250 s"], [2.5, 1.25]),
        ("t (h:mm)", ["1:30"], [5400]),
        ("t (min)", ["1:30", "2"], [90, 120]),
    ],
)
def test_durations_are_read_in_seconds(heading, cells, seconds):
    text = "\n".join(f"p{at};{cell}" for at, cell in enumerate([heading, *cells]))
    column = parse_table(text).column(1)
    assert column.unit == "seconds"
    np.testing.assert_allclose(column.values, seconds)


@pytest.mark.parametrize(
    ("cells", "question"), [("1:30\nq,2:00", "line 2.*hours or minutes"), ("5 ms\nq,7", "no unit")]
)
def test_a_duration_without_a_unit_is_asked_about(cells, question):
    with pytest.raises(InputError, match=question):
        parse_table(f"name,t\np,{cells}").numbers(1)


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("a,b\n1,2\n3,4", ["a", "b"]),
        ("x,y,f\n1,0,1\n0,1,0", ["x", "y", "f"]),
        ("name,low,2024\nk,0,1", ["name", "low", "2024"]),
        ("low,0,1\nk,0,5", ["", "", ""]),
        ("1,2,failed\n3,4,5", ["", "", ""]),
        ("a,yes\nb,no", ["", ""]),
    ],
)
def test_a_table_gets_its_header_or_a_blank_one(text, header):
    table = parse_table(text).headed(["name", "low"])
    assert table.rows[0] == header
    assert len(table.rows) == text.count("\n") + 1 + (not any(header))


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("case,A,B,C\n,s,(ms),", ["case", "A (s)", "B (ms)", "C"]),
        (",time,,n\ncase,A,B,all", ["case", "time: A", "time: B", "n: all"]),
        ("solver,A,A,B\ndim,2,5,2\ncase,,,", ["case", "A: 2", "A: 5", "B: 2"]),
        ("case,A,B,C\n,-,-,", ["case", "A", "B", "C"]),
        ("case,A,A,B", ["case", "A", "A", "B"]),
    ],
)
def test_a_header_of_several_rows_becomes_one(top, header):
    table = parse_table(f"{top}\np,1,2,3\nq,4,5,6")
    assert table.rows == [header, ["p", "1", "2", "3"], ["q", "4", "5", "6"]]
