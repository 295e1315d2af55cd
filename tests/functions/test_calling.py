import math
import subprocess
import sys
import textwrap
import time
import venv

import numpy as np
import psutil
import pytest

from solver.calling.callers import FileFunction, caller_for
from solver.calling.identity import callable_identity
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled

MOODY = """
import os, time
def f(x):
    print("chatter")
    os.write(1, b"raw chatter")
    if x[0] == 1: raise KeyError("boom")
    if x[0] == 2: os.abort()
    if x[0] == 3: time.sleep(600)
    if x[0] == 4: return float("nan")
    if x[0] == 5: raise SystemExit(3)
    if x[0] == 6: return None
    return x.sum()
"""


def written(folder, code, /, name="f.py", **options):
    (folder / name).write_text(textwrap.dedent(code))
    return FileFunction.named(f"{folder / name}:f", **options)


def test_each_mishap_is_one_failed_call_with_its_place(tmp_path, capfd):
    moods = [0, 1, 2, 4, 5, 6, 7]
    with caller_for(written(tmp_path, MOODY), workers=2) as caller:
        outcomes = caller.outcomes([np.array([mood, 0.5]) for mood in moods])
        got = {moods[index]: outcome for index, outcome in outcomes}
    with caller_for(written(tmp_path, MOODY, call_timeout=1)) as caller:
        got[3] = caller.call(np.array([3, 0.5]))
    assert [got[0].value, got[7].value] == [0.5, 7.5]
    assert all(math.isnan(got[mood].value) for mood in range(1, 7))
    causes = ["KeyError", "crashed", "after 1 s", "NaN", "SystemExit", "not None"]
    for mood, cause in enumerate(causes, 1):
        assert cause in got[mood].cause
        assert "child.py" not in got[mood].failure
    for mood in (1, 2, 3):
        assert f'f.py", line {5 + mood}' in got[mood].failure
    printed = capfd.readouterr()
    assert printed.out == "" and "chatter" in printed.err


def test_a_stop_abandons_the_call_and_the_caller_goes_on(tmp_path):
    with caller_for(written(tmp_path, MOODY)) as caller:
        polls = iter([False, False, True])
        with pytest.raises(Cancelled):
            caller.call(np.array([3]), lambda: next(polls))
        assert caller.call(np.array([9])).value == 9
        for _ in range(20):
            assert not caller.keeps_failing
            caller.call(np.array([1]))
        assert caller.keeps_failing


def test_the_users_modules_win(tmp_path):
    for name in ("solver", "fca", "gui"):
        (tmp_path / f"{name}.py").write_text("mine = 1")
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources" / "data.py").write_text("mine = 1")
    code = """
    import solver, fca, gui, random
    from resources import data
    def f(x): return solver.mine + fca.mine + gui.mine + data.mine + random.randint(1, 1)
    """
    with caller_for(written(tmp_path, code, "main.py")) as caller:
        assert caller.call(np.zeros(1)).value == 5


def test_an_interpreter_without_our_packages(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "env", symlinks=sys.platform != "win32")
    code = "import sys\ndef f(x): return sum(x) + sys.prefix.endswith('env') * isinstance(x, list)"
    with caller_for(written(tmp_path, code, interpreter=str(tmp_path / "env"))) as caller:
        assert caller.call(np.array([1, 2])).value == 4


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def g(x): return 1", "has no function 'f'; it defines g"),
        ("\nimport not_there", "line 2: ModuleNotFoundError.*interpreter"),
        ("def f(x:", "line 1: SyntaxError"),
        ("import os; os._exit(7)", "exit status 7"),
    ],
)
def test_a_file_that_does_not_load(tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        caller_for(written(tmp_path, code))


def test_identity_follows_code_and_data(tmp_path):
    code = """
    import helper, pathlib
    here = pathlib.Path(__file__).parent
    weight = float((here / "data.txt").read_text())
    (here / "log.txt").open("a").write("loaded")
    def f(x): return weight
    """

    def identity(helper, data):
        (tmp_path / "helper.py").write_text(helper)
        (tmp_path / "data.txt").write_text(data)
        with caller_for(written(tmp_path, code)) as caller:
            return caller.identity

    first = identity("a = 1", "1")
    assert identity("a = 1", "1") == first
    assert len({first, identity("a = 2", "1"), identity("a = 1", "2")}) == 3

    def weighted(weights):
        return lambda x: weights @ x

    functions = [weighted(np.ones(2)), weighted(np.ones(2)), weighted(np.zeros(2)), np.sum, sum]
    assert len(set(map(callable_identity, functions))) == 4


def test_children_die_with_a_killed_parent(tmp_path):
    code = "def f(x):\n    print('spinning')\n    return 9**9**9"
    script = (
        "import sys, numpy; from solver.calling.callers import *;"
        "caller_for(FileFunction.named(sys.argv[1])).call(numpy.zeros(1))"
    )
    command = [sys.executable, "-c", script, written(tmp_path, code).reference]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as parent:
        assert b"spinning" in parent.stderr.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    def lives(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    give_up = time.monotonic() + 20
    while any(map(lives, children)) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert children and not any(map(lives, children))


@pytest.mark.parametrize("workers", [1, 3])
def test_a_callable_has_the_same_interface(workers):
    with caller_for(lambda x: 1 / int(x[0]), workers) as caller:
        got = dict(caller.outcomes(np.arange(5)[:, None]))
    assert got[4].value == 0.25 and "ZeroDivisionError" in got[0].cause
