"""Wording a doubt for the user. Of its offers, only those are shown that were tried on the sample and proved sound."""

import dataclasses
import re
import shlex

from ingest.errors import IngestError
from ingest.tables.judge import choose_reading
from ingest.tables.reading import Doubt, Offer
from ingest.tables.reshape.query import queried
from ingest.tables.sample import Sample
from ingest.tables.shown import record_in_words, without_controls

MOST_TRIED = 6
MOST_SHOWN = 3
_BY_HAND = (
    "Name the columns with --column ROLE=HEADER: winner and loser; player1, player2 and result or score1 and score2; "
    "match, player and place, score or amount; or player and rating. For any other shape, give a --query."
)


def advised(sample: Sample, doubt: Doubt) -> str:
    """Return the cause of a doubt, and a line for each sound offer, with the first record that it would store."""
    lines: list[str] = []
    for offer in doubt.offers[:MOST_TRIED]:
        if len(lines) < MOST_SHOWN and (first := _first_record(sample, offer)):
            lines.append(f"\n  If {offer.condition}, give {_flags(offer)}\n    first: {without_controls(first)}")
    message = str(doubt) + "".join(lines)
    if doubt.about:
        role = doubt.about[0]
        return f"{message}\n  If it is right all the same, name the {role} with --column, and it loads with a warning."
    return message if lines else f"{message} {_BY_HAND}"


def _first_record(sample: Sample, offer: Offer) -> str | None:
    """Try an offer on the sample. Return the first record in words if the reading is sound, and else None."""
    options = dataclasses.replace(
        sample.options,
        columns={**sample.options.columns, **offer.columns},
        query=offer.query or sample.options.query,
        game=offer.game or sample.options.game,
    )
    grid = sample.trial_grid()
    if offer.query and (grid.flattened or sample.options.query):  # the user's query would not see these columns
        return None
    try:
        offered = Sample(queried(grid, offer.query) if offer.query else grid, options)
        offered.is_whole = offered.is_whole and sample.is_whole
        trial = choose_reading(offered)
    except IngestError:
        return None
    if not trial.size or any(doubt.about for doubt in trial.reading.reservations):
        return None
    return record_in_words(trial.batch[:1].to_pylist()[0])


def _flags(offer: Offer) -> str:
    """Spell an offer as flags that are ready for a shell."""
    flags = []
    for role, header in offer.columns.items():
        escaped = re.sub(r'(["$`\\])', r"\\\1", header)
        flags.append(f'--column "{role}={escaped}"' if header else f"--column {role}=")
    if offer.game:
        flags.append(f"--game {offer.game}")
    if offer.query:
        needs_single_quotes = re.search(r'["$`\\!]', offer.query)
        flags.append(f"--query {shlex.quote(offer.query)}" if needs_single_quotes else f'--query "{offer.query}"')
    return " ".join(flags)
