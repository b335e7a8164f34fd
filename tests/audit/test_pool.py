"""pool.txt, and the recipe in docs/lottery.md that reads it."""

import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest

import ermodel as er
from tests.calls import posterior, skip_reports

pytestmark = pytest.mark.skipif(not shutil.which("sha256sum"), reason="sha256sum is not installed")

SEED = "4 8 15 16 23 42"
LABELS = [
    *("007", "two  words", "Zürich", "研究", "100%s", "a\\nb", "-n", "it's $HOME *", 'a "b"'),
    *("two\nlines", "=1+1", "'=1+1", "''=1+1", "a;=1", "a;'=1", "-1", "'-1"),
]
TESTS = Path(__file__).parents[1]
HARMLESS = {
    "as written": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: f"\ufeff{text}",
    "no last newline": lambda text: text[:-1],
    "reordered, with blank lines": lambda text: "\n\n".join(text.split("\n")[::-1]),
}
HARMFUL = {
    "another accent": lambda text: unicodedata.normalize("NFD", text),
    "a name less": lambda text: text.replace("007\n", ""),
    "a name twice": lambda text: f"{text}007\n",
    "a stray space": lambda text: text.replace("007", "007 "),
}


@pytest.fixture(scope="module")
def drawn():
    return posterior([0] * len(LABELS), labels=LABELS).fund(4).draw(SEED)


@pytest.fixture
def out(drawn, tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    drawn.write(tmp_path / "out")
    return tmp_path / "out"


def recipe(folder, change=str, seed=SEED):
    """The names that it prints, or None if it stops with a message."""
    pool = folder / "pool.txt"
    pool.write_bytes(change(pool.read_bytes().decode()).encode())
    manual = (TESTS.parent / "docs" / "lottery.md").read_text(encoding="utf-8")
    script = next(b for b in re.findall(r"```sh\n(.*?)```", manual, re.S) if "pool.txt" in b)
    done = subprocess.run(["sh", "-c", script.replace(SEED, seed)], cwd=folder, capture_output=True)
    if done.returncode:
        assert (done.stdout, b"not the" in done.stderr) == (b"", True)
        return None
    return [line[65:].replace("\x1f", "\n") for line in done.stdout.decode().split("\n")[:-1]]


@pytest.mark.parametrize("change", HARMLESS)
def test_the_recipe_gives_the_order_of_the_draw(drawn, out, change):
    assert recipe(out, HARMLESS[change]) == [*drawn.winners, *drawn.reserve]
    assert er.verify(out).problems == ()


@pytest.mark.parametrize("change", HARMFUL)
def test_the_recipe_and_verify_refuse_another_pool(out, change):
    (out / "draw.json").rename(out / "aside.json")
    assert recipe(out, HARMFUL[change]) is None
    assert any("pool.txt" in problem for problem in er.verify(out).problems)


def test_the_recipe_refuses_another_seed_than_the_draws(out):
    assert recipe(out, seed="4 8 15") is None


def test_the_recipe_redoes_a_draw_of_version_1(tmp_path):
    out = shutil.copytree(TESTS / "storage" / "format1" / "records", tmp_path / "out")
    drawn = er.Record((out / "draw.json").read_bytes()).content
    tickets = sorted((unit["ticket"], unit["name"]) for unit in drawn["units"] if unit["ticket"])
    names = [name for _, name in tickets]
    (out / "pool.txt").write_text("\n".join(sorted(names)), encoding="utf-8")
    assert recipe(out, seed=drawn["public_seed"]) == names


def test_no_two_labels_read_alike_in_the_table(out):
    lines = (out / "table.csv").read_text(encoding="utf-8").split("\n")
    assert len({line.split(",")[0] for line in lines if "=1" in line}) == 5
