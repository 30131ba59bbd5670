import pytest
import sklearn.neighbors  # noqa: F401
from threadpoolctl import threadpool_limits

import caseway


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On these small inputs more threads only spin. It binds the libraries loaded so far."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def families():
    return caseway.random_nets(count=48, families=4, seed=3)


@pytest.fixture(scope="session")
def trained(families):
    return caseway.embed_nets(families, pattern="{family}_*")


@pytest.fixture(scope="session")
def counted(families):
    return caseway.embed_nets(families, method="structural")
