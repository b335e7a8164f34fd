"""What stays on the screen of a long table."""

import re
import sys

import numpy as np
import pandas as pd
import pytest

from ermodel.cli import run
from ermodel.text.cells import rows_to_show
from tests.calls import call, members, panels, posterior


@pytest.fixture(scope="module")
def long():
    return posterior(np.arange(120.0), labels=[f"u{n:03}" for n in range(120)], draws=400)


@pytest.fixture
def decide(long, tmp_path, capsys):
    long.save(tmp_path / "fit.nc")

    def printed(line):
        assert run(["decide", str(tmp_path / "fit.nc"), "--quiet", *line.split()]) == 0
        return capsys.readouterr().out

    return printed


def labels(text):
    return set(re.findall(r"^u\d+", text, re.MULTILINE))


def test_a_screen_shows_the_line_and_a_pipe_every_row(long, decide, monkeypatch):
    assert len(labels(decide("--fund 40"))) == 120
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = decide("--fund 40")
    assert len(labels(text)) == 30
    assert labels(text) > members(long.fund(40), "lottery") | {"u000", "u119"}
    gaps = re.findall(r"\.\.\. (\d+) more \(\1 (funded|rejected)\)", text)
    assert sum(int(count) for count, _ in gaps) == 90
    assert "--rows all" in text
    assert len(labels(decide("--fund 40 --rows all"))) == 120
    assert len(labels(decide("--fund 40 --rows 10"))) == 10


def test_scattered_flags_are_shown_and_of_too_many_the_clearest():
    table = pd.DataFrame({"flagged": np.isin(range(300), [150, 200, 260])})
    assert {0, 150, 200, 260, 299} <= set(rows_to_show(table, 6))
    table["flagged"] = (table.index > 150) & (table.index % 2 == 1)
    assert rows_to_show(table, 4) == [0, 295, 297, 299]


def test_pooled_panels_do_not_hide_the_line():
    table = pd.DataFrame({"panel": ["A", "B"] * 100, "group": ["funded", "rejected"] * 100})
    assert {99, 100} <= set(rows_to_show(table.assign(group=sorted(table["group"])), 6))


@pytest.mark.parametrize(("more", "stream"), [("--check design", 0), ("--csv", 1)])
def test_warnings_come_after_all_else(more, stream, tmp_path, capsys, monkeypatch):
    call().save(tmp_path / "fit.nc")
    monkeypatch.setattr(type(call()), "_doubts", lambda *_: ["A scale looks reversed."])
    assert run(["decide", str(tmp_path / "fit.nc"), "--fund", "5", *more.split()]) == 0
    text = capsys.readouterr()[stream]
    assert text.index("A scale") == len(text) - len("A scale looks reversed.\n")


def test_so_do_those_of_each_panel(monkeypatch):
    decision = panels(separate=True).fund("30%")
    monkeypatch.setattr(type(call()), "_doubts", lambda *_: ["Look."])
    assert decision.summary().endswith("\n\nPanel A: Look.\nPanel B: Look.")


def test_chances_are_percentages_in_the_terminal_and_in_a_notebook():
    ranking = posterior([9, 0, 0, -9], sd=0.1)
    decision = ranking.fund(2)
    chances = [re.findall(r"[<>\d.]+%", line) for line in str(decision).splitlines()[1:5]]
    assert chances == [[">99.9%", "100%"], *[["50.0%", "50.0%"]] * 2, ["<0.1%", "0%"]]
    pair = ranking.compare("a", "d")
    assert str(pair).count(">99.9%") == 2
    assert "&gt;99.9%</td>" in decision._repr_html_()
    assert "&gt;99.9%</td>" in pair._repr_html_()
