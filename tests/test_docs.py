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
GUIDES = [page for page in PAGES if page.parent.name == "guides"]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=name_of)
def test_the_python_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def commands(page):
    lines = (shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).splitlines())
    return [words[1:] for words in lines if words[:1] == ["hboa-studio"] and words[1:]]


@pytest.mark.parametrize("page", [*GUIDES, ROOT / "docs/reference/instances.md"], ids=name_of)
def test_the_commands_that_need_no_file_of_the_reader_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "contexts", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for file, content in re.findall(r"Save this as `(.*?)`:\n\n```\w+\n(.*?)```", text, re.S):
        Path(file).write_text(content, "utf-8")
    for file_writer in blocks(page, "python")[:1]:
        exec(file_writer, {})
    for words in commands(page):
        assert cli(*words, input="quit\n").output


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=name_of)
def test_every_command_and_option_shown_exists(page):
    for words in commands(page):
        command = main
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        assert command.make_context("hboa-studio", words).args == []
