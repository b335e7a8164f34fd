import numpy as np
import pytest
from scipy import stats

from ermodel.checks.group_gaps import chance_gaps, grade_gaps


def gaps_of_a_call(rng, proposals, bias=0.0, groups=2, by_subject=False):
    """Twelve assessors of unlike leniency. `by_subject` sends each group mostly to its own six."""
    group = rng.permutation(np.arange(proposals) % (groups + 1) % groups)
    liking = rng.random((proposals, 12)) + 0.7 * by_subject * (np.arange(12) % 2 == group[:, None])
    proposal, assessor = np.repeat(np.arange(proposals), 4), liking.argsort()[:, -4:].ravel()
    quality = rng.normal(-bias * (group == 1), 0.7)
    grade = np.rint(rng.normal(3.5 + quality[proposal] + rng.normal(0, 0.5, 12)[assessor], 0.7))
    return grade_gaps(grade, proposal, assessor, np.eye(groups)[group], np.bincount(group), 0.9)


def test_where_everyone_reads_everything_it_is_close_to_students_test_of_the_averages():
    rng = np.random.default_rng(0)
    grades = rng.normal(size=(30, 4)) + rng.normal(size=(30, 1)) + rng.normal(size=4)
    group, (proposal, assessor) = np.arange(30) % 3 // 2, np.indices(grades.shape).reshape(2, -1)
    found = grade_gaps(grades.ravel(), proposal, assessor, np.eye(2)[group], [20, 10], 0.95)
    due = stats.ttest_ind(*(grades.mean(axis=1)[group == own] for own in (0, 1)))
    low, high = due.confidence_interval()
    assert found.gap[0] == pytest.approx((low + high) / 2)
    # A flat prior on the proposals' spread costs about one degree of freedom in 28.
    assert 1 < (found.high[0] - found.low[0]) / (high - low) < 1.04
    assert found.gap[1] == pytest.approx(-found.gap[0])


@pytest.mark.slow
def test_a_planted_bias_is_found():
    rng = np.random.default_rng(1)
    found = [gaps_of_a_call(rng, 400, bias=0.3) for _ in range(12)]
    assert np.mean([own.gap[1] for own in found]) == pytest.approx(-0.3, abs=3 * 0.085 / 12**0.5)
    assert sum(own.high[1] < 0 for own in found) >= 10


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "by_subject"), [(2, True), (4, False)])
def test_false_alarms_are_no_more_frequent_than_the_level(groups, by_subject):
    rng = np.random.default_rng(2)
    found = [gaps_of_a_call(rng, 45, 0, groups, by_subject) for _ in range(100)]
    alarms = sum((own.low * own.high > 0).any() for own in found)
    assert stats.binomtest(alarms, 100, 0.1, alternative="greater").pvalue > 0.01


def test_the_gap_in_chances_is_newcombes():
    """His worked example of 56 in 70 against 48 in 80."""
    chance = np.repeat([1.0, 0.0, 1.0, 0.0], [56, 14, 48, 32])
    found = chance_gaps(chance, np.repeat([0, 1], [70, 80]), 2, 0.95)
    assert [found.low[0], found.high[0]] == pytest.approx([0.0524, 0.3339], abs=1e-4)


def test_a_small_group_that_won_nothing_is_no_alarm():
    found = chance_gaps(
        np.repeat([0.0, 1.0, 0.0], [3, 12, 28]), np.repeat([0, 1], [3, 40]), 2, 0.95
    )
    assert found.low[0] < 0 < found.high[0]
