"""The command's options for reading, and `verify --votes` on what they read."""

import shlex

import pytest

import ermodel as er
from ermodel.audit.data import read_again
from ermodel.cli import build_parser
from ermodel.reading import read_votes


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("panel --scale -3-3", {"scale": "-3-3"}),
        ("panel --scale -1,-0,+0,+1", {"scale": "-1,-0,+0,+1"}),
        ("panel --proposal-columns 'R*'", {"proposal_columns": "R*"}),
        ("panel --last-vote-by when", {"last_vote_by": "when"}),
        ("league --missing 'Too few' --missing -9", {"missing": ["Too few", "-9"]}),
        ("league --lower a --upper b", {"lower": "a", "upper": "b"}),
        ("league --add-rows --confidence 90%", {"add_rows": True, "confidence": "90%"}),
        ("sites --effort-per site --encoding gbk", {"effort_per": "site", "encoding": "gbk"}),
        ("sites --absent zero --visit year", {"absent": "zero", "visit": "year"}),
    ],
)
def test_options_have_the_names_of_the_api(line, options):
    given = vars(build_parser().parse_args(shlex.split(line)))
    del given["command"]
    assert given == options


@pytest.mark.slow
def test_a_record_verifies_against_votes_that_needed_options(tmp_path):
    path = tmp_path / "form.csv"
    rows = ["when,judge,T1,T2,T3", "1,Šárka,1,2,x", "2,Bo,5,3,1", "3,Šárka,5,2,x"]
    path.write_text("\n".join(rows), encoding="cp852")
    options = {"proposal_columns": "T?", "last_vote_by": "when", "missing": "x"}
    er.fit_panel(path, best="high", encoding="cp852", **options).fund(1).write(tmp_path / "out")
    assert er.verify(tmp_path / "out", votes=path).ok
    path.write_text("\n".join(rows[:-1]), encoding="cp852")
    assert not er.verify(tmp_path / "out", votes=path).ok


@pytest.mark.parametrize("name", ["Ann", "Иван"])
def test_an_early_record_is_checked_against_votes_as_they_were_then_read(tmp_path, name):
    path = tmp_path / "votes.csv"
    path.write_text(f"proposal,assessor,grade,score\na,{name},1,4\nb,{name},2,5\n", "cp1251")
    then = read_votes(path, best="high", grade="grade", encoding="cp1252").sha256()
    data = {"kind": "votes", "options": {"best": "high"}, "sha256": then}
    assert read_again(path, {"data": data, "units": [{}]}, None, None).sha256() == then
