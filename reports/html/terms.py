"""Putting plain names in a page's text, and linking each term to its meaning."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

from reports.document import Term
from reports.ranking.plain_names import plain_name, plainly

_LINK = Markup('<a class="term" href="#{}">{}</a>')


class Wording:
    """The wording of a page whose glossary has these terms. A page without any keeps the names that commands use."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._anchors = {name.lower(): term.anchor for term in terms for name in (term.name, *term.also)}
        longest_first = sorted(self._anchors, key=len, reverse=True)
        names = "|".join(map(re.escape, longest_first))
        self._any_term = re.compile(rf"(?<![\w'/-])(?P<term>{names})s?(?![\w/-])", re.IGNORECASE)

    def plain(self, text: str) -> str:
        """Put plain names in a text that cannot hold a link, such as a figure's alternative text."""
        return plainly(text) if self._anchors else text

    def name(self, name: str) -> str:
        """Return the plain form of a heading or a cell that is a single name."""
        return plain_name(name) if self._anchors else name

    def anchor(self, name: str) -> str | None:
        """Return the id of the glossary's entry for the first term in a heading or a cell, if it has a term."""
        match = self._any_term.search(self.name(name))
        if match is None:
            return None
        return self._anchors.get(match["term"].lower())

    def linked(self, text: str) -> Markup:
        """Write a text as HTML with plain names, in which the first use of each term links to its meaning."""
        if not self._anchors:
            return escape(text)
        text = plainly(text)
        linked_anchors = set()
        pieces = []
        position = 0
        for match in self._any_term.finditer(text):
            anchor = self._anchors.get(match["term"].lower())
            if anchor and anchor not in linked_anchors:
                pieces.append(escape(text[position : match.start()]))
                pieces.append(_LINK.format(anchor, match[0]))
                position = match.end()
                linked_anchors.add(anchor)
        pieces.append(escape(text[position:]))
        return Markup().join(pieces)
