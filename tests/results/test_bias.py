import re
from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest

from ermodel.api.panel import fit_panel
from ermodel.cli import run
from ermodel.errors import InputError
from ermodel.studies.call import simulate_call
from tests.calls import column
from tests.policies import call


def planted(proposals, gender=0.0, tie=0.0, seed=0):
    """Better proposals have more ties to their readers, which must not pass for favour."""
    call, rng = (
        simulate_call(proposals, proposal_sd=0.4, whole_grades=False, seed=seed),
        np.random.default_rng(seed + 1000),
    )
    votes = call.table
    woman = votes["proposal"].str[1:].astype(int) % 2 == 0
    tied = rng.random(len(votes)) < 0.2 + 0.3 * (votes["proposal"].map(call.truth) > 0)
    grade = votes["grade"] - gender * woman + tie * tied
    return votes.assign(
        grade=grade, gender=np.where(woman, "F", "M"), tie=np.where(tied, "yes", "no")
    )


@cache
def biased():
    return fit_panel(planted(200, gender=0.3, tie=0.3), best="high", scale="-2-9", quiet=True)


def test_a_gap_between_applicants_is_found_and_is_not_called_proof():
    audit = biased().bias(by="Gender", places="30%")
    women = audit.table.set_index("value").loc["F"]
    assert women["gap_low"] < -0.3 < women["gap_high"] < 0
    assert women["stands_out"]
    chance = column(biased().fund("30%"), "chance")
    own, others = ([c for p, c in chance.items() if int(p[1:]) % 2 == odd] for odd in (0, 1))
    assert women["chance_gap"] == pytest.approx(np.mean(own) - np.mean(others))
    assert women["chance_gap_low"] < women["chance_gap"] < women["chance_gap_high"]
    assert re.match(r"F in gender: graded 0.\d\d worse", audit.findings[0])
    assert "not proof of bias" in audit.summary()
    assert audit.changes is None


@pytest.mark.slow
def test_a_favour_within_proposals_is_found_with_whom_adjusting_would_move():
    before = biased().table
    audit = biased().bias(by="tie", places="30%")
    (row,) = audit.table.itertuples()
    assert 0 < row.gap_low < 0.3 < row.gap_high
    adjusted = fit_panel(
        planted(200, 0.3, 0.3), best="high", scale="-2-9", adjust="tie", quiet=True
    )
    old, new = (column(own.fund("30%"), "group") for own in (biased(), adjusted))
    moved = {proposal for proposal in old if old[proposal] != new[proposal]}
    firm = audit.changes[~audit.changes["borderline"]]
    assert set() < set(firm["proposal"]) <= moved <= set(audit.changes["proposal"])
    assert "Nothing has been adjusted" in audit.findings[-1]
    assert biased().table.equals(before)


@pytest.mark.slow
def test_a_tie_that_only_goes_with_quality_raises_no_more_alarms_than_the_level():
    fits = (
        fit_panel(planted(40, seed=n), best="high", scale="-2-9", quiet=True) for n in range(12)
    )
    alarms = sum(fit.bias("tie", confidence=0.8).table["stands_out"].any() for fit in fits)
    assert binomtest(alarms, 12, 0.2, alternative="greater").pvalue > 0.01


@pytest.mark.slow
def test_separate_panels_are_audited_together():
    ranking = call(2, separate_panels=True)
    table = ranking.bias("career", "34%", eligible="ethics=yes").table.set_index("value")
    due = ranking.fund("34%", eligible="ethics=yes").table.groupby("career")["chance"].mean()
    assert dict(table["chance"]) == pytest.approx(dict(due))
    assert "not for the panels' levels" in ranking.bias("panel").summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "carer"}, "The nearest is 'career'"),
        ({"by": "years"}, "Merge values into groups"),
        ({"by": "career", "confidence": 95}, "such as 0.95"),
    ],
)
def test_a_mistaken_audit_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        call().bias(**options)


def test_the_command_audits_a_saved_fit(tmp_path, capsys):
    call().save(tmp_path / "fit.nc")
    decide = ["decide", str(tmp_path / "fit.nc"), "--fund", "8"]
    assert run([*decide, "--check", "bias", "--by", "career", "--csv"]) == 0
    assert capsys.readouterr().out.startswith("value,proposals,mean_grade,gap,")
    assert run([*decide, "--check", "bias"]) == run([*decide, "--by", "career"]) == 2
