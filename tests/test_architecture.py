"""Imports between the packages run one way, as docs/architecture.md says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "ermodel"
# Each may import only those before it, when its module is loaded.
ORDER = [
    *("errors", "arrays", "parallel", "progress"),
    *("text", "tables", "reading", "families", "sampling", "ranks", "decisions", "checks"),
    *("storage", "results", "studies", "views", "audit", "api", "cli", "__main__"),
]
# The calibration study tests the fit that users get, so it goes through their door.
EXCEPTIONS = {("studies/calibration.py", "api"), ("studies/league_traps.py", "api")}


def loaded(node, package):
    """The names that are imported on loading: not within functions, nor for type checkers."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return []
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            children = node.orelse
        case ast.Import():
            return [alias.name for alias in node.names]
        case ast.ImportFrom():
            module = resolve_name("." * node.level + (node.module or ""), package)
            return [f"{module}.{alias.name}" for alias in node.names]
        case _:
            children = ast.iter_child_nodes(node)
    return [name for child in children for name in loaded(child, package)]


def against_the_flow(file, text):
    """The later packages that this file, named from within ermodel/, imports."""
    own = file.parts[0].removesuffix(".py")
    names = loaded(ast.parse(text), ".".join(["ermodel", *file.parent.parts]))
    imported = {name.split(".")[1] for name in names if name.startswith("ermodel.")}
    # The public names at the top lead to the API.
    packages = {name if name in ORDER else "api" for name in imported - {"__version__"}}
    return packages & set(ORDER[ORDER.index(own) + 1 :])


def files():
    found = (path.relative_to(SOURCE) for path in SOURCE.rglob("*.py"))
    return [file for file in found if file != Path("__init__.py")]


def test_every_package_has_its_place_in_the_order():
    assert {file.parts[0].removesuffix(".py") for file in files()} == set(ORDER)


def test_imports_point_only_back_along_the_flow():
    found = {
        (file.as_posix(), package)
        for file in files()
        for package in against_the_flow(file, (SOURCE / file).read_text(encoding="utf-8"))
    }
    assert found == EXCEPTIONS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import ermodel.views.text", {"views"}),
        ("from ermodel import views, fit_panel, __version__", {"views", "api"}),
        ("from ..views.text import summary", {"views"}),
        ("class A:\n    from ermodel.views import text", {"views"}),
        ("from ermodel.tables import Units", set()),
        ("def show():\n    from ermodel.views import text", set()),
        ("if TYPE_CHECKING:\n    from ermodel.views import text", set()),
    ],
)
def test_the_check_sees_every_way_to_import(text, expected):
    assert against_the_flow(Path("ranks/new.py"), text) == expected
