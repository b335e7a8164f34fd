"""Reading plots and reports back, and the results that the tests of views share."""

import gzip
import json
import re
from base64 import b64decode
from functools import cache
from html import unescape
from xml.etree import ElementTree

import numpy as np
from matplotlib.text import Text

import ermodel as er

AWKWARD = [
    "<script>alert(1)</script>",
    "$x^$",
    "a & b",
    "_x",
    r"\$1 to $2",
    "北京大学",
    "{{ 7*7 }}",
]


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def rows(ax):
    """The labels beside an axes' rows, from the top."""
    return [text.get_text() for text in ax.texts]


def report_of(result, folder, **options):
    result.report(folder / "report.html", **options)
    return (folder / "report.html").read_text(encoding="utf-8")


def words(page):
    """What a reader sees of a page, apart from its pictures."""
    body = re.sub(r"<(script|style|title)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def opened_rows(page):
    """The words that each row of the table shows when it is opened."""
    packed = re.search(r'id="explanations">([^<]*)<', page)
    return list(map(words, json.loads(gzip.decompress(b64decode(packed[1]))))) if packed else []


def section(page, name):
    return words(re.search(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1])


def pictures(page):
    """The texts in each kind of picture."""
    found = {}
    for kind, data in re.findall(r'data-kind="(\w*)">.*?base64,([^"]*)"', page, re.DOTALL):
        elements = ElementTree.fromstring(b64decode(data)).findall(".//{*}text")
        found.setdefault(kind, []).extend("".join(own.itertext()) for own in elements)
    return found


def long_labels(count):
    return [f"Wide Mechanisms of {'Immunity ' * 12}in Alpine lakes, {n}" for n in range(count)]


@cache
def draws(count, long=False):
    values = np.random.default_rng(0).normal(np.linspace(3, 0, count), 0.5, (400, count))
    return er.from_draws(
        values, best="high", labels=long_labels(count) if long else None, quiet=True
    )


@cache
def league(method="empirical"):
    table = er.simulate_league(40, shape="steepening").table
    columns = {name: name for name in ("unit", "estimate", "se", "size")}
    return er.fit_league(table, **columns, best="high", method=method, quiet=True)


@cache
def survey():
    table = er.simulate_survey(20, sd=0.4).table
    return er.fit_sites(table, site="site", count="total", effort="visits", quiet=True)


@cache
def unconverged():
    votes = er.simulate_call(6).table
    return er.fit_panel(votes, best="high", max_draws=20, allow_unconverged=True, quiet=True)
