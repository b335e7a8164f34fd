"""Planning as users meet it: the functions, the files and the commands."""

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run
from ermodel.studies.planning import QUICK

PEOPLE = [f"A{k:02}" for k in range(1, 13)]


@pytest.fixture(scope="module")
def call():
    """Every vote that could be asked for."""
    return er.simulate_call(60, 12, 12, seed=3).table


def filled(sheet, call):
    return sheet.drop(columns="grade").merge(call)


def fit(votes, **options):
    return er.fit_panel(
        votes, **{"best": "high", "scale": "1-6", "quiet": True, **QUICK, **options}
    )


@pytest.fixture(scope="module")
def votes(call):
    return filled(er.assign(60, 12, 2).table, call)


@pytest.fixture(scope="module")
def ranking(votes):
    return fit(votes)


def pairs(table):
    return set(zip(table["proposal"], table["assessor"], strict=True))


def variance_of_differences(table):
    """The mean over pairs of proposals, by least squares with an effect for each assessor."""
    proposals = pd.get_dummies(table["proposal"], dtype=float)
    x = np.hstack([proposals, pd.get_dummies(table["assessor"], dtype=float)])
    covariance = np.linalg.inv(x.T @ x + 1e-6 * np.eye(x.shape[1]))[:60, :60]
    return 2 * (np.trace(covariance) - covariance.sum() / 60) / 59


@pytest.mark.parametrize("reviews", [2, 3])
def test_assign_beats_random_assignment_and_fixed_teams(reviews):
    own = er.assign(60, 24, reviews)
    random = [er.simulate_call(60, 24, reviews, seed=seed).table for seed in range(20)]
    teams = er.simulate_call(60, reviews, reviews, panels=24 // reviews).table
    others = np.median([variance_of_differences(table) for table in random])
    assert variance_of_differences(own.table) < others < variance_of_differences(teams)
    assert own.groups == 1
    assert np.ptp(own.table["assessor"].value_counts()) <= 1
    assert own.table.equals(er.assign(60, 24, reviews).table)


def test_assign_honours_panels_loads_conflicts_and_each_proposals_reviews():
    proposals = pd.DataFrame({"Application": [*"abcabc"], "Panel": [*"XXXYYY"]})
    proposals["reviews"] = [1, None, None, 3, None, None]
    seats = [("Ann", "X", 1), ("Bo", "X", None), ("Cy", "X", None), ("Cy", "Y", 5)]
    seats += [("Di", "Y", None), ("Ed", "Y", None), ("Fay", "Y", 0)]
    people = pd.DataFrame(seats, columns=["Reviewer", "panel", "load"])
    table = er.assign(proposals, people, 2, load=3, conflicts={"X/b": "bo", "Y/b": ["Di"]}).table
    readers = table.groupby(["panel", "proposal"])["assessor"].agg(set)
    assert readers.map(len).tolist() == [1, 2, 2, 3, 2, 2]
    assert (readers["X", "b"], readers["Y", "b"]) == ({"Ann", "Cy"}, {"Cy", "Ed"})
    assert set(zip(table["assessor"], table["panel"], strict=True)) <= {s[:2] for s in seats}
    limits = pd.Series({"Ann": 1, "Bo": 3, "Cy": 5, "Di": 3, "Ed": 3})
    assert (table["assessor"].value_counts()[limits.index] <= limits).all()


def test_every_form_of_expertise_gives_the_same_expert_readers(tmp_path):
    scores = np.random.default_rng(0).integers(1, 6, (10, 12))
    wide = pd.DataFrame(scores, [f"P{k:02}" for k in range(1, 11)], PEOPLE)
    long = wide.stack().rename_axis(["proposal", "assessor"]).rename("expertise").reset_index()
    wide.rename_axis("proposal").to_excel(tmp_path / "e.xlsx", sheet_name="Bids")
    forms = [wide.iloc[::-1, ::-1], long, wide.stack().to_dict(), f"{tmp_path / 'e.xlsx'}:Bids"]
    table = er.assign(10, 12, expertise=scores, load=4).table
    assert all(er.assign(10, 12, expertise=form, load=4).table.equals(table) for form in forms)
    assert table.merge(long)["expertise"].mean() > 4.2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"reviews": 5}, "needs 5 reviews, but only 4 of 4"),
        ({"conflicts": [("P2", "A1"), ("P2", "A3")], "reviews": 3}, "'P2' needs 3 reviews, but"),
        ({"load": 2}, "12 reviews are needed, but the assessors' loads add up to 8"),
        (
            {"load": 3, "conflicts": {f"P{k}": ["A3", "A4"] for k in range(1, 5)}},
            r"'P4' cannot be given 8 reviews.*\('A1', 'A2'\) allow 6",
        ),
        ({"conflicts": [("P1", "A9")]}, "no assessor 'A9'"),
        ({"conflicts": [("P9", "A1")]}, "no proposal 'P9'"),
        ({"conflicts": ["P1"]}, "Each item of conflicts"),
        ({"conflicts": pd.DataFrame({"proposal": ["P1"]})}, "needs a column 'assessor'"),
        ({"expertise": np.ones((2, 2))}, "6 rows"),
        ({"reviews": 0}, "whole number"),
        ({"load": 1.5}, "whole number"),
    ],
)
def test_an_impossible_assignment_is_refused_with_its_cause(options, words):
    with pytest.raises(er.InputError, match=words):
        er.assign(6, 4, **{"reviews": 2, **options})


