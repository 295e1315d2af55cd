import gzip
from pathlib import Path

import pytest

from solver import Workspace


@pytest.fixture
def second(workspace_path):
    """The workspace that version 0.2 wrote, which `cli` uses too."""
    packed = Path(__file__).parent / "0.2" / "workspace.db.gz"
    workspace_path.write_bytes(gzip.decompress(packed.read_bytes()))
    with Workspace(workspace_path) as workspace:
        yield workspace
