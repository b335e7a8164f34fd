import shutil

import pytest

import ermodel as er
from tests.calls import call, panels, posterior, skip_reports


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skip_reports(monkeypatch)


def aside(decision):
    return decision.withdrawn, decision.prefunded


@pytest.mark.slow
def test_those_set_aside_stay_so_until_they_are_reinstated(tmp_path):
    first = call().fund(5, withdraw=["P01", "P03"], prefunded="P02")
    first.write("first")
    for path in ("first", "first/fit.nc"):
        assert er.load(path).fund(5).record == first.record
    again = er.load("first")
    assert aside(again.fund(5, withdraw="P02", prefunded="P01")) == (("P02", "P03"), ("P01",))
    assert again.compare_rules(5).places == 4
    assert again.compare_rules(5, reinstate="P02").places == 5

    again.fund(5, reinstate="P01", withdraw="P04").write("second")
    assert "set them aside: P01." in (tmp_path / "second" / "summary.txt").read_text()
    assert aside(er.load("second").fund(5)) == (("P03", "P04"), ("P02",))
    assert er.verify("second")


@pytest.mark.parametrize("step", [lambda own: own, lambda own: own.flag(top=3)])
def test_a_folder_without_funding_passes_them_on(step):
    call().fund(5, withdraw="P01", prefunded="P02").write("first")
    step(er.load("first")).write("between")
    assert aside(er.load("between").fund(5)) == (("P01",), ("P02",))


@pytest.mark.parametrize("separate", [False, True])
@pytest.mark.slow
def test_each_panel_keeps_its_own(separate):
    places = {"A": 3, "B": 3}
    panels(separate).fund(places, withdraw="A/1", prefunded="B/2", cap=1).write("first")
    again = er.load("first")
    lines = again.fund(places, cap=1).values()
    assert [aside(own) for own in lines] == [(("A/1",), ()), ((), ("B/2",))]
    if separate:
        again["A"].fund(2, cap=1).write("one")
        assert aside(er.load("one").fund(2, cap=1)) == (("1",), ())


@pytest.mark.parametrize("options", [{"reinstate": "P05"}, {"reinstate": "P01", "withdraw": "P01"}])
def test_only_those_set_aside_earlier_can_be_reinstated(options):
    call().fund(5, withdraw="P01").write("first")
    with pytest.raises(er.InputError, match="cannot be reinstated"):
        er.load("first").fund(5, **options)


def test_a_fit_that_is_not_the_records_is_refused():
    posterior([2, 1, 0]).fund(1).write("out")
    posterior([0, 1, 2]).save("other.nc")
    shutil.copy("other.nc", "out/fit.nc")
    for path in ("out", "out/fit.nc"):
        with pytest.raises(er.InputError, match="do not belong together"):
            er.load(path)


def test_other_draws_of_the_same_votes_and_settings_are_refused():
    call().fund(5).write("out")
    other = er.load("out")
    other._columns["effect"] += 0.01
    other.save("other.nc")
    shutil.copy("other.nc", "out/fit.nc")
    with pytest.raises(er.InputError, match="holds other draws"):
        er.load("out")


def test_a_withdrawal_cannot_be_edited_out_of_the_record(tmp_path):
    call().fund(5, withdraw="P01").write("out")
    record = tmp_path / "out" / "decision.json"
    record.write_bytes(record.read_bytes().replace(b'"P01"', b""))
    with pytest.raises(er.InputError, match="SHA-256"):
        er.load("out")
