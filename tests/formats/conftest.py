import pytest

import caseway
from caseway import progress


@pytest.fixture(autouse=True)
def quiet():
    """Warnings are checked through `read_warnings`."""
    with progress.monitored(progress.QuietMonitor()):
        yield


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read that file."""

    def save_and_read(content, name="log.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return caseway.read(path, **options)

    return save_and_read
