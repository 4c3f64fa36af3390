"""PGN, for chess and Othello, and PDN, for draughts. Only the tags are read; the moves serve to tell games apart."""

import logging
import re
import zlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import BOT, Item, Layout, duels, flags, replaced, sifted, unseated
from ingest.formats.pgn_tags import Games, read_games
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.cells import blank_as_null
from ingest.values.dates import STAMP, Dates
from ingest.values.fide_ids import PREFIX
from ingest.values.numbers import NumberColumn, Numbers
from ingest.values.outcomes import Results
from ingest.values.variants import DICE_START, playstrategy_game

log = logging.getLogger(__name__)

_TAGS = (
    *("White", "Black", "Result", "WhiteElo", "BlackElo", "Date", "UTCDate", "UTCTime", "EventDate"),
    *("Event", "Site", "Link", "Round", "TimeControl", "Variant", "GameType", "Termination"),
    *("WhiteTitle", "BlackTitle", "WhiteFideId", "BlackFideId"),
)
# PlayStrategy has games without colours, so it numbers the sides in the order of their moves.
_NUMBERED = {
    side + tag: colour + tag for side, colour in (("P1", "White"), ("P2", "Black")) for tag in ("", "Elo", "Title")
}
_LICHESS = r"^https?://(?:lichess|lidraughts|playstrategy)\.org/"
_TAG = re.compile(r'^[ \t]*\[[ \t]*[A-Za-z]\w*[ \t]*"[^\n]*"[ \t]*\]', re.MULTILINE)
_GAME_ADDRESS = (
    _LICHESS + r"(?P<id>[A-Za-z0-9]{8})$",
    r"^https?://(?:www\.)?chess\.com/(?P<id>(?:game/\w+|\w+/game)/\d+)$",
)
_ANNOTATION = re.compile(rb"\{[^}]*\}|;[^\n]*|\$\d+|(?<!\d)\d+\.\.\.")
_UNPLAYED = r"(?i)abandon|unplayed|not played|forfeit|forfait|default|walk.?over|no.?show"
_NO_MOVE = re.compile(rb"\d+\.+|\.+|\*|(?<!\S)(1/2-1/2|[012]-[012]|[-+][-/:][-+])(?!\S)")
_VARIATION = re.compile(rb"([()])")
_OTHELLO_MOVE = re.compile(rb"\s*1\.\s*[C-F][3-6]\s")
_BLACKS_OPENING = re.compile(rb"\s*1\.\s*(9|1[0-2])-1[3-6]\b")


def recognises(start: str) -> bool:
    """Whether a text has a line of tags and names a player or an event, and is no JSON that quotes a game."""
    named = _TAG.search(start) and re.search(r'(?i)\[\s*(White|Black|Event|P1)\s*"', start)
    return bool(named) and not re.match(r'\s*\[?\s*\{\s*"', start)


