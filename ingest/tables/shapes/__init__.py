"""The shapes that a table may have. Each looks at the sample and proposes a reading, or None, or raises a `Doubt`."""

from collections.abc import Callable

from ingest.tables.reading import Reading
from ingest.tables.sample import Sample
from ingest.tables.shapes import headed, ledger, lists, sides, wide

Shape = Callable[[Sample], Reading | None]

# The first sound reading is used. The ids of stored matches rest on this order, so a new shape goes at the end.
SHAPES: tuple[Shape, ...] = (
    wide.named_across,  # --column player=A+B+C
    ledger.ledger,  # Date, Player, Buy-in, Cash-out
    sides.two_sides,  # white, black, result
    headed.row_per_player,  # match, player, score
    headed.rating_histogram,  # low, high, players
    sides.sides_by_words,  # Heim, Gast, Ergebnis; P1, P2, P3, Winner
    wide.cross_table,  # No, Name, Rd 1, Rd 2
    wide.players_in_one_cell,  # Ann vs Bob
    lists.usual_rating_list,  # name, rating
    headed.row_per_player_by_words,  # Datum, Spieler, Punkte
    lists.any_rating_list,  # Club, Elo (standard)
    wide.column_per_player,  # Date, Ann, Bob, Cy
)
