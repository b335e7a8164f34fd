"""Explanations, read as those whom they concern would read them."""

import re
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run
from tests import calls
from tests.views.reading import AWKWARD, league, survey, unconverged, words

SAVED = Path(__file__).parents[1] / "storage"
NAMES = ["Lovelace", "Hopper", "Turing", "Noether", "Zuse", "Kovalevskaya"]


def printed_sum(explanation):
    (rows,) = (own.rows[1:] for own in explanation.sections if own.rows)
    return {step: Decimal(figure.rstrip("%").replace(",", "")) for step, figure in rows}


def step(explanation, word):
    table = explanation.table
    return table["change"][table["step"].str.contains(word)].item()


def uneven_votes():
    """Three assessors are a grade too kind and three too harsh. Only the kind ones read BEST.

    SOFT and HARD have the same grades, from the kind and from the harsh.
    """
    rng, bias = np.random.default_rng(0), dict(zip(NAMES, [1, 1, 1, -1, -1, -1], strict=True))
    rows = [
        (f"X{number:02}", name, round(quality + lean + rng.normal(0, 0.5), 1))
        for number, quality in enumerate(np.linspace(3, 7, 16))
        for name, lean in bias.items()
    ]
    for label, readers, grade in [("BEST", NAMES[:3], 7.55), ("SOFT", NAMES[:3], 6.1)]:
        rows += [(label, name, grade) for name in readers]
    rows += [("HARD", name, 6.1) for name in NAMES[3:]]
    return pd.DataFrame(rows, columns=["proposal", "assessor", "grade"])


@cache
def uneven(best="high"):
    votes = uneven_votes()
    votes["grade"] = votes["grade"] if best == "high" else 10 - votes["grade"]
    return er.fit_panel(votes, best=best, scale="0-10", quiet=True)


@pytest.mark.parametrize(("best", "sign"), [("high", 1), ("low", -1)])
def test_the_best_average_in_the_lottery_is_told_of_its_kind_assessors(best, sign):
    decision = uneven(best).fund(4)
    table = decision.table.set_index("proposal")
    assert ((sign * table["raw"]).idxmax(), table.loc["BEST", "group"]) == ("BEST", "lottery")
    told = decision.explain("BEST")
    assert sign * step(told, "leniency") == pytest.approx(-1, abs=0.1)  # as the votes were made
    for words_in_it in (
        "By the plain average alone it would be 1st.",
        "its assessors were kinder than the average one",
        "would have won a place. But",
        "The range reaches the line.",
    ):
        assert words_in_it in str(told)


def test_a_proposal_that_is_first_in_every_way_is_told_that_its_rank_is_unsure():
    told = calls.graded(a=[5, 4, 5], b=[4, 5, 4], c=[4, 4, 5], d=[5, 3, 4], e=[3, 5, 4]).fund(2)
    assert calls.column(told, "group")["a"] == "lottery"
    assert "so would its place in the order. But its votes leave" in str(told.explain("a"))


def test_equal_averages_in_different_groups_are_told_what_parted_them():
    decision = uneven().fund(4)
    soft, hard = decision.explain("SOFT"), decision.explain("HARD")
    assert (soft.verdict, hard.verdict) == ("Not funded.", "Funded.")
    assert soft.table["value"][0] == hard.table["value"][0]
    assert step(hard, "leniency") - step(soft, "leniency") == pytest.approx(2, abs=0.2)
    assert re.search(r"kinder than the average one, so its grade is made [\d.]+ worse", str(soft))
    assert re.search(r"harsher than the average one, so its grade is made [\d.]+ better", str(hard))


def test_a_proposal_is_told_whether_its_panel_was_kind_or_harsh():
    votes = calls.panel_votes()
    votes["grade"] += votes["panel"] == "A"
    decision = er.fit_panel(votes, best="high", scale="1-7", panel_gaps="remove", quiet=True).fund(
        6
    )
    for label, (lean, way) in {"A/1": ("kinder", "worse"), "B/1": ("harsher", "better")}.items():
        told = decision.explain(label)
        change = abs(printed_sum(told)["Allowance for its panel"])
        said = f"Its panel was {lean} than the average one, so its grade is made {change} {way}."
        assert said in str(told)


