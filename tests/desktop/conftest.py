import pytest

from caseway_desktop.jobs.pool import ChildPool


@pytest.fixture(scope="session")
def warm_pools():
    """Shared by the tests' windows, since starting a child takes a second."""
    pools = ChildPool((), keep=2), ChildPool((), keep=1)
    yield pools
    for pool in pools:
        pool.close()


@pytest.fixture
def bench(qtbot, tmp_path, warm_pools):
    """A window. A test that expects a job to fail empties `bench.failures`."""
    from tests.desktop.bench import Bench

    bench = Bench(tmp_path)
    jobs = bench.session.jobs
    own_pools = jobs.engine, jobs.layout
    jobs.engine, jobs.layout = warm_pools
    yield bench
    bench.settle()
    jobs.engine, jobs.layout = own_pools
    bench.close()
    assert not jobs.busy
    bench.window.deleteLater()
    assert not bench.failures


@pytest.fixture
def save_as(monkeypatch):
    """Answer the next file dialogs with a path."""
    from PySide6.QtWidgets import QFileDialog

    def answer(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        return path

    return answer
