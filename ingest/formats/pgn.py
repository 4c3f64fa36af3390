"""PGN, for chess and Othello, and PDN, for draughts. Only the tags are read; the moves serve to tell games apart."""

import logging
import re
import zlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import BOT, COMPUTER, Item, Layout, duels, flags, replaced, sifted, unseated
from ingest.formats.pgn_tags import TaggedGames, read_games
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.rows.reader import blank_as_null
from ingest.values.dates import STAMP, Dates
from ingest.values.fide_ids import PREFIX
from ingest.values.outcomes import Results
from ingest.values.speeds import chesscom_speeds, lichess_speeds
from ingest.values.variants import DICE_START, playstrategy_game

log = logging.getLogger(__name__)

COACH_EVENT = "Play vs Coach"  # Chess.com's games against its own program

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
_LICHESS_ORG = "https://lichess.org/"
_SITES = {  # how the tag Site begins
    "lichess": _LICHESS_ORG,
    "playstrategy": "https://playstrategy.org/",
    "lidraughts": "https://lidraughts.org/",
    "chesscom": "Chess.com",
}
_RATED_BY_SPEED = ("chess", "chess-from-position", "", "?")
_LICHESS_GAME = _LICHESS + r"(?P<id>[A-Za-z0-9]{8})$"
_CHESSCOM_GAME = r"^https?://(?:www\.)?chess\.com/(?P<id>(?:game/\w+|\w+/game)/\d+)$"
_ANNOTATION = re.compile(rb"\{[^}]*\}|;[^\n]*|\$\d+|(?<!\d)\d+\.\.\.")
_UNPLAYED = r"(?i)abandon|unplayed|not played|forfeit|forfait|default|walk.?over|no.?show"
_NO_MOVE = re.compile(rb"\d+\.+|\.+|\*|(?<!\S)(1/2-1/2|[012]-[012]|[-+][-/:][-+])(?!\S)")
_VARIATION = re.compile(rb"([()])")
_OTHELLO_MOVE = re.compile(rb"\s*1\.\s*[C-F][3-6]\s")
_BLACKS_OPENING = re.compile(rb"\s*1\.\s*(9|1[0-2])-1[3-6]\b")
_WHITES_OPENING = re.compile(rb"\s*1\.\s*([a-h]\d|3[1-5]-)")
_DISC_COUNT = r"^\s*(\d\d\s*-\s*\d+|\d+\s*-\s*\d\d)\s*$"  # a result of Othello, such as 40-24


def recognises(start: str) -> bool:
    """Return whether a text has a line of tags and names a player or an event, and is not JSON that quotes a game."""
    named = _TAG.search(start) and re.search(r'(?i)\[\s*(White|Black|Event|P1)\s*"', start)
    return bool(named) and not re.match(r'\s*\[?\s*\{\s*"', start)


def read_pgn(text: Text, options: Options) -> Iterator[Item]:
    """Read the games of a PGN or PDN file. A result gives first the score of the side that moves first."""
    dates = Dates(text.name, options.dates)
    games_read = 0
    for games in read_games(text, (*_TAGS, *_NUMBERED)):
        tags = games.tags
        count = games.count
        numbered = flags(tags["P1"].is_valid())
        if numbered.any():
            tags |= {colour: pc.coalesce(tags[colour], tags[side]) for side, colour in _NUMBERED.items()}
        black_first = _black_first(games, options) & ~numbered
        ids = _ids(games)
        if not games_read:
            yield _layout(text.name, tags, black_first[0], has_ids=not ids.null_count)
        won, scores, faults = Results(text.name, {}, points=True)(tags["Result"])
        white, white_name = _players(tags["White"], tags["WhiteFideId"])
        black, black_name = _players(tags["Black"], tags["BlackFideId"])
        has_names = white_name.null_count < count or black_name.null_count < count
        white_rating, white_provisional = _ratings(tags["WhiteElo"])
        black_rating, black_provisional = _ratings(tags["BlackElo"])
        first, second = _by_seat(black_first, white, black)
        rounds = _known(tags["Round"])
        batch = duels(
            first,
            second,
            won,
            scores=scores,
            ratings=_by_seat(black_first, white_rating, black_rating),
            provisional=_by_seat(black_first, white_provisional, black_provisional),
            rating_scale=_rating_scales(tags),
            names=_by_seat(black_first, white_name, black_name) if has_names else None,
            match_id=ids,
            played_at=_times(games, dates, text.name),
            event=_known(tags["Event"]),
            time_control=_known(tags["TimeControl"]),
            variant=_known(pc.coalesce(tags["Variant"], tags["GameType"])),
            round=pc.if_else(pc.equal(rounds, "-"), None, rounds),
            label=rounds,
            moves=_checksums(games) if ids.null_count else None,
            part=text.part,
            record=np.arange(1, count + 1) + games_read,
        )
        if numbered.any():
            batch = _of_playstrategy(batch, numbered)
        faults[COMPUTER] = flags(pc.equal(tags["Event"], COACH_EVENT))
        if not options.bots:
            faults[BOT] = flags(pc.equal(tags["WhiteTitle"], "BOT")) | flags(pc.equal(tags["BlackTitle"], "BOT"))
        yield from sifted(batch, {"never played": _unplayed(games)} | faults, "game")
        games_read += count


