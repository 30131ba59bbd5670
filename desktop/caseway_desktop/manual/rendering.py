"""A page as the subset of HTML that Qt shows, in the colours of the theme."""

import re
from dataclasses import asdict
from importlib import resources
from string import Template

from markdown_it import MarkdownIt

from caseway_desktop import theme
from caseway_desktop.manual.pages import Section, pages

# Qt pads no block but a table's cell, and sizes a table only by its attributes.
_FOR_QT = {
    "<table>": '<table width="100%" cellspacing="0">',
    "<pre>": '<table width="100%" cellspacing="0"><tr><td class="code"><pre>',
    "\n</code></pre>": "</code></pre></td></tr></table>",
}
_PICTURE = re.compile(r'<p>(<img src="([^"]*)"[^>]*>)</p>')
_MARKDOWN = MarkdownIt(options_update={"html": False}).enable("table")


def page_html(page: str) -> str:
    html = "".join(map(_section_html, pages()[page]))
    for usual, wanted in _FOR_QT.items():
        html = html.replace(usual, wanted)
    return _PICTURE.sub(r'<p class="picture"><a href="\2">\1</a></p>', html)


def style_sheet() -> str:
    sheet = (resources.files("caseway_resources") / "manual.css").read_text("utf-8")
    return Template(sheet).substitute(asdict(theme.current()))


def _section_html(section: Section) -> str:
    html = _MARKDOWN.render(section.markdown)
    return html.replace(">", f'><a name="{section.anchor}"></a>', 1)