def test_one_review_each_is_said_to_link_nobody():
    assert "fall into 4 groups" in er.assign(8, 4, 1).summary()


def test_triage_stays_within_its_risk_and_decides_more_as_that_grows(ranking, votes):
    decided = []
    for risk in (0, 0.2, 1, 3):
        result = ranking.triage("25%", risk=risk)
        group, chance = result.table["group"], result.table["p_top"]
        wrong = (1 - chance[group == "accept"]).sum() + chance[group == "reject"].sum()
        assert wrong == pytest.approx(result.expected_wrong)
        assert risk - 0.4 <= wrong <= risk + 1e-9
        decided.append((group != "discuss").sum())
    assert decided == sorted(set(decided))
    table = result.table.set_index("proposal").sort_index()
    spread = votes.groupby("proposal")["grade"].std()
    assert table["disagreement"].tolist() == pytest.approx(spread.tolist())


def test_more_reviews_go_to_the_doubtful_and_to_those_who_may_read(ranking, votes):
    conflicts = [(p, a) for p in votes["proposal"].unique() for a in PEOPLE if p[-1] == a[-1]]
    plan = ranking.next_reviews(15, reviews=60, conflicts=conflicts, load=6, withdraw="P01")
    table, sheet = plan.table.set_index("proposal"), plan.sheet
    assert (len(table), table["reviews"].sum(), len(pairs(sheet))) == (59, 60, 60)
    assert not pairs(sheet) & (pairs(votes) | set(conflicts))
    assert sheet["assessor"].value_counts().max() <= 6
    assert sheet["proposal"].value_counts().to_dict() == dict(table.query("reviews > 0")["reviews"])
    assert not table.query("p_top < 0.02 or p_top > 0.98")["reviews"].any()
    assert table.query("0.4 < p_top < 0.6")["reviews"].all()
    assert 0 < table["gain"].sum() == pytest.approx(plan.wrong_now - plan.wrong_after)
    assert ranking.next_reviews(15, reviews=50, most=1).table["reviews"].max() == 1


def test_equal_costs_plan_as_places_do_and_a_budget_moves_the_line(ranking):
    def chances(**line):
        plan = ranking.next_reviews(reviews=40, **line)
        return plan.table.set_index("proposal")["p_top"].sort_index()

    equal = dict.fromkeys(ranking.data.units.names, 0.1)
    assert chances(budget=1.5, cost=equal).tolist() == pytest.approx(chances(places=15), abs=1e-3)
    costs = ranking.data.units.costs("amount")
    assert 2.6e6 < chances(budget=3e6, cost="amount") @ costs <= 3e6
    early = ranking.triage(budget=3e6, cost="amount", risk=100).table.sort_values("proposal")
    assert 0 < costs[early["group"] == "accept"].sum() <= 3e6


