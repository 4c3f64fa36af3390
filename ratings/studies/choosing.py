"""Writing the tables of the manual's page `choosing.md` from the catalogue of measures.

Run `python -m ratings.studies.choosing` in a checkout, or `make reference`. Each table stands between two comments in
the page, and the text around them is left as it is.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from ratings_data.catalogue import MEASURES, Family, measure_names

PAGE = Path(__file__).parents[2] / "docs" / "guide" / "choosing.md"

_TABLE = re.compile(r"(?P<start><!-- table: (?P<name>.+?) -->\n).*?(?P<end><!-- end of table -->)", re.DOTALL)


def with_current_tables(page: str) -> str:
    """Return the text of the page with each of its tables written anew."""
    tables = {
        "recommended from results": _table(measure_names(Family.RESULTS, recommended=True), "Answers"),
        "recommended from self-play": _table(measure_names(Family.SELFPLAY, recommended=True), "Answers"),
        "not recommended": _table(measure_names(recommended=False), "Why not"),
    }
    return _TABLE.sub(lambda match: match["start"] + tables[match["name"]] + match["end"], page)


def _table(names: Sequence[str], advice_heading: str) -> str:
    lines = [f"| Measure | {advice_heading} | In a report | From |", "|---|---|---|---|"]
    for name in names:
        measure = MEASURES[name]
        link = f"[`{name}`](../{measure.page})"
        lines.append(f"| {link} | {measure.advice} | {measure.plain_name} | {measure.source} |")
    return "\n" + "\n".join(lines) + "\n\n"


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
