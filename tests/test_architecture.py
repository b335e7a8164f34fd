"""Imports between the packages run one way, as docs/architecture.md says."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "ermodel"
# Each may import only those before it, inside functions and for type checkers too.
ORDER = [
    *("errors", "arrays", "parallel", "progress", "text"),
    *(
        "tables",
        "reading",
        "families",
        "sampling",
        "ranks",
        "decisions",
        "planning",
        "checks",
        "storage",
    ),
    *("results", "views", "audit", "api", "studies", "cli", "__main__"),
]
SEAM = ("results/result.py", "views")  # by which a result shows itself


def imported(node, package, types=True):
    """The names that are imported anywhere; without `types`, only those imported at run time."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")) if not types:
            children = node.orelse
        case ast.Import():
            return [alias.name for alias in node.names]
        case ast.ImportFrom():
            module = resolve_name("." * node.level + (node.module or ""), package)
            return [f"{module}.{alias.name}" for alias in node.names]
        case _:
            children = ast.iter_child_nodes(node)
    return [name for child in children for name in imported(child, package, types)]


def package_of(file):
    return ".".join(["ermodel", *file.parent.parts])


def against_the_flow(file, tree):
    """The later packages that this file, named from within ermodel/, imports."""
    own = file.parts[0].removesuffix(".py")
    names = imported(tree, package_of(file))
    found = {name.split(".")[1] for name in names if name.startswith("ermodel.")}
    # The public names at the top lead to the API.
    packages = {name if name in ORDER else "api" for name in found - {"__version__"}}
    return packages & set(ORDER[ORDER.index(own) + 1 :])


@cache
def trees():
    files = (path for path in SOURCE.rglob("*.py") if path != SOURCE / "__init__.py")
    return {path.relative_to(SOURCE): ast.parse(path.read_bytes()) for path in files}


def test_every_package_has_its_place_in_the_order():
    assert {file.parts[0].removesuffix(".py") for file in trees()} == set(ORDER)


def test_imports_point_only_back_along_the_flow_but_for_one_seam():
    found = {
        (file.as_posix(), package)
        for file, tree in trees().items()
        for package in against_the_flow(file, tree)
    }
    assert found == {SEAM}


def test_no_modules_import_each_other_in_a_circle():
    files = {f"{package_of(file)}.{file.stem}".removesuffix(".__init__"): file for file in trees()}
    graph = {}
    for module, file in files.items():
        names = imported(trees()[file], package_of(file), types=False)
        homes = {name if name in files else name.rpartition(".")[0] for name in names}
        graph[module] = {home for home in homes if (file.as_posix(), *home.split(".")[1:2]) != SEAM}
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle
    assert "ermodel.results.decisions.fund" in graph["ermodel.results.ranking"]


def test_views_read_no_private_state():
    found = [
        f"{file}: {ast.unparse(node)}"
        for file, tree in trees().items()
        for node in ast.walk(tree)
        if file.parts[0] == "views" and isinstance(node, ast.Attribute)
        if re.match("_[a-z]", node.attr) and ast.unparse(node.value) != "self"
    ]
    assert found == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import ermodel.views.plots", {"views"}),
        ("from ermodel import views, fit_panel, __version__", {"views", "api"}),
        ("from ..views.plots import kinds", {"views"}),
        ("class A:\n    from ermodel.views import plots", {"views"}),
        ("from ermodel.tables import Units", set()),
        ("def show():\n    from ermodel.views import plots", {"views"}),
        ("if TYPE_CHECKING:\n    from ermodel.views import plots", {"views"}),
    ],
)
def test_the_check_sees_every_way_to_import(text, expected):
    assert against_the_flow(Path("ranks/new.py"), ast.parse(text)) == expected