def test_an_ineligible_proposal_is_neither_accepted_nor_reviewed_again(votes, ranking):
    best = ranking.table["proposal"][0]
    info = votes[["proposal"]].drop_duplicates()
    ranking = fit(votes, info=info.assign(ethics=np.where(info["proposal"] == best, "no", "yes")))
    terms = {"places": 15, "eligible": "ethics=yes"}
    for plan in (ranking.triage(**terms), ranking.next_reviews(**terms, reviews=9)):
        assert set(plan.table["proposal"]) == set(info["proposal"]) - {best}
        assert plan.table["p_top"].sum() == pytest.approx(15, abs=0.1)


@pytest.mark.slow
def test_a_declared_conflict_is_never_suggested_even_from_a_saved_fit(tmp_path):
    votes = er.simulate_call(8, 5, 5).table.astype({"grade": object})
    votes.loc[votes["assessor"] == "A5", "grade"] = ["COI"] * 7 + [4]
    fit(votes).save(tmp_path / "fit.nc")
    ranking = er.load(tmp_path / "fit.nc")
    plan = ranking.next_reviews(3, reviews=6)
    assert (plan.table["new"].sum(), set(plan.sheet["assessor"])) == (6, {""})
    assert set(ranking.next_reviews(3, reviews=6, assessors=["A5", "Z"]).sheet["assessor"]) == {"Z"}
    with pytest.raises(er.InputError, match="Only 8 more reviews are possible"):
        ranking.next_reviews(3, reviews=9, assessors=["A5", "Z"])


@pytest.mark.parametrize("options", [{"assessor_labels": "per-panel"}, {"separate_panels": True}])
def test_panels_keep_their_own_assessors_and_the_sheet_reads_back(options):
    votes = er.simulate_call(24, 6, 2, panels=2).table.rename(columns={"grade": "Note"})
    votes["assessor"] = "seat " + (votes["assessor"].str[1:].astype(int) % 6).astype(str)
    ranking = fit(votes, grade="Note", **options)
    sheet = ranking.next_reviews("25%", reviews=12, per_panel=True).sheet
    sheet = sheet[sheet["assessor"] != ""].assign(Note=4)
    both = fit([votes, sheet], grade="Note", **options).data
    assert (len(both.grade), both.assessors) == (48 + len(sheet), ranking.data.assessors)
    assert len(sheet) > 8
    assert len(ranking.triage({"Panel 1": 2, "Panel 2": 5}).table) == 24


def test_where_all_grades_are_equal_nothing_is_decided_early(votes):
    tied = fit(votes.assign(grade=4))
    assert set(tied.triage(budget=3e6, cost="amount").table["group"]) == {"discuss"}
    assert set(tied.next_reviews(30, reviews=60).table["reviews"]) == {1}


def test_a_survey_revisits_contenders_and_not_sites_that_are_known_well():
    counts = {"sure": (900, 30), "known": (400, 20), "new": (20, 1), "poor": (3, 2)}
    counts |= {f"s{k}": (40 + 4 * k, 5) for k in range(8)}
    table = pd.DataFrame([(s, *own) for s, own in counts.items()], columns=["site", "count", "n"])
    plan = er.fit_sites(table, effort="n", quiet=True).next_reviews(2, reviews=5)
    assert plan.table.iloc[0][["site", "reviews"]].tolist() == ["new", 5]
    assert plan.sheet is None
    assert (plan.title, str(plan).splitlines()[1].split()[:3]) == (
        "Next visits",
        ["new", "20.00", "1"],
    )
    assert plan.wrong_after < 0.7 * plan.wrong_now


def test_a_plan_improves_with_reviews_and_with_rounds():
    plan = er.plan_call(proposals=400, places="10%", reliability=0.62, reviews=[8, 2, 4])
    table = plan.table.set_index(["plan", "reviews"])
    assert table["total_reviews"].tolist() == [800, 800, 1600, 1600, 3200, 3200]
    for column in ("wrong_awards", "lottery"):
        even, rounds = table.loc["even", column], table.loc["rounds", column]
        assert even[2] == rounds[2] > even[4] > even[8] > rounds[4] > rounds[8]