def test_the_allowance_for_luck_is_the_textbook_shrinkage():
    ranking = uneven()
    draws, decision = ranking.idata["posterior"], ranking.fund(4)
    usual = ranking.table["raw"].mean() + float(draws["nu"].mean())
    for label, votes in {"X00": 6, "X15": 6, "BEST": 3, "HARD": 3}.items():
        noise = draws["sigma"] ** 2 / votes
        share = float((noise / (noise + draws["tau_proposal"] ** 2)).mean())
        *_, fair, estimate = decision.explain(label).table["value"]
        assert estimate - fair == pytest.approx(share * (usual - fair), abs=0.015)


@pytest.mark.parametrize(
    "name",
    [
        *(f"format1/{own}" for own in ("ordinal", "heterogeneous", "pooled", "league_binomial")),
        *(f"format2/{own}_adjusted" for own in ("panel", "league", "sites")),
    ],
)
def test_the_printed_sum_adds_up_and_orders_as_the_effects_do(name):
    ranking = er.load(SAVED / f"{name}.nc", quiet=True)
    decision, totals = ranking.fund(2, cap=1, allow_unconverged=True), []
    for told, raw in zip(decision.explanations(), decision.table["raw"], strict=False):
        *terms, total = printed_sum(told).values()
        assert sum(terms) == total
        assert told.table["value"][0] in (pytest.approx(raw), pytest.approx(100 * raw))
        totals.append(told.table["value"].iloc[-1])
    if "estimate" in decision.table:
        assert np.ptp(totals / decision.table["estimate"]) < 1e-9
    else:
        sign = 1 if ranking.data.scale.best == "high" else -1
        assert np.diff(sign * np.array(totals)[decision.table["effect"].argsort()]).min() >= 0


def test_an_ordinal_estimate_is_the_grade_that_the_model_predicts():
    ranking = er.load(SAVED / "format1" / "ordinal.nc", quiet=True)
    votes, decision = ranking.data, ranking.fund(2, cap=1, allow_unconverged=True)
    predicted = ranking.predictive()["posterior_predictive"]["grade"].values.mean((0, 1))
    for row, name in enumerate(votes.units.names):
        told = decision.explain(name)
        with_its_assessors = told.table["value"].iloc[-1] - step(told, "leniency")
        assert with_its_assessors == pytest.approx(predicted[votes.proposal == row].mean(), abs=0.1)


def test_an_adjusted_column_is_allowed_for_by_its_coefficient():
    votes = uneven_votes()
    votes["tie"] = 1.0 * (np.random.default_rng(1).random(len(votes)) < 0.3)
    votes["grade"] += votes["tie"]
    ranking = er.fit_panel(votes, best="high", adjust="tie", quiet=True)
    decision, coefficient = ranking.fund(4, cap=1), ranking.coefficient_draws()["tie"].mean()
    for label, share in votes.groupby("proposal")["tie"].mean().items():
        due = coefficient * (votes["tie"].mean() - share)
        assert step(decision.explain(label), "circumstances") == pytest.approx(due, abs=0.01)


def test_one_review_is_no_evidence_of_leniency():
    votes = er.simulate_call(8, votes=3).table
    ranking = er.fit_panel(votes.assign(assessor=votes.index), best="high", quiet=True)
    told = ranking.fund(2, cap=1).explain("P1")
    assert step(told, "leniency") == pytest.approx(0)
    assert "their leniency cannot be judged" in str(told)


def test_nobody_reads_the_name_of_an_assessor_or_of_another_applicant():
    drawn = uneven().fund(4, withdraw="X03", prefunded="X15").draw("seed")
    labels = set(uneven().table["proposal"])
    told = {own.title.split()[1]: set(re.findall(r"\w+", str(own))) for own in drawn.explanations()}
    assert {label: own & {*labels, *NAMES} for label, own in told.items()} == {
        n: {n} for n in labels
    }
    assert drawn.explain("X15").verdict.startswith("Funded beforehand")
    assert drawn.explain("X03").verdict.startswith("Withdrawn")


@pytest.mark.parametrize(
    "terms",
    [
        {"places": 6},
        {"places": 7, "interval": 0.7, "withdraw": "P10"},
        {"budget": 1.5e6, "cost": "amount", "prefunded": "P01"},
        {"places": 20},
    ],
)
def test_the_range_and_the_line_that_are_printed_give_the_verdict(terms):
    decision = calls.call().fund(**terms)
    for told, group in zip(decision.explanations(), decision.table["group"], strict=False):
        text = str(told)
        line = float(re.search(r"could have: ([\d.]+)\.\n", text)[1])
        ends = list(map(int, re.findall(r"\d+", re.search(r"That range is ([^.]*)", text)[1])))
        assert line == pytest.approx(decision.line, abs=0.05)
        assert f"set by the {decision.places}" in text
        assert ("on the worse side" in text) == (ends[0] > line) == (group == "rejected")
        assert ("is on the better side" in text) == (ends[-1] < line) <= (group == "funded")


