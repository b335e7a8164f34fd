"""What a decision says of its precision, and that showing it fits nothing."""

import re

import numpy as np
import pytest

import ermodel as er
from ermodel.text.notes import Note
from ermodel.views.pages import opening
from tests.calls import call, panels, posterior
from tests.views.reading import report_of, section


def errors(decision):
    (note,) = (note for note in decision.notes if note.kind == "precision")
    return note.text, [float(figure) for figure in re.findall(r"\d+\.\d+", note.text)]


def test_a_note_lists_its_names_after_its_sentence():
    assert str(Note("2 units flagged.", "verdict", ["a: b", "c"])) == "2 units flagged: a: b, c."
    assert str(Note("0 units flagged.", "verdict")) == "0 units flagged."


def test_a_decision_from_the_data_alone_says_so_and_keeps_the_word_draw_for_the_lottery():
    decision = call().fund(6)
    text, (of_ranks, _) = errors(decision)
    assert "from the data alone" in text
    assert 0.95 * decision.table["er_mcse"].max() <= of_ranks < 0.05
    assert "draws" not in " ".join(decision.findings)
    assert decision.record.content["lines"][0]["draws"] == decision.draws > 0


@pytest.mark.parametrize("end", ["top", "bottom"])
def test_the_stated_error_of_a_simulated_chance_is_the_binomial_one(end):
    text, (_, of_chances) = errors(
        posterior([0, 0.01, 50], draws=4000).flag(**{end: 1 + (end == "top")})
    )
    assert "random simulation" in text
    assert of_chances == pytest.approx(100 * np.sqrt(0.25 / 4000), rel=0.4)


def test_showing_flags_fits_no_model(tmp_path, monkeypatch):
    table = er.simulate_league(40, shape="steepening").table
    flags = er.fit_league(table, best="high", method="empirical", quiet=True).flag(bottom=5)
    monkeypatch.setattr("ermodel.sampling.posterior.Posterior.__init__", None)
    monkeypatch.setattr("ermodel.views.pages.pictures.kinds_for", lambda _: [])
    assert "rests_on_size" in flags.table
    assert "If size were ignored" in section(report_of(flags, tmp_path), "decision")


def test_what_holds_for_every_panel_is_said_once():
    decision = panels(False).fund(budget={"A": 1e6, "B": 1e6}, cost="amount", interval=0.8)
    found = opening.findings(decision.standings(), ())
    for told in (decision.findings, found.remarks + found.details):
        assert [" ".join(told).count(own) for own in ("The lottery pays", "Rule:")] == [1, 1]
