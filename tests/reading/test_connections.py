import pandas as pd

from ermodel.reading import read_votes
from ermodel.tables.connections import linked_sets, unconnected_note


def votes(**readers):
    rows = [(label, reader, 3) for label, own in readers.items() for reader in own]
    return read_votes(pd.DataFrame(rows, columns=["proposal", "assessor", "grade"]), best="high")


def test_a_chain_of_assessors_links_proposals():
    chain = votes(a="pq", b="qr", c="rs")
    assert (list(linked_sets(chain)), unconnected_note(chain)) == ([0, 0, 0], [])


def test_sets_are_numbered_from_the_largest():
    split = votes(a="xy", b="pq", c="qr", d="z", e="r", f="z")
    assert list(linked_sets(split)) == [2, 0, 0, 1, 0, 1]
    (note,) = unconnected_note(split)
    assert "3 groups (of 1 to 3)" in note
    assert "rest on the prior" in note


def test_proposals_with_their_own_assessors_are_not_called_groups():
    assert unconnected_note(votes(a="pq", b="rs"))[0].startswith("No two proposals share")


def test_the_nih_reviews_fall_into_their_known_groups(shared):
    table = pd.read_csv(shared / "data" / "nih_reviews.csv")
    columns = {"proposal": "ID", "assessor": "RevID", "grade": "Score"}
    assert linked_sets(read_votes(table, best="low", **columns)).max() + 1 == 973
