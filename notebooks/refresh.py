"""Run the notebooks, all or those named, and store them with their outputs.

python notebooks/refresh.py [NOTEBOOK ...]
"""

import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


def execute(path, folder):
    """The notebook with fresh outputs, run in `folder`. An error in a cell is raised."""
    notebook = nbformat.read(path, as_version=4)
    # With no folders to search, the only kernel is that of the running interpreter.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=600,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
    )
    client.execute(cwd=str(folder), cleanup_kc=True)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # a progress bar leaves an empty output behind
            cell.outputs = [o for o in cell.outputs if any(o.get("data", o).values())]
    return notebook


if __name__ == "__main__":
    for path in sys.argv[1:] or NOTEBOOKS:
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(execute(path, folder), path)