def read_pgn(text: Text, options: Options) -> Iterator[Item]:
    """The games of a PGN or PDN file. A result puts first the side that moves first."""
    dates = Dates(text.name, options.dates)
    done = 0
    for games in read_games(text, (*_TAGS, *_NUMBERED)):
        tags, count = games.tags, len(games.starts)
        numbered = flags(tags["P1"].is_valid())
        if numbered.any():
            tags |= {colour: pc.coalesce(tags[colour], tags[side]) for side, colour in _NUMBERED.items()}
        black, ids, rounds = _black_first(games, options) & ~numbered, _ids(games), _known(tags["Round"])
        if not done:
            sides = ("Black", "White") if black[0] else ("White", "Black")
            shown = {"player1": sides[0], "player2": sides[1], "result": "Result", "date": "Date"}
            shown |= {} if ids.null_count else {"id": "Site"}
            firsts = {role: (tag, tags[tag][0].as_py() or "") for role, tag in shown.items()}
            yield Layout(text.name, "PGN or PDN", firsts, "game")
        won, scores, faults = Results(text.name, {}, points=True)(tags["Result"])
        ratings = [Numbers(".")(NumberColumn(text.name, _digits(tags[tag]))) for tag in ("WhiteElo", "BlackElo")]
        players, names = zip(*(_players(tags[side], tags[f"{side}FideId"]) for side in ("White", "Black")), strict=True)
        if black.any():
            players, names = ((pc.if_else(black, b, w), pc.if_else(black, w, b)) for w, b in (players, names))
            ratings = [np.where(black, *ratings[::-1]), np.where(black, *ratings)]
        batch = duels(
            players[0],
            players[1],
            won,
            scores=scores,
            ratings=ratings,
            names=names if any(side.null_count < count for side in names) else None,
            match_id=ids,
            played_at=_times(games, dates, text.name),
            event=_known(tags["Event"]),
            time_control=_known(tags["TimeControl"]),
            variant=_known(pc.coalesce(tags["Variant"], tags["GameType"])),
            round=pc.if_else(pc.equal(rounds, "-"), None, rounds),
            label=rounds,
            moves=_checksums(games) if ids.null_count else None,
            part=text.part,
            record=np.arange(1, count + 1) + done,
        )
        if not options.bots:
            faults[BOT] = flags(pc.equal(tags["WhiteTitle"], "BOT")) | flags(pc.equal(tags["BlackTitle"], "BOT"))
        batch = _of_playstrategy(batch, numbered) if numbered.any() else batch
        yield from sifted(batch, {"never played": _unplayed(games)} | faults, "game")
        done += count


def _players(names: pa.Array, fide_ids: pa.Array) -> tuple[pa.Array, pa.Array]:
    """One side's players, and the names beside those who are given by their FIDE id."""
    if fide_ids.null_count == len(names):
        return names, fide_ids
    digits = _digits(blank_as_null(pc.ascii_ltrim(pc.ascii_trim_whitespace(fide_ids), "0")))
    keys = pc.binary_join_element_wise(PREFIX, digits, "")
    return pc.coalesce(keys, names), pc.if_else(keys.is_valid(), pc.fill_null(names, ""), None)


