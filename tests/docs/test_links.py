from urllib.parse import urlsplit

import pytest
from tests.docs.pages import PAGES, ROOT, addresses_in

from caseway_desktop import manual
from caseway_desktop.manual import topics
from caseway_desktop.manual.pages import pages, sections_of

DOCS = ROOT / "docs"


def resolved(address, page):
    """The file that an address leads to, having checked that it has the heading."""
    address = urlsplit(address)
    target = (page.parent / address.path).resolve() if address.path else page
    assert target.is_file(), address.geturl()
    if address.fragment:
        assert address.fragment in [s.anchor for s in sections_of(target)], address.geturl()
    return target


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_image_resolves(page):
    for address in addresses_in(page):
        if not urlsplit(address).scheme:
            target = resolved(address, ROOT / page)
            # Only docs/ is installed with the program.
            assert page == "README.md" or target.is_relative_to(DOCS), address


def test_every_page_is_in_the_contents_and_every_picture_on_a_page():
    assert set(addresses_in("docs/README.md")) == set(pages()) - {manual.CONTENTS}
    shown = {address.rpartition("/")[2] for page in PAGES for address in addresses_in(page)}
    assert {path.name for path in (DOCS / "images").iterdir()} <= shown


def test_every_address_that_the_window_opens_resolves():
    tables = (topics.OF_VIEWS, topics.OF_GROUPS, topics.OF_ACTIONS)
    named = [manual.TOUR, manual.KEYS, topics.FILTERS, topics.REPORTS]
    for address in named + [address for table in tables for address in table.values()]:
        resolved(address, DOCS / manual.CONTENTS)