def test_an_interval_on_effects_is_given_in_grades():
    decision = uneven("low").fund(4, on="effect", interval=0.9)
    for told, row in zip(decision.explanations(), decision.table.itertuples(), strict=True):
        best, worst = map(float, re.search(r"from (\S+) at best to (\S+) at", str(told)).groups())
        assert best < told.table["value"].iloc[-1] < worst
        assert worst - best == pytest.approx(row.effect_high - row.effect_low, abs=0.02)


def test_merit_counts_those_who_are_clearly_better():
    decision = calls.call().fund(6, rule="merit")
    table = decision.table
    for told, row in zip(decision.explanations(), table.itertuples(), strict=False):
        better, worse = sum(table["rank_q75"] < row.rank_q25), sum(table["rank_q25"] > row.rank_q75)
        assert f"Clearly better than this one: {better}. Clearly worse: {worse}." in str(told)


@pytest.mark.parametrize("rule", ["interval", "merit", "probability"])
def test_a_chance_is_told_before_the_draw_and_the_result_after_it(rule):
    decision = calls.call().fund(6, rule=rule)
    drawn, chances = decision.draw("4 8 15"), calls.column(decision, "chance")
    winner, loser = drawn.winners[-1], drawn.reserve[1]
    assert f"chance of funding is {chances[loser]:.1%}." in decision.explain(loser).verdict
    assert drawn.explain(winner).verdict == "Funded: it won in the lottery."
    assert drawn.explain(loser).verdict == "Not funded: it is 2nd on the reserve list."
    for fact in ("“4 8 15”", "Its chance was", calls.column(drawn, "ticket")[loser]):
        assert fact in str(drawn.explain(loser))
    assert drawn.explain("P99").verdict == "Not ranked, for lack of data."


def test_a_policy_gives_its_reason_and_what_the_rule_alone_would_have_done():
    labels = list("abcde")
    info = pd.DataFrame({"unit": labels, "place": list("XXYYZ"), "ok": [*["yes"] * 4, "no"]})
    values = np.random.default_rng(0).normal([9, 6, 3, 0, 12], 0.1, (400, 5))
    ranking = er.from_draws(values, best="high", labels=labels, info=info, quiet=True)
    decision = ranking.fund(2, at_most={"place": 1}, eligible="ok=yes")
    reasons = calls.column(decision, "reason")
    for label, (verdict, alone) in {
        "b": ("Not funded.", "the rule alone would fund it"),
        "c": ("Funded.", "the rule alone would not fund it"),
        "e": ("Not funded: it is not eligible.", "does not meet the funder's conditions"),
    }.items():
        told = decision.explain(label)
        assert told.verdict == verdict
        assert reasons[label]
        assert reasons[label] in str(told)
        assert alone in str(told)


def test_one_that_no_draw_can_pay_is_not_told_of_a_chance():
    cost = {"a": 50, "b": 40, "c": 90, "d": 10}
    told = calls.posterior([9, 1, 1, -9], sd=0.1).fund(budget=100, cost=cost).explain("c")
    assert told.verdict == "Not funded: it goes on the reserve list."
    assert "less than it costs" in str(told)


def test_one_that_is_funded_past_a_dear_rival_is_not_told_that_it_passed_nobody():
    cost = {"a": 50, "b": 10, "c": 90, "d": 10}
    decision = calls.posterior([9, 1, 1, -9], sd=0.1).fund(budget=100, cost=cost)
    assert calls.members(decision, "funded") == {"a", "b"}
    assert "every close rival that could be paid" in str(decision.explain("b"))
    assert "although it comes first" in str(
        decision.ranking.fund(budget=40, cost=cost).explain("a")
    )


def test_under_a_budget_what_the_averages_would_have_won_follows_their_costs():
    table = uneven().table.set_index("proposal")
    cost = dict.fromkeys(table.index, 1) | {"BEST": 100}
    decision = uneven().fund(budget=2, cost=cost)
    assert table["raw"].idxmax() == "BEST"  # so by the averages nobody is paid
    assert decision.places == 2
    assert not any("would have won" in str(told) for told in decision.explanations())


