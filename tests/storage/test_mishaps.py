"""Races, kills, full disks and locks."""

import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

import ermodel as er
from ermodel.storage import folder, staging
from tests.calls import posterior, skip_reports

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and modes")


@pytest.fixture
def ranking(monkeypatch):
    skip_reports(monkeypatch)
    return posterior([2, 1, 1, 1, 0], draws=200)


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


def hidden(path):
    return [found.name for found in path.rglob(".*")]


def race(monkeypatch, check, first, second):
    """`second` starts when `first` has made its last check, and gets every chance to overtake."""
    checked, real = Event(), getattr(folder, check)
    monkeypatch.setattr(folder, "check_free", lambda _: None)

    def pausing(*arguments):
        found = real(*arguments)
        if not checked.is_set():
            checked.set()
            overtaken.wait(0.7)
        return found

    overtaken = Event()
    monkeypatch.setattr(folder, check, pausing)
    with ThreadPoolExecutor(1) as pool:
        ahead = pool.submit(first)
        assert checked.wait(30)
        try:
            second()
        finally:
            overtaken.set()
            ahead.result()


def test_of_two_runs_into_one_folder_only_one_succeeds(ranking, tmp_path, monkeypatch):
    out, first, second = tmp_path / "out", ranking.fund(2), ranking.fund(3)
    with pytest.raises(er.InputError, match="never overwritten"):
        race(monkeypatch, "_obstacle", lambda: first.write(out), lambda: second.write(out))
    assert er.verify(out, record_hash=first.record.sha256)
    assert hidden(tmp_path) == []


def test_of_two_draws_at_once_only_one_succeeds(ranking, tmp_path, monkeypatch):
    ranking.fund(2).write(out := tmp_path / "out")
    with pytest.raises(er.InputError, match="drawn already"):
        race(monkeypatch, "_check_drawable", lambda: er.draw(out, "1"), lambda: er.draw(out, "2"))
    assert er.verify(out, public_seed="1")


def test_a_save_does_not_land_on_a_decision_made_meanwhile(ranking, tmp_path, monkeypatch):
    from ermodel.storage import fits

    def meanwhile(*arguments):
        monkeypatch.setattr(fits, "_write_pools", write_pools)
        ranking.fund(2).write(out)
        write_pools(*arguments)

    out, write_pools = tmp_path / "out", fits._write_pools
    monkeypatch.setattr(fits, "_write_pools", meanwhile)
    with pytest.raises(er.InputError, match="record rests on"):
        posterior([0, 1], draws=200).save(out / "fit.nc")
    assert er.verify(out)


def test_a_run_that_holds_the_lock_too_long_is_reported(ranking, tmp_path, monkeypatch):
    ranking.fund(2).write(out := tmp_path / "out")
    monkeypatch.setattr(staging, "LONGEST_WAIT", 0)
    with staging.locked(out, out / ".ermodel-draw.lock"):
        with pytest.raises(er.InputError, match="Another run"):
            er.draw(out, "seed")
        assert (out / ".ermodel-draw.lock").exists()


KILLED_DRAW = """
import os, pathlib, sys
from ermodel.storage.folder import AFTER_DRAW, adding_draw
out, record, fatal = map(pathlib.Path, sys.argv[1:])
replace = pathlib.Path.replace
pathlib.Path.replace = lambda p, to: os._exit(9) if p.name == fatal.name else replace(p, to)
with adding_draw(out, (record / "draw.json").read_bytes()) as new:
    for name in AFTER_DRAW:
        (new / name).write_bytes((record / name).read_bytes())
"""


@pytest.mark.parametrize(
    "fatal", ["new", "draw.json", "outcome.csv", "outcome.xlsx", "report.html"]
)
def test_the_same_seed_completes_a_draw_that_was_killed(ranking, tmp_path, fatal):
    out, whole = tmp_path / "out", tmp_path / "whole"
    ranking.fund(2).write(whole)
    er.draw(whole, "seed")
    ranking.fund(2).write(out)
    assert python(KILLED_DRAW, out, whole, fatal).returncode == 9
    assert er.verify(out)
    if fatal.startswith("outcome"):
        with pytest.raises(er.InputError, match="To complete its tables"):
            er.draw(out, "another seed")
    er.draw(out, "seed")
    assert sorted(p.name for p in out.iterdir()) == sorted(p.name for p in whole.iterdir())
    for name in ("draw.json", "outcome.csv"):
        assert (out / name).read_bytes() == (whole / name).read_bytes()
    with pytest.raises(er.InputError, match="drawn already"):
        er.draw(out, "seed")


def test_an_empty_draw_record_is_no_draw(ranking, tmp_path):
    ranking.fund(2).write(out := tmp_path / "out")
    (out / "draw.json").touch()
    assert er.verify(out)
    er.draw(out, "seed")
    assert json.loads((out / "draw.json").read_bytes())["public_seed"] == "seed"


def test_tables_without_their_record_bar_a_new_draw(ranking, tmp_path):
    ranking.fund(2).draw("seed").write(out := tmp_path / "out")
    (out / "draw.json").unlink()
    with pytest.raises(er.InputError, match="drawn already"):
        er.draw(out, "a luckier seed")


FULL_DISK = """
import resource, sys
import ermodel as er
ranking = er.load(sys.argv[1])
for room in (0, 3_000, 12_000, 25_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        ranking.save(sys.argv[1])
    except er.InputError as error:
        print(error)
"""


@POSIX
@pytest.mark.slow
def test_a_disk_that_fills_while_the_fit_is_written_gets_a_message(ranking, tmp_path):
    ranking.save(fit := tmp_path / "fit.nc")
    before, done = fit.read_bytes(), python(FULL_DISK, fit)
    assert (done.returncode, done.stdout.count("Cannot write")) == (0, 4), done.stderr
    assert (fit.read_bytes(), hidden(tmp_path)) == (before, [])


def test_a_fit_that_another_program_has_open_still_loads(ranking, tmp_path):
    ranking.save(fit := tmp_path / "fit.nc")
    script = "import h5py, sys; file = h5py.File(sys.argv[1], 'r+'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, fit], **pipes) as other:
        assert other.stdout.readline()
        try:
            assert er.load(fit).table.equals(ranking.table)
        finally:
            other.communicate(b"\n")


@POSIX
def test_no_folder_is_made_private_on_the_way(ranking, tmp_path, monkeypatch):
    """On Windows, mode 0o700 gives access rules that pass to all that is made inside."""
    modes, mkdir, before = set(), os.mkdir, os.umask(0o022)
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.add(mode) or mkdir(path, mode))
    try:
        ranking.fund(2).draw("seed").write(out := tmp_path / "out")
    finally:
        os.umask(before)
    assert modes == {0o777}
    assert stat.S_IMODE(out.stat().st_mode) == 0o755
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.iterdir()} == {0o644}
