import re
from urllib.parse import urlsplit

import pytest
from tests.docs.pages import PAGES, ROOT, addresses_in


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_image_resolves(page):
    for address in map(urlsplit, addresses_in(page)):
        if not address.scheme:
            target = (ROOT / page).parent / address.path if address.path else ROOT / page
            assert target.is_file(), address.geturl()
            assert not address.fragment or address.fragment in anchors_of(target), address.geturl()
