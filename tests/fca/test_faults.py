"""Set HBOA_STUDIO_KILLS=50 for the long version of the kill test."""

import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from fca.context.formats import write_context
from fca.diagram.document import Document
from fca.diagram.export import save_figure
from fca.diagram.figure import figure_of
from fca.exploration.session import Exploration
from solver.runtime.errors import InputError
from tests.fca.oracles import expert_of, random_context
from tests.store.samples import ROOT, posix_only

KILLS = int(os.environ.get("HBOA_STUDIO_KILLS", "2"))
HIDDEN = random_context(60, 30, 0.4, seed=1)
# It prints the number of answers that it has been told are saved.
ANSWERING = """
import sys
from tests.fca.test_faults import HIDDEN, Exploration, expert_of
session, expert = Exploration.load(sys.argv[1]), expert_of(HIDDEN)
session.run(lambda question: print(len(session.answers), flush=True) or expert(question))
"""


def test_a_killed_exploration_loses_no_answer(tmp_path):
    path, chance = tmp_path / "killed.exploration", random.Random(0)
    start, expert = HIDDEN.sub(objects=[]), expert_of(HIDDEN)
    Exploration(start, path=path)
    for _ in range(KILLS):
        command = [sys.executable, "-c", ANSWERING, path]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
            saved = int((first + process.stdout.read()).split()[-1])
        assert len(Exploration.load(path).answers) in (saved, saved + 1)
    resumed, undisturbed = Exploration.load(path), Exploration(start)
    for _ in resumed.answers:
        reply = expert(undisturbed.question)
        undisturbed.accept() if reply is True else undisturbed.reject(reply.name, reply.has)
    assert not resumed.finished
    assert (resumed.context, resumed.question) == (undisturbed.context, undisturbed.question)


def test_two_windows_never_overwrite_each_others_answers(tmp_path):
    path = tmp_path / "shared.exploration"
    first, second = Exploration(HIDDEN, path=path), Exploration.load(path)
    first.accept()
    with pytest.raises(InputError, match="changed elsewhere"):
        second.skip()
    assert not second.answers
    first.accept()
    assert Exploration.load(path).answers == first.answers


@contextmanager
def full_disk(_folder):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


NOBODY = 65534


@contextmanager
def read_only(folder):
    folder.chmod(0o555)
    user = os.geteuid()
    try:
        # Root may write anywhere.
        os.seteuid(user or NOBODY)
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


@posix_only
@pytest.mark.parametrize("fault", [full_disk, read_only])
def test_a_failed_save_says_so_and_harms_no_file(tmp_path, fault):
    context = HIDDEN.sub(range(5), range(5))
    session = Exploration(context, path=tmp_path / "a.exploration")
    figure = figure_of(Document(context).draw())
    saves = [
        session.skip,
        lambda: write_context(context, tmp_path / "a.cxt"),
        lambda: Document(context).save(tmp_path / "a.lattice"),
        lambda: save_figure(figure, tmp_path / "a.svg"),
    ]
    for save in saves:
        save()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with fault(tmp_path):
        for save in saves:
            with pytest.raises(InputError, match=r"a\.\w+: cannot be saved"):
                save()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert len(session.answers) == 1
    session.undo()
    assert not Exploration.load(session.path).answers
