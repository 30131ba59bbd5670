import pytest

import caseway


@pytest.fixture(scope="session")
def book(shared):
    return caseway.read(shared / "docel" / "book-publication.xlsx")


@pytest.fixture(scope="session")
def shipping(shared):
    return caseway.read(shared / "docel" / "shipping-method.xlsx")