def test_the_places_and_the_draw_are_told_as_a_policy_left_them():
    labels = list("abcdef")
    info = pd.DataFrame({"unit": labels, "place": list("XXXYYY")})
    values = np.random.default_rng(0).normal(size=(400, 1)).repeat(6, axis=1)
    ranking = er.from_draws(values, best="high", labels=labels, info=info, quiet=True)
    assert "had 4 places to give" in str(ranking.fund(4, eligible="place=X").explain("a"))
    plain, capped = (ranking.fund(4, at_most=cap).draw("seed") for cap in (None, {"place": 1}))
    assert "pure chance" in str(plain.explain(plain.reserve[0]))
    told = str(capped.explain(capped.reserve[0]))
    assert "fills only 2 on average" in told
    assert "pure chance" not in told


def test_one_that_a_policy_funds_is_not_told_that_it_missed_an_outright_award():
    plain, limited = (calls.call().fund(6, interval=0.9, max_lottery=most) for most in (None, 3))
    assert "not sure enough" in str(plain.explain("P11"))
    assert limited.explain("P11").verdict == "Funded."
    assert "not sure enough" not in str(limited.explain("P11"))


def test_a_policy_on_the_lead_assessor_gives_no_name_away(tmp_path):
    info = pd.DataFrame({"proposal": uneven_votes()["proposal"].unique()})
    info["lead"] = np.resize(NAMES[:2], len(info))
    ranking = er.fit_panel(uneven_votes(), best="high", info=info, quiet=True)
    decision = ranking.fund(4, at_most={"lead": 1}, interval=0.9, cap=1)
    told = " ".join(map(str, decision.draw("seed").explanations()))
    assert "for lead [withheld]" in told
    assert not any(name in told for name in NAMES)
    with pytest.raises(er.InputError, match="'lead', which names an assessor"):
        decision.write(tmp_path / "out", anonymise=True)


def test_a_borderline_proposal_is_told_that_it_is_too_close_to_call():
    ranking = calls.posterior(np.linspace(2, 0, 20), draws=200)
    decision = ranking.fund(8)
    unsure = decision.table.query("borderline")["unit"]
    assert len(unsure)
    assert all("too close to call" in str(decision.explain(label)) for label in unsure)


@pytest.mark.parametrize("separate", [False, True])
def test_each_panel_is_explained_at_its_own_line(separate):
    decision = calls.panels(separate).fund({"A": 2, "B": 5})
    told = str(decision.explain("B/3"))
    assert "5 places to give" in told
    assert "of 10 proposals in Panel B" in told
    grades = calls.panel_votes().query("panel == 'B' and proposal == 3")["grade"]
    assert f"3 votes: {', '.join(f'{own:g}' for own in sorted(grades, reverse=True))}." in told
    assert decision["B"].explain("B/3").verdict == decision.explain("B/3").verdict
    for label, problem in {3: "several panels", "B/33": "nearest", ("A/1", "A/2"): "one"}.items():
        with pytest.raises(er.InputError, match=problem):
            decision.explain(label)


@pytest.mark.parametrize(
    "make",
    [
        lambda: survey().shortlist(3),
        lambda: survey().flag(bottom=4, by="count"),
        lambda: survey().flag(worse_than="average"),
        lambda: league().flag(top=8),
    ],
)
def test_a_site_or_a_hospital_reads_its_chance_and_its_mark(make):
    decision = make()
    chances = decision.table.filter(regex="^p_").iloc[:, 0]
    assert decision.names
    for told, chance in zip(decision.explanations(), chances, strict=True):
        assert told.verdict.startswith("Not") == (told.title.split()[1] not in decision.names)
        shown = re.search(r"(?:one it|being there) is \D*([\d.]+)%", str(told))[1]
        assert float(shown) == pytest.approx(100 * chance, abs=0.11)


def test_a_site_that_one_event_would_have_flagged_is_told_why_it_is_not():
    counts = pd.DataFrame({"site": list("abcdefg"), "count": [40, 41, 39, 42, 38, 40, 0]})
    ranking = er.fit_sites(counts.assign(effort=[*[10] * 6, 0.1]), quiet=True)
    decision = ranking.flag(worse_than=6, threshold=0.6)
    assert calls.column(decision, "spared")["g"]
    assert "still not flagged, because its own result" in str(decision.explain("g"))


def test_an_unconverged_fit_is_never_explained_without_a_warning(tmp_path):
    told = unconverged().fund(2, cap=1).explain("P1")
    told.report(tmp_path / "P1.html")
    for text in (str(told), told._repr_html_(), (tmp_path / "P1.html").read_text(encoding="utf-8")):
        assert "NOT CONVERGED" in text