def _of_playstrategy(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """In those rows the variant names the game. Where dice decide who begins, the seats are unknown."""
    titles = batch["variant"].to_pylist()
    games = [playstrategy_game(title) if ours and title else None for ours, title in zip(rows, titles, strict=True)]
    return unseated(replaced(batch, game=games), np.array([game in DICE_START for game in games]))


def _unplayed(games: Games) -> np.ndarray:
    """Which games are marked as given up, other than on time, before both sides moved.

    Lichess and its forks mark only games that never began, whatever moves a set position may show.
    """
    coded = pc.fill_null(games.tags["Termination"], "").dictionary_encode()
    given_up, on_time = (
        flags(pc.match_substring_regex(coded.dictionary, words)) for words in (_UNPLAYED, r"(?i)\btime")
    )
    marked: np.ndarray = (given_up & ~on_time)[np.asarray(coded.indices)]
    rows = np.flatnonzero(marked)
    for at in rows[~flags(pc.match_substring_regex(games.tags["Site"].take(rows), _LICHESS))]:
        moves = _main_line(_ANNOTATION.sub(b" ", games.block[games.starts[at] : games.ends[at]]))
        marked[at] = len(_NO_MOVE.sub(b" ", moves).split()) < 2
    return marked


def _known(values: pa.Array) -> pa.Array:
    return blank_as_null(pc.if_else(pc.equal(values, "?"), None, values))


def _digits(ratings: pa.Array) -> pa.Array:
    return pc.if_else(pc.and_(pc.ascii_is_decimal(ratings), pc.not_equal(ratings, "0")), ratings, None)


def _ids(games: Games) -> pa.Array:
    """The platform's id of each game, where its address is given."""
    site, lichess = games.tags["Site"], "https://lichess.org/"
    ids = pc.binary_slice(site.cast(pa.binary()), len(lichess), len(lichess) + 9)
    if flags(pc.and_(pc.starts_with(site, lichess), pc.equal(pc.binary_length(ids), 8))).all():
        return ids.cast(pa.string())
    found = (
        pc.extract_regex(games.tags[tag], pattern) for tag, pattern in zip(("Site", "Link"), _GAME_ADDRESS, strict=True)
    )
    return pc.coalesce(*(match.flatten()[0] for match in found))


def _black_first(games: Games, options: Options) -> np.ndarray:
    """Where Black moves first: in Othello, and in English and pool checkers."""
    kinds = games.tags["GameType"]
    if options.game == "reversi":
        return np.ones(len(games.starts), dtype=bool)
    black = flags(pc.match_substring_regex(kinds, r"^(21|23)$|^\d+,B"))
    if flags(pc.starts_with(games.tags["Site"], "https://lichess.org/")).all():
        return black
    untyped = flags(kinds.is_null())
    starts = games.starts.tolist()
    if options.game == "checkers":  # the moves of a game from a set position do not show who began
        black = black | (
            untyped & [not re.match(rb"\s*1\.\s*([a-h]\d|3[1-5]-)", games.block[at : at + 20]) for at in starts]
        )
    opening = [bool(_OTHELLO_MOVE.match(games.block, at) or _BLACKS_OPENING.match(games.block, at)) for at in starts]
    discs = flags(pc.match_substring_regex(games.tags["Result"], r"^\s*(\d\d\s*-\s*\d+|\d+\s*-\s*\d\d)\s*$"))
    return np.asarray(black | (untyped & (np.array(opening) | discs)))


def _times(games: Games, dates: Dates, name: str) -> pa.Array:
    """The best time that each game has: the UTC date and time, else the date, else the event's."""
    times = pa.nulls(len(games.starts), STAMP)
    for tag in ("UTCDate", "Date", "EventDate"):
        if times.null_count and games.tags[tag].null_count < len(times):
            texts = pc.if_else(times.is_null(), games.tags[tag], None)
            days, bad = dates(texts)
            if flags(bad).any():  # such as 30 February, in a collection that its user cannot mend
                log.warning("%s: only the year, if any, is kept of dates such as '%s'.", name, texts.filter(bad)[0])
                days = pc.coalesce(days, dates(pc.extract_regex(texts, r"(?P<year>[12]\d{3})").flatten()[0])[0])
            if tag == "UTCDate":
                clocks = games.tags["UTCTime"].dictionary_encode()
                clock = pc.strptime(clocks.dictionary, "%H:%M:%S", "us", error_is_null=True)
                since = pc.subtract(clock, pc.floor_temporal(clock, unit="day"))
                days = pc.coalesce(pc.add(days, since.take(clocks.indices)), days)
            times = pc.coalesce(times, days)
    return times


def _checksums(games: Games) -> pa.Array:
    """A checksum of each game's main line that ignores layout and annotation. Null for a game without moves."""
    sums = []
    for start, end in zip(games.starts.tolist(), games.ends.tolist(), strict=True):
        moves = games.block[start:end]
        if b"{" in moves or b";" in moves or b"$" in moves or b"..." in moves:
            moves = _ANNOTATION.sub(b"", moves)
        if b"(" in moves:
            moves = _main_line(moves)
        moves = moves.translate(None, b" \t\n.+#!?*")
        for result in (b"1/2-1/2", b"1-0", b"0-1"):
            moves = moves.removesuffix(result)
        sums.append(zlib.crc32(moves) if len(moves) > 3 else None)
    return pa.array(sums, pa.int64())


def _main_line(moves: bytes) -> bytes:
    kept, depth = [], 0
    for piece in _VARIATION.split(moves):
        if piece in (b"(", b")"):
            depth = max(0, depth + (1 if piece == b"(" else -1))
        elif not depth:
            kept.append(piece)
    return b"".join(kept)
