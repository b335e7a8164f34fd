import json

import pandas as pd
import pytest

from ermodel.reading import read_votes

HEAD = "proposal,assessor,grade\n"


@pytest.fixture
def read(write):
    return lambda text, **options: read_votes(write(text), **{"best": "high"} | options)


@pytest.fixture
def two_panels():
    rows = [
        f"{panel},P{i},{who},{1 + (i + j) % 6}"
        for panel in ("bio", "art")
        for i in (1, 2, 3)
        for j, who in enumerate(("ann", "bob"))
    ]
    return "panel," + HEAD + "\n".join(rows) + "\n"


def test_votes_come_sorted_by_proposal_and_assessor(read, long_votes):
    votes = read(long_votes)
    assert votes.units.names == ["P1", "P2", "P10"]
    assert votes.assessors == ("Li", "Müller", "Zoë")
    assert votes.proposal.tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
    assert votes.assessor.tolist() == [0, 1, 2, 0, 1, 2, 0, 1]
    assert votes.grade.tolist() == [3, 4.5, 5, 3.5, 2.5, 1, 5.5, 6]
    assert (votes.panels, votes.panel.tolist()) == ((), [0, 0, 0])
    assert votes.account.facts[:2] == (
        "8 votes on 3 proposals by 3 assessors.",
        "Scale: 1 to 6, where high is best (6).",
    )


@pytest.mark.parametrize("header", ["Application ID,Reviewer,Score", "ID,RevID,rating"])
def test_everyday_names_for_the_columns_are_found(read, long_votes, header):
    assert read(long_votes.replace(HEAD, header + "\n")).sha256() == read(long_votes).sha256()


def test_two_columns_that_could_be_the_grade_need_choosing(read, refused):
    table = "proposal,assessor,score,rating\na,x,1,2\nb,x,3,4\n"
    refused(["'score', 'rating'", "--grade"], read, table)
    assert read(table, grade="Rating").grade.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("old", "new"), [("4.5", "4.25"), ("P10", "P11"), ("Zoë", "Zoe"), ("P10,Li", "P10,Zoë")]
)
def test_the_hash_changes_with_any_vote_or_label(read, long_votes, old, new):
    assert read(long_votes.replace(old, new)).sha256() != read(long_votes).sha256()


def test_the_hash_changes_with_the_direction(read, long_votes):
    assert read(long_votes, best="low").sha256() != read(long_votes).sha256()


def test_the_kept_options_read_the_same_votes_again(write, two_panels):
    path = write(two_panels)
    votes = read_votes(
        path,
        best="low",
        scale=(0, 7),
        no_vote=2,
        where={"panel": ["bio", "art"]},
        drop="art/P1",
        assessor_labels="per-panel",
        criteria={"grade": 2},
    )
    options = json.loads(json.dumps(votes.account.options))
    assert read_votes(path, **options).sha256() == votes.sha256()


def test_a_proposal_with_no_valid_vote_is_named(read, long_votes):
    votes = read(long_votes + "P7,Kim,COI\n")
    assert votes.account.not_ranked == ("P7",)
    assert "Not ranked, for lack of data: P7." in votes.account.lines()
    assert votes.sha256() == read(long_votes).sha256()


def test_an_assessor_called_na_is_pointed_out(read, long_votes):
    assert "'NA' was read as one assessor" in read(long_votes.replace("Li", "NA")).account.notes[0]


def test_one_proposal_cannot_be_ranked(read, refused):
    refused("at least two", read, HEAD + "a,x,1\na,y,2\nb,x,\n")


def test_a_repeated_pair_needs_declaring(read, long_votes, refused):
    table = long_votes + "P1,Li,2\n"
    refused(["rows 4, 10", "'Li'", "'P1'", "repeated_votes (--repeated-votes)"], read, table)
    assert read(table, repeated_votes=True).grade[:2].tolist() == [2, 3]


def test_a_vote_beside_a_conflict_of_interest_is_refused(read, long_votes, refused):
    refused("rows 4, 10", read, long_votes + "P1,Li,COI\n")


def test_pooled_panels_with_the_same_labels_need_an_answer(read, two_panels, refused):
    refused("assessor_labels (--assessor-labels)", read, two_panels)
    assert read(two_panels, assessor_labels="shared").assessors == ("ann", "bob")
    assert read(two_panels, assessor_labels="per-panel").assessors == (
        "art/ann",
        "art/bob",
        "bio/ann",
        "bio/bob",
    )
    assert len(set(read(two_panels, assessor_labels="per-proposal").assessors)) == 12


def test_one_assessor_in_two_panels_is_one_person(read, two_panels):
    votes = read(
        two_panels.replace("bio,P1,bob", "bio,P1,cy")
        .replace("art,P1,ann", "art,P1,di")
        .replace("bio,P2,bob", "bio,P2,ed")
        .replace("bio,P3,bob", "bio,P3,ed")
    )
    assert votes.assessors == ("ann", "bob", "cy", "di", "ed")
    assert "'ann'" in votes.account.notes[0]


def test_each_separate_panel_has_its_own_votes_on_the_scale_of_the_call(read, two_panels):
    votes = read(two_panels + "bio,P4,cy,8\nbio,P4,ann,9\nart,P9,ann,\n", separate_panels=True)
    art, bio = votes.by_panel().values()
    assert votes.units.names[:2] == ["art/P1", "art/P2"]
    assert (art.units.names, art.assessors, art.panels) == (
        ["P1", "P2", "P3"],
        ("ann", "bob"),
        ("art",),
    )
    assert art.sha256() == read(two_panels, where="panel=art", scale="1-9").sha256()
    assert (art.account.not_ranked, bio.account.not_ranked) == (("P9",), ())
    assert bio.account.facts[0] == "Panel bio: 8 votes on 4 proposals by 3 assessors."


def test_separate_panels_need_panels_with_two_proposals(read, long_votes, two_panels, refused):
    refused("--panel", read, long_votes, separate_panels=True)
    refused("'law'", read, two_panels + "law,P1,ann,3\n", separate_panels=True)


@pytest.mark.parametrize(
    "options",
    [
        {"best": "up"}, {"scale": "9-1"}, {"scale": "A,A"}, {"scale": 5}, {"scale": "A-E"},
        pytest.param({"scale": {"A", "B"}}, id="a set"),
        {"where": "year"}, {"where": 3}, {"criteria": "grade"},
        {"criteria": "grade=-1"}, {"criteria": {"grade": [1, 2]}}, {"assessor_labels": "each"},
        {"repeated_votes": "no"}, {"grade": ["a", "b"]}, {"grade": "proposal"},
        {"proposal": "assessor", "assessor": "assessor"}, {"info": 3},
        {"assessor_columns": "M*", "grade": "grade"}, {"criteria": "grade=1", "grade": "grade"},
    ],
    ids=str,
)  # fmt: skip
def test_a_bad_option_is_refused_by_name(read, long_votes, options, refused):
    name = next(iter(options))
    refused(f"{name} (--{name.replace('_', '-')})", read, long_votes, **options)


def test_a_blank_panel_column_is_no_panel(graded):
    table = graded([1, 2, 3, 4]).assign(panel=pd.NA)
    assert read_votes(table, best="high").panels == ()
