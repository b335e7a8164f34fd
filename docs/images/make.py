"""Draws the manual's pictures: `python docs/images/make.py [NAME ...]`, by default all of them."""

import sys
from pathlib import Path

import ermodel as er
from ermodel.studies.registry import STUDIES


def funding():
    return er.fit_panel(er.simulate_call().table, best="high").fund("30%")


def funnel():
    table = er.simulate_league(sizes=(40, 2000), likelihood="binomial").table
    return er.fit_league(table, best="low", centre="constant").flag(worse_than=0.11)


def pooling():
    table = er.simulate_league(shape="flattening").table
    columns = {name: name for name in ("unit", "estimate", "se", "size")}
    return er.fit_league(table, **columns, best="high").flag(bottom=10)


def save(name, result):
    kind = name if name == "pooling" else None
    result.plot(kind).savefig(Path(__file__).with_name(f"{name}.png"), dpi=110)


if __name__ == "__main__":
    examples = {"funding": funding, "funnel": funnel, "pooling": pooling}
    for name in sys.argv[1:] or [*examples, *STUDIES]:
        save(name, examples[name]() if name in examples else er.run_study(name))
