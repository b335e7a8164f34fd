import os
from pathlib import Path

import pytest

from ermodel.api.records import draw, verify
from ermodel.api.saved import load
from ermodel.errors import InputError
from tests.calls import posterior, skip_reports

RANKING = {"fit.nc", "report.html", "summary.txt", "table.csv", "table.xlsx"}
DECISION = RANKING | {"decision.json", "decision.sha256", "pool.txt"}
DRAWN = DECISION | {"draw.json", "outcome.csv", "outcome.xlsx", "report-before-draw.html"}


@pytest.fixture
def ranking(monkeypatch):
    skip_reports(monkeypatch)
    return posterior([2, 1, 1, 1, 0], draws=200)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def interrupt(*_, **__):
    raise KeyboardInterrupt


def test_a_decision_may_replace_a_ranking_and_a_draw_joins_it(ranking, tmp_path):
    out = tmp_path / "calls" / "2031"
    ranking.write(out)
    assert set(contents(out)) == RANKING
    ranking.fund(2).write(out, anonymise=True)
    assert set(contents(out)) == DECISION
    assert (out / "report.html").read_text() == "anonymise=True"
    drawn = draw(out, "seed")
    assert set(contents(out)) == DRAWN
    assert drawn.record == ranking.fund(2).draw("seed").record
    assert (out / "draw.json").read_bytes() == drawn.record.data


def test_a_draw_made_in_python_writes_the_same_records(ranking, tmp_path):
    ranking.fund(2).draw("seed").write(tmp_path / "out")
    assert set(contents(tmp_path / "out")) == DRAWN
    assert verify(tmp_path / "out", public_seed="seed")


def test_nothing_overwrites_a_record_or_a_draw(ranking, tmp_path):
    out, decision = tmp_path / "out", ranking.fund(2)
    decision.draw("first").write(out)
    before = contents(tmp_path)
    attempts = [
        lambda: ranking.write(out),
        lambda: decision.write(out),
        lambda: ranking.save(out / "fit.nc"),
        lambda: ranking.save(out / "draw.json"),
        lambda: draw(out, "second"),
        lambda: decision.draw("second").write(out),
        lambda: ranking.fund(3).draw("first").write(out),
    ]
    for attempt in attempts:
        with pytest.raises(InputError):
            attempt()
        assert contents(tmp_path) == before


def test_a_record_that_appears_during_a_run_is_kept(ranking, tmp_path, monkeypatch):
    def meanwhile(*_, **__):
        out.mkdir()
        (out / "decision.json").write_text("theirs")

    out = tmp_path / "out"
    monkeypatch.setattr("ermodel.results.result.Result.report", meanwhile)
    with pytest.raises(InputError, match="never overwritten"):
        ranking.write(out)
    assert contents(tmp_path) == {"out": False, "out/decision.json": b"theirs"}


@pytest.mark.parametrize("name", ["votes.csv", "table.csv"])
def test_a_folder_with_the_users_own_files_is_refused(ranking, tmp_path, name):
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name, tmp_path / name / "inside"):
        with pytest.raises(InputError):
            ranking.write(out)
    assert contents(tmp_path) == {name: b"mine"}


def test_the_current_folder_is_not_replaced(ranking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="current folder"):
        ranking.write(".")


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("step", ["write_tables", "write_decision", "rename"])
def test_an_interrupted_run_leaves_things_as_they_were(
    ranking, tmp_path, monkeypatch, earlier, step
):
    if earlier:
        ranking.write(tmp_path / "out")
    before, rename = contents(tmp_path), Path.rename
    if step == "rename":  # the last step, when the earlier results have been moved aside
        monkeypatch.setattr(
            Path, "rename", lambda p, to: interrupt() if p.name == "ready" else rename(p, to)
        )
    else:
        monkeypatch.setattr(f"ermodel.results.folder.{step}", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ranking.fund(2).write(tmp_path / "out")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "step", ["results.decisions.draw.write_tables", "storage.folder.move", "replace"]
)
def test_an_interrupted_draw_leaves_no_trace(ranking, tmp_path, monkeypatch, step):
    ranking.fund(2).write(tmp_path / "out")
    before, replace = contents(tmp_path), Path.replace
    if step == "replace":  # the last moment before the draw shows
        monkeypatch.setattr(
            Path, "replace", lambda p, to: interrupt() if p.name == "draw.json" else replace(p, to)
        )
    else:
        monkeypatch.setattr(f"ermodel.{step}", interrupt)
    with pytest.raises(KeyboardInterrupt):
        draw(tmp_path / "out", "seed")
    assert contents(tmp_path) == before


def test_a_full_disk_gets_a_message(ranking, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("ermodel.results.folder.write_decision", full)
    with pytest.raises(InputError, match=r"Cannot write .*out: No space left"):
        ranking.fund(2).write(tmp_path / "out")
    assert contents(tmp_path) == {}


def test_the_real_report_shows_the_records_hash(tmp_path):
    decision = posterior([2, 1, 1, 1, 0], draws=200).fund(2)
    decision.write(tmp_path / "out")
    assert decision.record.sha256 in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_link_does_not_lead_a_save_onto_the_fit_of_a_decision(ranking, tmp_path):
    ranking.fund(2).write(out := tmp_path / "out")
    before = contents(out)
    (tmp_path / "latest.nc").symlink_to(out / "fit.nc")
    with pytest.raises(InputError, match="record rests on"):
        posterior([0, 1], draws=200).save(tmp_path / "latest.nc")
    assert contents(out) == before


@pytest.mark.parametrize("name", ["~$votes.xlsx", "a" * 300, "a\0b"])
def test_an_odd_path_gets_a_message(ranking, tmp_path, name):
    ranking.fund(2).write(tmp_path / "out")
    for attempt in (load, verify, lambda path: verify(tmp_path / "out", votes=path)):
        with pytest.raises(InputError):
            attempt(name)


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx", "summary.txt"])
def test_a_ranking_whose_table_was_edited_is_not_replaced(ranking, tmp_path, name):
    ranking.write(out := tmp_path / "out")
    (out / name).write_text("the chair's notes")
    os.utime(out / name, (later := (out / "fit.nc").stat().st_mtime + 60, later))
    with pytest.raises(InputError, match=f"{name}, which is newer"):
        ranking.fund(2).write(out)
    assert (out / name).read_text() == "the chair's notes"
