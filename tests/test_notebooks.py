import re

import nbformat
import pytest

from notebooks.refresh import NOTEBOOKS, execute

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code(notebook) for output in cell.outputs]


def complaints(notebook):
    """What went to standard error, and warnings that a library displayed by itself."""
    texts = (
        (o, o.get("text") or o.get("data", {}).get("text/plain", "")) for o in outputs(notebook)
    )
    return [text for output, text in texts if output.get("name") == "stderr" or "Warning" in text]


def pictures(notebook):
    return sum("image/png" in output.get("data", ()) for output in outputs(notebook))


@each_notebook
@pytest.mark.slow
def test_a_notebook_runs_without_a_warning(path, tmp_path):
    fresh = execute(path, tmp_path)
    assert complaints(fresh) == []
    assert pictures(fresh) == pictures(nbformat.read(path, as_version=4)) > 0


@each_notebook
def test_a_notebook_is_stored_as_run_from_top_to_bottom(path):
    stored = nbformat.read(path, as_version=4)
    counts = [cell.execution_count for cell in code(stored)]
    assert counts == list(range(1, len(counts) + 1))
    assert complaints(stored) == []
    assert path.stat().st_size < 600_000
    text = path.read_text(encoding="utf-8")
    assert not re.findall(r"(?<![\w+/])/(?:tmp|home|root|work|usr|Users)/\S*|site-packages", text)
