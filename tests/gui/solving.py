"""What the tests of the solving pages share."""

import csv
from dataclasses import replace

from solver.problems.generators import generate
from solver.problems.readers import save_problem


def write_instances(folder, kind="nk", count=3, seed=0, known=True, **parameters):
    """Small enough to solve at once, and large enough to need a model."""
    folder.mkdir(exist_ok=True)
    problems = [
        generate(kind, own, prove=known, **parameters or {"size": 40, "k": 4})
        for own in range(seed, seed + count)
    ]
    for problem in problems:
        save_problem(
            problem if known else replace(problem, optimum=None), folder / f"{problem.name}.json"
        )
    return problems


def open_instances(user, *paths):
    user.drop(*paths)
    user.settle()
    return user.window.pages[user.window.current]


def solve(user, page, seed=1, seconds=None):
    if not page.run.setup.details.isVisible():
        user.click(page.run.setup.more)
    user.type(page.run.setup.details.seed, seed)
    if seconds:
        user.type(page.run.setup.details.time_limit, seconds)
    user.click(page.run.solve_button)
    finish(user, page)
    return page.run.queue.runs


def finish(user, page):
    # A file may have to be read again, or a start found, before the runs are queued.
    user.wait(lambda: not (page.library.reader.busy or page.run.setup.start.worker.busy))
    user.wait(lambda: not page.run.queue.busy)
    user.settle()


def show_tab(user, page, title):
    user.click_tab(page.run.tabs, title)
    user.settle()


def save_solution(user, page):
    show_tab(user, page, "Solution")
    user.pick("Save solution", "One line")
    show_tab(user, page, "Runs")


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))