def test_a_folder_tells_what_its_decision_does_and_refuses_an_edited_record(
    tmp_path, monkeypatch, capsys
):
    calls.skip_reports(monkeypatch)
    decision, out = uneven().fund(4), tmp_path / "out"
    decision.write(out)
    assert run(["explain", str(out), "BEST"]) == 0
    assert capsys.readouterr().out == f"{decision.explain('BEST')}\n"
    er.draw(out, "seed")
    assert str(er.explain(out, "BEST")) == str(decision.draw("seed").explain("BEST"))
    assert run(["explain", str(out)]) == run(["explain", str(out), "BSET"]) == 2

    (out / "fit.nc").unlink()
    assert "saved fit is missing" in str(er.explain(out, "BEST"))
    record = out / "decision.json"
    record.write_bytes(record.read_bytes().replace(b'"rejected"', b'"funded"', 1))
    with pytest.raises(er.InputError, match="No explanation"):
        er.explain(out, "BEST")


def test_records_of_version_1_are_explained():
    for folder in (SAVED / "format1" / "records", SAVED / "format1" / "league_records"):
        first = re.search(r'"name": "(\w+)"', (folder / "decision.json").read_text())[1]
        assert "The rule that decided" in str(er.explain(folder, first))


def test_every_applicant_and_assessor_gets_a_sheet_that_names_no_other_assessor(tmp_path):
    index = uneven().fund(4).write_sheets(tmp_path / "sheets")
    assert index["role"].value_counts().to_dict() == {"proposal": 19, "assessor": 6}
    assert {p.name for p in (tmp_path / "sheets").iterdir()} == {*index["file"], "index.csv"}
    pages = {
        row.name: words((tmp_path / "sheets" / row.file).read_text(encoding="utf-8"))
        for row in index.itertuples()
    }
    for name, page in pages.items():
        assert [own for own in NAMES if own in page] == [name] * (name in NAMES)
    assert "You clearly gave better grades" in pages["Hopper"]
    assert "You clearly gave worse grades" in pages["Zuse"]
    grades = uneven_votes().query("proposal == 'X07'").set_index("assessor")["grade"]
    assert f"X07 {grades['Zuse']:g} {grades.drop('Zuse').mean():.2f}" in pages["Zuse"]


def test_an_assessor_cannot_read_off_the_vote_of_their_only_colleague(tmp_path):
    calls.graded(a=[5, 3], b=[2, 1], c=[6, 4]).fund(1, cap=1).write_sheets(tmp_path / "sheets")
    page = words((tmp_path / "sheets" / "assessor-v0.html").read_text(encoding="utf-8"))
    assert "average a 5 b 2 c 6 With fewer than two" in page


def test_nor_can_they_work_it_out_from_their_gap_to_the_others(tmp_path):
    calls.graded(a=[5, 3], b=[2, 1, 2], c=[6, 4, 5]).fund(1, cap=1).write_sheets(tmp_path / "s")
    pages = [(tmp_path / "s" / f"assessor-v{n}.html").read_text(encoding="utf-8") for n in (0, 2)]
    assert ["than theirs" in page for page in pages] == [False, True]


def test_any_label_gets_a_file_of_its_own_and_stays_text(tmp_path):
    labels = [*AWKWARD, "../../up", "CON", "con", "a/b", "a b", "x" * 400, "=1+1", "清华大学"]
    decision = calls.posterior(range(len(labels)), labels=labels, draws=200).fund(3)
    index = decision.write_sheets(tmp_path / "sheets")
    assert sorted(index["name"]) == sorted(labels)
    assert index["file"].str.lower().is_unique
    assert index["file"].str.fullmatch(r"unit[\w-]{0,70}\.html").all()
    for row in index.itertuples():
        page = (tmp_path / "sheets" / row.file).read_text(encoding="utf-8")
        assert words(page).startswith(f"Unit {row.name} ")
        assert "<script" not in page
    assert "'=1+1" in (tmp_path / "sheets" / "index.csv").read_text(encoding="utf-8")


def test_the_sheets_appear_whole_and_replace_nothing(tmp_path, monkeypatch):
    decision = calls.posterior([2, 1, 0], draws=200).fund(1)
    with pytest.raises(er.InputError, match="exists"):
        decision.write_sheets(tmp_path)
    monkeypatch.setattr("ermodel.results.explanations.files.write_csv", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        decision.write_sheets(tmp_path / "sheets")
    assert list(tmp_path.iterdir()) == []
