import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("ERMODEL_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder with real data and reference results, which the project does not ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"no real data: {SHARED} is absent")
    return SHARED
