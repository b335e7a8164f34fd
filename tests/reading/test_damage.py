"""However a table is damaged, it is either read soundly or refused with an InputError."""

import io
import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ermodel.errors import InputError
from ermodel.reading import read_league, read_survey, read_votes
from ermodel.tables import League, Votes

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(
    max_examples=int(os.environ.get("ERMODEL_EXAMPLES", "250")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

LONG = "panel,proposal,assessor,grade,cost\nx,a,u,1,5\nx,a,v,2,5\nx,b,u,3,6\ny,a,w,6,7\ny,b,w,4,8"
WIDE = "proposal,cost,v1,v2,v3\na,5,A,AB,\nb,6,B,C,D\nc,7,BC,,A"
TOTALS = "unit,y,n,e,cost\na,1,10,2,5\nb,4,20,3,6\nc,0,15,1,7"
PEOPLE = "unit,y,n,e,cost\na,1,9,0.5,5\na,0,9,0.2,5\nb,0,8,0.4,6\nb,1,8,0.6,6"
INFO = pd.DataFrame({"unit": list("abc"), "title": list("xyz")})
LEAGUES = [
    {"estimate": "y"},
    {"estimate": "y", "size": "n"},
    {"estimate": "y", "se": "e"},
    {"estimate": "y", "sd": "e", "size": "n"},
    {"events": "y"},
    {"events": "y", "size": "n", "info": INFO},
    {"events": "y", "expected": "e"},
    {"events": "y", "expected_percent": "e"},
    {"events": "y", "expected_percent": "n", "size": "cost"},
]
CASES = st.one_of(
    st.sampled_from(
        [
            (LONG, read_votes, {"best": "high"}),
            (LONG, read_votes, {"best": "low", "separate_panels": True, "repeated_votes": True}),
            (LONG, read_votes, {"best": "low", "criteria": "grade=1,cost=2", "where": "panel=x"}),
            (WIDE, read_votes, {"assessor_labels": "per-proposal"}),
            (WIDE, read_votes, {"assessor_columns": "*", "assessor_labels": "shared", "drop": "c"}),
        ]
    ),
    st.tuples(
        st.sampled_from([TOTALS, PEOPLE]),
        st.just(read_league),
        st.sampled_from([options | {"best": "low"} for options in LEAGUES]),
    ),
    st.sampled_from(
        [
            (PEOPLE, read_survey, {"site": "unit", "count": "y", "effort": "e"}),
            (TOTALS, read_survey, {"site": "unit", "count": "?"}),
        ]
    ),
)
AWKWARD = [
    *["", " ", "NA", "COI", "Total", "Mean", "a", "A", "a/b", "grade", "unit", "panel", "yes"],
    *["0", "1", "-1", "0.5", "1,5", "1.000", "1,000", "5%", "1e308", "1e99", "1e-320", "inf", "²"],
    *['"', '""', ",", ";", "\t", "\n", "\r", "\0", "[", "9" * 400, "é" * 20],
]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=4)
VALUES = (
    TEXTS | st.floats() | st.integers() | st.sampled_from([None, pd.NA, pd.NaT, True, "\ud800"])
)


def damaged(data, text, cells):
    grid = [line.split(",") for line in text.split("\n")]
    for _ in range(data.draw(st.integers(1, 3))):
        row = data.draw(st.integers(0, len(grid) - 1))
        column = data.draw(st.integers(0, len(grid[0]) - 1))
        harm = data.draw(st.sampled_from(["cell", "cell", "cell", "column", "repeat", "cut"]))
        if harm == "repeat":
            grid.append(list(grid[row]))
        elif harm == "cut":
            del grid[row + 1 :]
        else:
            value = data.draw(cells)
            for line in [grid[row]] if harm == "cell" else grid[1:]:
                line[column] = value
    return grid


def check_sound_or_refused(read, source, options):
    try:
        table = read(source, **options)
    except InputError:
        return
    assert len(set(table.units.names)) == len(table.units) >= 2
    assert len(table.sha256()) == 64
    if isinstance(table, Votes):
        assert ((table.scale.low <= table.grade) & (table.grade <= table.scale.high)).all()
        assert set(table.proposal) == set(range(len(table.units)))
        assert set(table.assessor) == set(range(len(table.assessors)))
        assert all(len(panel.grade) for panel in table.by_panel().values())
    elif isinstance(table, League):
        assert np.isfinite(table.observed).all()
        for values in (table.se, table.size, table.expected):
            assert values is None or (np.isfinite(values) & (values > 0)).all()
    else:
        assert ((table.count >= 0) & (table.effort > 0)).all()
        assert set(table.site) == set(range(len(table.units)))
    try:
        costs = table.units.costs("cost")
    except InputError:
        return
    assert (np.isfinite(costs) & (costs > 0)).all()


def spliced(data, content):
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.sampled_from([0, 1, 2, 5, len(content)]))
    insert = data.draw(st.binary(max_size=3) | TEXTS.map(str.encode))
    return content[:start] + insert + content[end:]


@seeded
@given(case=CASES, data=st.data())
@pytest.mark.slow
def test_damaged_cells_in_a_file(write, case, data):
    text, read, options = case
    separator = data.draw(st.sampled_from(",;\t"))
    content = "\n".join(separator.join(row) for row in damaged(data, text, TEXTS))
    check_sound_or_refused(read, write(content), options)


@seeded
@given(case=CASES, data=st.data())
def test_damaged_cells_in_a_frame(case, data):
    text, read, options = case
    header, *rows = damaged(data, text, VALUES)
    frame = pd.DataFrame(rows, columns=pd.Index(header, dtype=object), dtype=object)
    check_sound_or_refused(read, frame, options)


@seeded
@given(case=CASES, data=st.data())
def test_damaged_bytes_in_a_file(write, case, data):
    text, read, options = case
    encoding = data.draw(st.sampled_from(["utf-8", "utf-16"]))
    check_sound_or_refused(read, write(spliced(data, text.encode(encoding))), options)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_damaged_workbooks(write, workbook, suffix):
    content = workbook({"a": WIDE, "b": WIDE}, f"book.{suffix}").read_bytes()

    @settings(seeded, max_examples=seeded.max_examples // 2)
    @given(data=st.data())
    def check(data):
        inside = suffix != "xls" and data.draw(st.booleans())
        broken = with_damaged_part(data, content) if inside else spliced(data, content)
        check_sound_or_refused(read_votes, write(broken), {"assessor_labels": "shared"})

    check()


def with_damaged_part(data, content):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(result, "w") as broken:
        victim = data.draw(st.sampled_from(whole.namelist()))
        for name in whole.namelist():
            broken.writestr(
                name, spliced(data, whole.read(name)) if name == victim else whole.read(name)
            )
    return result.getvalue()
