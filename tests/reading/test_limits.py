import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ermodel.reading import read_survey
from ermodel.tables.limits import LIMITS

CAPPED = """
import json, resource, sys
from ermodel.errors import InputError
from ermodel.reading import read_survey, read_votes

in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + int(sys.argv[1]) * 2**20,) * 2)
results = []
for path in sys.argv[2:]:
    try:
        results.append(read_votes(path, best="high").describe())
    except InputError as error:
        results.append(str(error))
print(json.dumps(results))
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")


def read_capped(paths, megabytes):
    """What becomes of each file, given only so much more memory and a minute."""
    command = [sys.executable, "-c", CAPPED, str(megabytes), *map(str, paths)]
    environment = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}
    return json.loads(subprocess.check_output(command, timeout=60, env=environment))


def edited(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    parts[part] = parts[part].replace(old, new, 1)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def with_cell(path, address, **attributes):
    book = openpyxl.load_workbook(path)
    for name, value in attributes.items():
        setattr(book.active[address], name, value)
    book.save(path)
    return path


@linux
def test_input_beyond_a_limit_is_refused_in_little_memory(write, workbook, long_votes):
    def book(name):
        return workbook({"S": long_votes}, name)

    huge, bomb = write("", "huge.csv"), book("bomb.xlsx")
    with huge.open("wb") as stream:
        stream.truncate(LIMITS["bytes"] + 1)
    with (
        zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as part,
    ):
        for _ in range(501):
            part.write(bytes(1_000_000))
    repeated = b'<table:table-row table:number-rows-repeated="9000000">'
    cases = {
        huge: "500,000,000",
        bomb: "once unpacked",
        write(long_votes + "a,b,1\n" * LIMITS["rows"], "long.csv"): "rows or more",
        write("," * 20_000 + long_votes, "wide.csv"): "columns or more",
        write(long_votes * 2000 + "," * 9000, "ragged.csv"): "cells or more",
        with_cell(book("far.xlsx"), "CA1000000", value=1): "stray cells",
        with_cell(book("corner.xlsx"), "XFD1048576", value=1): "stray cells",
        edited(book("repeat.ods"), "content.xml", b"<table:table-row>", repeated): "stray cells",
        # Neither a declared range nor a format far away is data.
        edited(
            book("range.xlsx"), "xl/worksheets/sheet1.xml", b"A1:C9", b"A1:XFD1048576"
        ): "8 votes",
        with_cell(book("format.xlsx"), "XFD1048576", number_format="0.0"): "8 votes",
    }
    for words, result in zip(cases.values(), read_capped(cases, 300), strict=True):
        assert words in result


@linux
@pytest.mark.slow
def test_two_million_votes_on_many_proposals_are_read_in_a_gigabyte(write):
    rows = (f"P{i // 10},R{i % 997},{i % 6 + 1}\n" for i in range(2_000_000))
    path = write("proposal,assessor,grade\n" + "".join(rows))
    assert read_capped([path], 1000) == ["2,000,000 votes on 200,000 proposals by 997 assessors."]


def test_too_many_units_are_refused(refused):
    sites = pd.DataFrame({"site": np.arange(LIMITS["units"] + 1), "count": 1})
    refused(["units", "1,000,000"], read_survey, sites)
