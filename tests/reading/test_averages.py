"""Each criterion's average is kept with the proposal."""

import pandas as pd

from ermodel.reading import read_votes

REVIEWS = pd.DataFrame(
    [
        ("b", "Ann", 1, 50),
        ("a", "Ann", 2, 10),
        ("a", "Bob", 5, 25),
        ("b", "Bob", None, None),
        ("c", "Bob", None, None),
    ],
    columns=["proposal", "assessor", "Impact", "Method"],
)
OPTIONS = {"best": "high", "criteria": "Method=1,Impact=3", "scale": "Impact=0-5,Method=0-50"}


def test_averages_are_on_each_criterions_own_scale():
    info = read_votes(REVIEWS, **OPTIONS).units.info
    assert info.to_dict("list") == {"Impact": [3.5, 1.0], "Method": [17.5, 50.0]}


def test_a_joined_column_of_the_same_name_is_kept_apart():
    titles = pd.DataFrame({"proposal": ["b", "a"], "Impact": ["wide", "narrow"]})
    info = read_votes(REVIEWS, info=titles, **OPTIONS).units.info
    assert info["Impact"].tolist() == [3.5, 1.0]
    assert info["Impact (info)"].tolist() == ["narrow", "wide"]
