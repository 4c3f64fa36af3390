"""The section on where the user's own games stand among the known ones."""

from collections.abc import Sequence

import pandas as pd

from reports.document import Notes, Part, Section, TableBlock, compare_command, slug
from reports.ranking import shipped
from reports.ranking.columns import by_engines, local_first
from reports.ranking.standing import Placing, in_a_sentence, placings
from reports.report_data import ReportData

MOST_WITH_FILES = 8  # games whose tables are also written beside the page
INTRODUCTION = (
    "These measures describe a game as engines play it. They rank it, and are no verdict on how people play it."
)


def section(data: ReportData) -> Section:
    """Make a subsection for each of the user's games. Without any, the section is empty."""
    parts: list[Part] = []
    if data.own_games:
        parts.append(INTRODUCTION + shipped.remark(local_first(data.measures[by_engines(data.measures)])))
    for number, game in enumerate(data.own_games):
        places = placings(data.measures, game, data.own_games)
        grounds = _table_and_warnings(game, places, has_files=number < MOST_WITH_FILES)
        parts.append(Section(f"standing-{slug(game)}", game, [in_a_sentence(game, places), *grounds], folded=True))
    return Section("your-games", "Your games in other measures", parts)


def _table_and_warnings(game: str, places: Sequence[Placing], has_files: bool) -> list[Part]:
    if not places:
        return []
    table = pd.DataFrame(
        {
            "measure": place.measure,
            "value": place.value,
            "value low": place.low,
            "value high": place.high,
            "rank": place.rank,
            "of": place.games,
            "clearly below": ", ".join(place.above),
            "not told from": ", ".join(place.overlap),
            "clearly above": ", ".join(place.below),
        }
        for place in places
    )
    caption = f"Where {game} stands. It is clearly above or below a game where their intervals do not overlap."
    warnings = [f"{place.measure}: {warning}" for place in places for warning in place.warnings]
    command = compare_command(table["measure"])
    return [TableBlock(f"standing-{slug(game)}", caption, table, command, has_files=has_files), Notes(warnings)]