def test_a_plan_takes_its_noise_from_a_fit():
    call = er.simulate_call(300, 10, 4, whole_grades=False).table
    plan = er.plan_call(fit(call, scale="-6-13"), places=30, reviews=2)
    assert plan.reliability == pytest.approx(0.81 / (0.81 + 0.49), abs=0.06)


@pytest.mark.parametrize(
    "options",
    [{"reliability": None}, {"reliability": 1}, {"places": "100%"}, {"reviews": []}, {"rounds": 1}],
)
def test_a_plan_that_makes_no_sense_is_refused(options):
    with pytest.raises(er.InputError):
        er.plan_call(**{"proposals": 20, "places": 5, "reliability": 0.5, **options})


def test_an_anonymous_report_of_a_plan_names_nobody(ranking, tmp_path):
    for plan in (ranking.next_reviews(15, reviews=20), ranking.triage(15), er.assign(5, PEOPLE)):
        plan.report(tmp_path / "plan.html", anonymise=True)
        text = (tmp_path / "plan.html").read_text(encoding="utf-8")
        assert not [name for name in PEOPLE if f">{name}" in text or f" {name}" in text]
        assert "<table" in plan._repr_html_()


@pytest.mark.slow
def test_the_commands_run_a_call_in_rounds(call, tmp_path, monkeypatch, capsys):
    def command(line):
        status = run(line.split())
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    def fill(name):
        book = pd.read_excel(name, sheet_name=None, engine="openpyxl")
        book["Reviews"] = filled(book["Reviews"], call)
        with pd.ExcelWriter(name) as writer:
            for title, table in book.items():
                table.to_excel(writer, sheet_name=title, index=False)

    monkeypatch.chdir(tmp_path)
    call.to_csv("all.csv", index=False)
    assert command("assign all.csv all.csv --reviews 2 --out one.xlsx")[0] == 0
    fill("one.xlsx")
    assert "may have been filled in" in command("assign all.csv all.csv --out one.xlsx")[1]
    fit("one.xlsx").save("one.nc")
    assert "to discuss" in command("triage one.nc --fund 15 --risk 1 --out triage.csv")[1]
    assert "--effort does not apply" in command("next one.nc --top 3 --reviews 5 --effort 2")[1]
    assert command("next one.nc --budget 4e6 --cost amount --reviews 50 --out two.xlsx")[0] == 0
    fill("two.xlsx")
    assert "170 votes on 60 proposals" in command("panel one.xlsx two.xlsx --best high")[1]
    assert "15 places for 60" in command("plan one.nc --fund 25% --reviews 1-2")[1]


def test_planning_follows_the_caps_and_minimums(votes, ranking, tmp_path):
    order = ranking.table["proposal"]
    career = np.where(np.isin(range(60), [50, 51]), "early", "senior")
    info = pd.DataFrame(
        {"proposal": order, "place": ["X"] * 20 + list(order[20:]), "career": career}
    )
    fitted = er.fit_panel(votes, best="high", scale="1-6", info=info, quiet=True)
    (tmp_path / "call.toml").write_text(
        'fund = 10\nat_most = "place=2"\nat_least = "career=early=1"'
    )
    policy = {"terms": tmp_path / "call.toml"}

    # The policy by hand, on the chains' draws: the best early one, two from X, and seven more.
    theta = fitted.idata.posterior["theta"].sel(proposal=list(order)).to_numpy().reshape(-1, 60)
    ranks = lambda values: (-values).argsort(axis=1).argsort(axis=1)  # noqa: E731
    theta[:, :20][ranks(theta[:, :20]) >= 2] = -np.inf
    theta[:, 50:52][ranks(theta[:, 50:52]) == 0] = np.inf
    table = fitted.triage(risk=100, **policy).table.set_index("proposal").loc[order]
    assert table["p_top"].to_numpy() == pytest.approx((ranks(theta) < 10).mean(axis=0), abs=0.05)
    assert (table["group"][:20] == "accept").sum() <= 2
    assert (table["group"][50:52] != "reject").any()

    def reviews_of_the_early(plan):
        return plan.table.query("career == 'early'")["reviews"].sum()

    assert reviews_of_the_early(fitted.next_reviews(10, reviews=60)) == 0
    assert reviews_of_the_early(fitted.next_reviews(reviews=60, **policy)) > 0
