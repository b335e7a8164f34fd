"""Grades that stand apart, where no scale is declared."""

import numpy as np
import pandas as pd
import pytest

from ermodel.errors import InputError
from ermodel.reading import read_votes, without_questions


def call(seed, low, high, proposals=40):
    """Clean whole grades by five of nine assessors, at any level and spread."""
    rng, span = np.random.default_rng(seed), high - low
    who = rng.permuted(np.tile(np.arange(9), (proposals, 1)), axis=1)[:, :5]
    quality = rng.normal(rng.uniform(0.45, 0.75), rng.uniform(0.1, 0.2), (proposals, 1))
    share = quality + rng.normal(0, 0.05, 9)[who] + rng.normal(0, 0.12, who.shape)
    grades = (low + span * share).round().clip(low, high).ravel()
    labels = np.repeat(np.arange(proposals), 5)
    return pd.DataFrame({"proposal": labels, "assessor": who.ravel(), "grade": grades})


def read(table, **options):
    return read_votes(table, best="high", **options)


@pytest.mark.parametrize(("low", "high"), [(1, 5), (1, 10), (0, 100)])
def test_a_grade_mistyped_far_off_the_scale_is_refused_and_the_clean_call_is_not(low, high):
    refusals = 0
    for seed in range(40):
        rng = np.random.default_rng([seed, high])
        clean = call(seed, low, high, proposals=rng.choice([12, 40]))
        assert sorted(read(clean).grade) == sorted(clean["grade"])
        row = rng.integers(len(clean))
        typed = str(int(clean["grade"][row]))
        slips = [int(typed + typed[-1]), int(typed) * 10, int(typed) / 10]
        for slip in (*slips, rng.choice([-99, -9, 9, 99, 999])):
            if not low - (high - low) / 2 < slip < high + (high - low) / 2:
                with pytest.raises(InputError, match=rf"row {row}, column 'grade': '{slip}'"):
                    read(clean.assign(grade=clean["grade"].mask(clean.index == row, slip)))
                refusals += 1
    assert refusals > 80


@pytest.mark.parametrize(
    ("low", "high", "slips"),
    [
        (1, 10, [99]),
        (1, 10, [0]),
        (1, 10, [0.7]),
        (1, 5, [9, 9, 9, 7]),
        (1, 5, [9] * 30),
        (1, 5, [33, 44, 45, 55]),
        (0, 20, [-99]),
        (0, 20, [99, 99, 60]),
        (-3, 3, [33]),
        (200, 800, [6500, 7700]),
        (60, 95, [8.5]),
    ],
)
def test_a_few_values_apart_are_named_on_whatever_scale(low, high, slips, refused):
    table = call(1, low, high)
    table.loc[: len(slips) - 1, "grade"] = slips
    refused([*(f"'{slip}'" for slip in slips), "scale (--scale)", "--no-vote"], read, table)
    assert len(read(table, no_vote=slips).grade) == 200 - len(slips)
    assert len(read(table, scale=(-99, 9999)).grade) == 200


@pytest.mark.parametrize(("high", "factor"), [(10, 10), (5, 2), (20, 5), (100, 0.1)])
def test_an_assessor_on_another_scale_is_named(high, factor, refused):
    table = call(2, 1, high).astype({"assessor": str}).replace({"assessor": {"3": "Di"}})
    table.loc[table["assessor"] == "Di", "grade"] *= factor
    refused(["'Di'", "scale (--scale)"], read, table)
    assert len(read(table, drop="Di").assessors) == 8


@pytest.mark.parametrize(
    "grades",
    [
        [1] * 20 + [0] * 4,
        [100] * 12 + [50] * 8 + [0] * 4,
        [90, 92, 95, 93] * 5 + [78],
        [8, 9, 10, 9] * 5 + [2],
        [5, 7, 8, 9] * 20 + [10],
    ],
)
def test_coarse_scales_and_harsh_grades_are_no_slips(graded, grades):
    assert len(read(graded(grades)).grade) == len(grades)


def test_without_questions_a_table_is_read_as_it_stands(graded, refused):
    table = graded([1, 2, 3, 4, 5, 99])
    with without_questions():
        assert read(table).scale.high == 99
        refused("off the scale", read, table, scale="1-6")
    refused("stands apart", read, table)
