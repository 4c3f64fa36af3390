"""Where the user's own games stand among the known ones."""

import pandas as pd

from reports.document import Notes, Part, Section, TableBlock, compare_command, estimates, slug
from reports.ranking import shipped
from reports.ranking.columns import by_engines, local_first
from reports.ranking.standing import in_a_sentence, standing
from reports.report_data import ReportData


def section(data: ReportData) -> Section:
    parts: list[Part] = []
    answers = []
    for game in data.own_games:
        rows = standing(data.measures, game, data.own_games)
        answers.append(in_a_sentence(game, rows))
        parts.append(
            Section(f"standing-{slug(game)}", game, [answers[-1], *(_details(game, rows) if len(rows) else [])])
        )
    about = "These measures describe a game as engines play it. They rank it, and are no verdict on how people play it."
    about += shipped.label(local_first(data.measures[by_engines(data.measures)]))
    return Section("your-games", "Your games", [about, *parts] if parts else [], answers)


def _details(game: str, rows: pd.DataFrame) -> list[Part]:
    sides = {"clearly below": "above", "not told from": "overlap", "clearly above": "below"}
    frame = pd.DataFrame(
        {"measure": rows["measure"], **estimates("value", rows), "rank": rows["rank"], "of": rows["of"]}
        | {heading: rows[side].map(", ".join) for heading, side in sides.items()}
    )
    caption = f"Where {game} stands. It is clearly above or below a game where their intervals do not overlap."
    notes = [f"{name}: {text}" for name, texts in zip(rows["measure"], rows["warnings"], strict=True) for text in texts]
    command = compare_command(rows["measure"])
    return [TableBlock(f"standing-{slug(game)}", caption, frame, command), Notes(notes)]