def _layout(name: str, tags: dict[str, pa.Array], black_first: bool, has_ids: bool) -> Layout:
    """Describe how a file is read, by the tags of its first game."""
    first, second = ("Black", "White") if black_first else ("White", "Black")
    roles = {"player1": first, "player2": second, "result": "Result", "date": "Date"}
    if has_ids:
        roles["id"] = "Site"
    return Layout(name, "PGN or PDN", {role: (tag, tags[tag][0].as_py() or "") for role, tag in roles.items()}, "game")


def _by_seat(black_first: np.ndarray, white: pa.Array, black: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Turn a column for each colour into a column for each seat."""
    if not black_first.any():
        return white, black
    return pc.if_else(black_first, black, white), pc.if_else(black_first, white, black)


def _ratings(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return the ratings in an Elo tag, and true where a question mark says that one is provisional."""
    coded = texts.dictionary_encode()
    digits, mark = pc.extract_regex(coded.dictionary, r"^0*(?P<rating>[1-9]\d{0,8})(?P<mark>\??)$").flatten()
    provisional = pc.if_else(pc.equal(mark, "?"), True, None)
    return digits.cast(pa.float64()).take(coded.indices), provisional.take(coded.indices)


def _rating_scales(tags: dict[str, pa.Array]) -> pa.Array:
    """Name the scale of each game's ratings as the platforms' own readers do. It is null for any other source."""
    scales = pa.nulls(len(tags["Site"]), pa.string())
    for site, address in _SITES.items():
        rows = flags(pc.starts_with(tags["Site"], address))
        if not rows.any():
            continue
        coded = tags["Variant"].dictionary_encode()
        games = [playstrategy_game(title) for title in coded.dictionary.to_pylist()]  # it knows all sites' variants
        variants = pa.array([None if game in _RATED_BY_SPEED else game for game in games], pa.string())
        variants = variants.take(coded.indices)
        if site == "chesscom":  # a variant has a rating for each speed
            speeds = chesscom_speeds(tags["TimeControl"])
            names = pc.coalesce(pc.binary_join_element_wise(variants, speeds, " "), speeds)
        else:
            names = pc.coalesce(variants, lichess_speeds(tags["Event"], tags["TimeControl"]))
        names = pc.binary_join_element_wise(site, names, " ")
        if rows.all():
            return names
        scales = pc.if_else(rows, names, scales)
    return scales


def _players(names: pa.Array, fide_ids: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return one colour's players, by FIDE id where they have one, and the names of those who are given by an id."""
    if fide_ids.null_count == len(names):
        return names, fide_ids
    digits = _digits(blank_as_null(pc.ascii_ltrim(pc.ascii_trim_whitespace(fide_ids), "0")))
    keys = pc.binary_join_element_wise(PREFIX, digits, "")
    return pc.coalesce(keys, names), pc.if_else(keys.is_valid(), pc.fill_null(names, ""), None)


def _of_playstrategy(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """Give PlayStrategy's `rows` the game that their variant names. Where dice decide who begins, seats are unknown."""
    titles = batch["variant"].to_pylist()
    games = [playstrategy_game(title) if ours and title else None for ours, title in zip(rows, titles, strict=True)]
    return unseated(replaced(batch, game=games), np.array([game in DICE_START for game in games]))


def _unplayed(games: TaggedGames) -> np.ndarray:
    """Mark the games that were given up, other than on time, before both sides moved.

    Lichess and its forks mark only games that never began, whatever moves a set position may show.
    """
    coded = pc.fill_null(games.tags["Termination"], "").dictionary_encode()
    given_up = flags(pc.match_substring_regex(coded.dictionary, _UNPLAYED))
    on_time = flags(pc.match_substring_regex(coded.dictionary, r"(?i)\btime"))
    marked: np.ndarray = (given_up & ~on_time)[np.asarray(coded.indices)]
    rows = np.flatnonzero(marked)
    for at in rows[~flags(pc.match_substring_regex(games.tags["Site"].take(rows), _LICHESS))]:
        moves = _main_line(_ANNOTATION.sub(b" ", games.moves[at]))
        marked[at] = len(_NO_MOVE.sub(b" ", moves).split()) < 2
    return marked


def _known(values: pa.Array) -> pa.Array:
    """Replace PGN's `?` and blank values with null."""
    return blank_as_null(pc.if_else(pc.equal(values, "?"), None, values))


def _digits(ratings: pa.Array) -> pa.Array:
    """Keep the values that are whole numbers other than 0, and replace the rest with null."""
    return pc.if_else(pc.and_(pc.ascii_is_decimal(ratings), pc.not_equal(ratings, "0")), ratings, None)


def _ids(games: TaggedGames) -> pa.Array:
    """Return the platform's id of each game whose address is given."""
    site = games.tags["Site"]
    ids = pc.binary_slice(site.cast(pa.binary()), len(_LICHESS_ORG), len(_LICHESS_ORG) + 9)
    if flags(pc.and_(pc.starts_with(site, _LICHESS_ORG), pc.equal(pc.binary_length(ids), 8))).all():
        return ids.cast(pa.string())  # a quick path for Lichess's dumps
    lichess_ids = pc.extract_regex(site, _LICHESS_GAME).flatten()[0]
    chesscom_ids = pc.extract_regex(games.tags["Link"], _CHESSCOM_GAME).flatten()[0]
    return pc.coalesce(lichess_ids, chesscom_ids)


def _black_first(games: TaggedGames, options: Options) -> np.ndarray:
    """Mark the games in which Black moves first: those of Othello, and of English and pool checkers."""
    if options.game == "reversi":
        return np.ones(games.count, dtype=bool)
    game_types = games.tags["GameType"]
    by_type = flags(pc.match_substring_regex(game_types, r"^(21|23)$|^\d+,B"))
    if flags(pc.starts_with(games.tags["Site"], _LICHESS_ORG)).all():
        return by_type
    by_play = np.array([bool(_OTHELLO_MOVE.match(moves) or _BLACKS_OPENING.match(moves)) for moves in games.moves])
    by_play |= flags(pc.match_substring_regex(games.tags["Result"], _DISC_COUNT))
    if options.game == "checkers":  # the moves of a game from a set position do not show who began
        by_play |= [not _WHITES_OPENING.match(moves, 0, 20) for moves in games.moves]
    return np.asarray(by_type | (flags(game_types.is_null()) & by_play))


def _times(games: TaggedGames, dates: Dates, name: str) -> pa.Array:
    """Return the best time that each game has: its UTC date and time, or else its date, or else its event's date."""
    times = pa.nulls(games.count, STAMP)
    for tag in ("UTCDate", "Date", "EventDate"):
        if not times.null_count or games.tags[tag].null_count == len(times):
            continue
        texts = pc.if_else(times.is_null(), games.tags[tag], None)
        days, unreadable = dates(texts)
        if flags(unreadable).any():  # such as 30 February, in a collection that its user cannot fix
            log.warning("%s: only the year, if any, is kept of dates such as '%s'.", name, texts.filter(unreadable)[0])
            years, _ = dates(pc.extract_regex(texts, r"(?P<year>[12]\d{3})").flatten()[0])
            days = pc.coalesce(days, years)
        if tag == "UTCDate":
            clocks = games.tags["UTCTime"].dictionary_encode()
            clock = pc.strptime(clocks.dictionary, "%H:%M:%S", "us", error_is_null=True)
            since_midnight = pc.subtract(clock, pc.floor_temporal(clock, unit="day"))
            days = pc.coalesce(pc.add(days, since_midnight.take(clocks.indices)), days)
        times = pc.coalesce(times, days)
    return times


def _checksums(games: TaggedGames) -> pa.Array:
    """Return a checksum of each game's main line, or null for a game without moves.

    It ignores layout and annotation. Stored ids rest on it, so it must never change.
    """
    sums = []
    for moves in games.moves:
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
    """Remove the variations, which stand in round brackets, from a game's moves."""
    kept = []
    depth = 0
    for piece in _VARIATION.split(moves):
        if piece == b"(":
            depth += 1
        elif piece == b")":
            depth = max(0, depth - 1)
        elif not depth:
            kept.append(piece)
    return b"".join(kept)
