import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def commands(page):
    lines = (shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).splitlines())
    return [words[1:] for words in lines if words[:1] == ["hboa-studio"]]


@pytest.mark.parametrize(
    "name",
    ["solving.md", "functions.md", "experience.md", "instances.md", "contexts.md", "lattices.md"],
)
def test_the_commands_that_need_no_file_of_the_reader_run(name, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "contexts", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / name).read_text("utf-8")
    for file, content in re.findall(r"Save this as `(.*?)`:\n\n```\w+\n(.*?)```", text, re.S):
        Path(file).write_text(content, "utf-8")
    for words in commands(ROOT / "docs" / name):
        assert cli(*words, input="quit\n").output


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_every_command_and_option_shown_exists(page):
    for words in commands(page):
        command = main
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        assert command.make_context("hboa-studio", words).args == []
