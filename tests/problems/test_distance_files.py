import pytest

from solver.problems.readers import read_distances
from solver.runtime.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "0 1.5 2\n1.5 0 3\n2 3 0\n",
        "Distances\n;a;cé b;c\na;0;1,5;2\ncé b;1,5;0;3\nc;2;3;0\n",
        '"","x1","x2","x3"\n"x1",0,1.5,2\n"x2",1.5,0,3\n"x3",2,3,0\n',
        ",0,1,2\n0,0,1.5,2\n1,1.5,0,3\n2,2,3,0\n",
        "1,2,3\n0,1.5,2\n1.5,0,3\n2,3,0\n",
    ],
)
def test_a_distance_matrix_may_have_names_or_numbers_around_it(write, content):
    expected = [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]]
    assert read_distances(write("d.csv", content), size=3).tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0 1\n2 0\n", "row 1, column 2.*both directions"),
        ("0 -1\n-1 0\n", "0 or more"),
        ("0 1\n1\n", "line 2: expected 2 numbers"),
        ("0 1 2\n1 0 1\n2 1 0\n", "3 rows, but the instance has 2"),
    ],
)
def test_a_bad_distance_matrix_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read_distances(write("d.csv", content), size=2)
