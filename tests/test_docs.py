"""The manual's examples run, its links lead somewhere, and its references are complete.

Each page runs from top to bottom in an empty folder: Python blocks in one namespace, and the
`ermodel` lines of `sh` blocks as commands. Other lines, such as installs, are not run.

- A block that opens with "```sh not-run" or "```python not-run" is only parsed. So is every
  `ermodel study`, which takes minutes.
- A command may name a file in SAMPLES without making it first.
- `$HASH` is the hash of the last decision record that a command printed.
"""

import argparse
import dataclasses
import inspect
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

import nbformat
import pytest

import ermodel as er
from ermodel.cli import build_parser, run
from ermodel.reading import read_league, read_survey, read_votes
from ermodel.results.families import FAMILIES
from ermodel.sampling.settings import Settings
from notebooks.refresh import NOTEBOOKS
from tests.calls import skip_reports

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def hospitals():
    table = er.simulate_league(40, sizes=(40, 800), likelihood="binomial").table
    table["expected"] = table["size"] / 10
    return table.rename(columns={"unit": "hospital", "events": "deaths", "size": "cases"})


def visits():
    table = er.simulate_survey(20, sd=0.5, visits=(2, 4), by_visit=True).table
    table["visit"] = table.groupby("site").cumcount() + 1
    return table.pivot(index="site", columns="visit", values="count").add_prefix("y").reset_index()


SAMPLES = {
    "votes": lambda: er.simulate_call(20, assessors=5, votes=4).table,
    "hospitals": hospitals,
    "survey": lambda: er.simulate_survey(20, sd=0.5).table,
    "visits": visits,
}


def provide(file):
    if file.stem in SAMPLES and file.suffix in (".csv", ".xlsx") and not file.exists():
        table = SAMPLES[file.stem]()
        (table.to_csv if file.suffix == ".csv" else table.to_excel)(file, index=False)


def commands(block):
    """The arguments of each `ermodel` line, up to any pipe or redirection."""
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("ermodel "):
            yield shlex.split(re.split(r" [>|] ", line)[0], comments=True)[1:]


def text_of(path):
    if path.suffix != ".ipynb":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=name_of)
@pytest.mark.slow
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if page.name not in ("README.md", "plots.md"):
        skip_reports(monkeypatch)
    text, namespace, published = text_of(page), {"__name__": "example"}, ""
    for block in BLOCK.finditer(text):
        language, marks, body = block.groups()
        live = "not-run" not in marks
        if language == "python":
            above = "\n" * text.count("\n", 0, block.start(3))  # so a traceback has the page's line
            code = compile(above + body, str(page), "exec")
            if live:
                exec(code, namespace)
        for words in commands(body) if language == "sh" else ():
            if words[-1] in ("--help", "--version"):
                continue
            build_parser().parse_args(words)
            if live and words[0] != "study":
                for word in words:
                    provide(Path(word))
                status = run([word.replace("$HASH", published) for word in words])
                printed = capsys.readouterr()
                assert status == 0, f"ermodel {shlex.join(words)}\n{printed.err}{printed.out}"
                published = [published, *re.findall(r"record: (\w{64})", printed.out)][-1]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link's file and anchor."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", text_of(page))):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", [*PAGES, *NOTEBOOKS], ids=name_of)
def test_links_and_images_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_notebook_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert [name_of(p) for p in [*PAGES, *NOTEBOOKS] if p not in linked and p.parent != ROOT] == []


def words_in_code(page):
    spans = re.findall(r"`([^`]+)`", BLOCK.sub("", text_of(ROOT / "docs" / page)))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def parameters(function):
    every = inspect.signature(function).parameters.values()
    return {each.name for each in every if each.kind != each.VAR_KEYWORD} - {"self"}


def public_names(thing):
    """A function's parameters; or a class's members, and its methods' parameters."""
    if not inspect.isclass(thing):
        return parameters(thing)
    names = set(dir(thing)) - {*dir(Exception), *dir(Mapping)}
    if dataclasses.is_dataclass(thing):
        names |= {field.name for field in dataclasses.fields(thing)}
    names = {name for name in names - INTERNAL if not name.startswith("_")}
    methods = filter(inspect.isfunction, (getattr(thing, name, None) for name in names))
    return names.union(*map(parameters, methods))


# What ermodel's own layers call on a result. They may change in any release.
INTERNAL = {
    *("approximations", "notes", "of", "plot_kind", "posterior", "refit", "require_converged"),
    *("body", "cautions", "spec", "standings", "tabulate", "earlier_report", "shared_columns"),
}


def test_the_api_reference_has_every_public_name():
    names = {name for name in dir(er) if not name.startswith("_")}
    things = [*(getattr(er, name) for name in names), read_votes, read_league, read_survey]
    things += [family.ranking for family in FAMILIES.values()]
    names = names.union(*map(public_names, things), parameters(Settings))
    assert sorted(names - words_in_code("api.md")) == []


def test_the_command_reference_has_every_option_and_no_other():
    parser = build_parser()
    (chooser,) = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    actions = [a for each in (parser, *chooser.choices.values()) for a in each._actions]
    options = {name for a in actions for name in a.option_strings if name.startswith("--")}
    choices = {choice for action in actions for choice in action.choices or ()}
    documented = words_in_code("command.md")
    assert {word for word in documented if word.startswith("--")} == options
    assert sorted(choices - documented) == []
