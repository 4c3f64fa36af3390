"""One vocabulary for cells: byes, unplayed matches, non-finishers, money, sets and the words for a result.

Each function takes a cell as it was written, and says what it means or writes it in the one way that the parsers read.
"""

import functools
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.values.dates import is_date
from ingest.values.outcomes import DRAWS, LOSSES, WINS, compared, scoreline, word

BLANK = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "?", "\u2013", "\u2014"}
YES = {"true", "t", "yes", "y", "1", "x", "wahr", "vrai", "ja", "oui", "si", "sí", "✓", "✔", "✅", "🏆"}
NO = {"false", "f", "no", "n", "0", "falsch", "faux", "nein", "nee", "non", "✗", "❌"}
SUMMARIES = {"total", "total:", "totals", "grand total", "sum", "average", "avg", "mean", "median", "summe", "gesamt"}
BYES = "(?i:bye|not paired|unpaired|no opponent|spielfrei|freilos|exempt|descansa)"
BYE = rf"(?i)^[-(\[*<\s]*((half|full|zero|[01½]|1/2)[- ]?(point|pt\.?)?[- ])?{BYES}( ?\d+| week)?[-)\]*>\s]*$"
DISAGREEING = 0.2  # the share of matches in which two columns may name different winners, by mistakes in typing
LAST = "DNF"  # how every non-finisher's place or score is written

# What a site writes as one player's own result, beside `win` for the other or the same word for both.
WAYS_TO_LOSE = {"resigned", "checkmated", "mated", "timeout", "outoftime", "flagged", "abandoned"}
WAYS_TO_DRAW = {"agreed", "repetition", "stalemate", "insufficient", "50move", "timevsinsufficient"}

_DRAW_WITH_REMARK = re.compile(r"(game )?(draw|drawn|tie|tied|remis)(\.| ?[-:(]| by | due | agreed| on | after ).*")
_WALKOVER = re.compile(
    r"w[./]?o\.?|walk[- ]?over|forfeit(ed|ure)?|forfait|ff|no[- ]?show|kampflos|awarded|by default"
    r"|[-+] ?[-:/] ?\+|\+ ?[-:/] ?-|- ?[:/] ?-|[01]f ?[-:] ?[01]f?|[01] ?[-:] ?[01] ?(ff?|k)"
)
_NOT_PLAYED = re.compile(
    r"postponed|ppd|p-p|cancell?ed|abandoned|aborted|void(ed)?|annulled|scheduled|upcoming|pending|planned|timed|tb[acd]"
    r"|unplayed|not (yet )?(played|started)|in progress|incomplete|unfinished|no result|no contest|abgesagt|verlegt"
    r"|co-?op(erative)?"
)
_ABSENT = {"dns", "dnp", "did not start", "did not play", "absent", "abs", "no show"}
_NON_FINISHERS = {"dnf", "dq", "dsq", "disq", "disqualified", "ret", "retired", "did not finish", "wd", "withdrew"}
_NON_FINISHERS |= {"withdrawn", "nc", "ocs", "otl", "eliminated", "dnc"}
_RESULTS = {
    "W": "sieg gewonnen victoire gagné gagne victoria ganó ganado vittoria vinto vitória vitoria winst vinst voitto "
    "wygrana победа 勝 胜 승 ✓ ✔ ✅ 🏆",
    "L": "niederlage verloren défaite defaite perdu derrota perdió perdido sconfitta perso verlies förlust tappio "
    "przegrana porażka поражение 負 负 패 loses losing ✗ ❌",
    "draw": "unentschieden nul nulle égalité egalite empate tablas pareggio patta gelijk gelijkspel remise oavgjort "
    "tasapeli ничья stalemate halved",
}
_RESULT_OF = {spelt: result for result, spellings in _RESULTS.items() for spelt in spellings.split()}
_SET = r"\[?(\d{1,3}) ?[-:/] ?(\d{1,3})\]?(?: ?\(\d+(?:[-:]\d+)?\))?"
_SETS = re.compile(rf"{_SET}(?:[ .;|/]+{_SET})+")
# A score with a remark: the sets or the half-time score in brackets, or words such as aet.
_REMARKED = re.compile(r"(\d+ ?[-:] ?\d+) ?(?:\(.*\)|[a-z][a-z. ]+)(?: ?\(.*\))?")
_STOPPED = re.compile(r"\b(ret|retired|def|abd|abn)\b")


@functools.lru_cache(4096)
def unplayed(text: str) -> str:
    """Return why a status, note or result shows that no match was played: `walkover`, `bye` or `not played`.

    Return the empty string if it shows no such thing.
    """
    text = word(text[:60]).replace("_", " ")
    # The word stands alone, beside a score or in brackets. Within a sentence it could mean anything.
    bare = re.sub(r"^(\d+ ?[-:] ?\d+[ .]*)+|^(match|game|won by|win by|lost by|double) | (win|loss)$", "", text)
    for piece in {text, bare.strip(" ()"), *re.findall(r"\(([^()]*)\)$", text)}:
        if _WALKOVER.fullmatch(piece):
            return "walkover"
        if _NOT_PLAYED.fullmatch(piece):
            return "not played"
    return "bye" if re.match(BYE, text) else ""


def absent(text: str) -> bool:
    """Return whether a cell says that a player did not start."""
    return word(text).replace(".", "") in _ABSENT


def plain_number(text: str) -> str:
    """Rewrite a score or place as a bare number, or as `LAST` for a non-finisher. Other text is returned as it is."""
    if word(text).replace(".", "") in _NON_FINISHERS:
        return LAST
    bare = re.sub(r"[A-Z]{1,2}(?=\$)", "", text)  # the US of US$
    bare = "".join(character for character in bare if unicodedata.category(character) != "Sc")  # currency signs
    bare = re.sub(r"^[A-Z]{3}(?= ?[-+]?\d)|(?<=[\d ])([A-Z]{3}|kr\.?|zł|pts?\.?|points)$", "", bare).strip()
    bare = re.sub(r"(?<=\d)[.,]-$", "", bare)  # 20,- for a round sum
    bare = re.sub(r"^\u2013(?= ?\d)", "-", bare)  # a dash for minus
    bare = re.sub(r"^(\d[\d.,]*\d|\d)-$", r"-\1", bare)  # minus after the number
    bare = re.sub(r"^\(\s*(\d[^()]*?)\s*\)$", r"-\1", bare)  # brackets for minus
    bare = re.sub(r"^([-+\u2212])\s+", r"\1", bare)  # a space after the sign
    if bare != text and re.fullmatch(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}", bare):  # money has no third decimal
        bare = re.sub("[.,]", "", bare)
    return bare if re.fullmatch(r"[-+\u2212]?[\d.,'\s]+", bare) else text


@functools.lru_cache(4096)
def plain_result(text: str) -> str:
    """Rewrite a result as `W`, `L`, `draw` or one scoreline. Several sets become the numbers of sets won."""
    spelt = word(text[:200])
    if spelt in _RESULT_OF:
        return _RESULT_OF[spelt]
    if _DRAW_WITH_REMARK.fullmatch(spelt):
        return "draw"
    if _STOPPED.search(spelt):  # the score does not tell who gave up
        return text
    if _SETS.fullmatch(spelt):
        first, second = np.array(re.findall(_SET, spelt), dtype=float).T
        sets_won = np.count_nonzero(first > second)
        sets_lost = np.count_nonzero(first < second)
        return f"{sets_won}-{sets_lost}" if sets_won or sets_lost else "draw"
    if match := _REMARKED.fullmatch(spelt) or re.fullmatch(r"([wldt])[ .]+\d+ ?[-:] ?\d+", spelt):
        return match[1]
    if match := re.fullmatch(r"(\d+) ?(?:x|to) ?(\d+)", spelt):
        return f"{match[1]}-{match[2]}"
    if re.fullmatch(r"(1/2|½)[-:](1/2|½) .*", spelt):
        return "draw"
    return text


def says_draw(text: str) -> bool:
    """Return whether a status says in a word that a match was drawn."""
    spelt = word(plain_result(text))
    return spelt in WAYS_TO_DRAW or (spelt in DRAWS and len(spelt) > 2 and spelt.isalpha())


def plain_rating(text: str) -> str:
    """Rewrite a rating without a margin or a mark for a provisional one: `1475P12`, `1500?`, `1500 ± 30`."""
    mark = r"[Pp]\d*|[?*!†]+|/\d\d?|\((?:[Pp?*]|prov\w*\.?|[-+]?\d+)\)|prov\w*\.?|(?:±|\+/?-) ?[\d.,]+"
    match = re.fullmatch(rf"[*~]?(-?\d[\d.,]*) ?(?:{mark})?|\((\d{{3,4}})\)", text)
    return match[1] or match[2] if match else text


def winner_in(text: str) -> str:
    """Return the name in a result such as `Ann won` or `Winner: Ann`."""
    return re.sub(
        r"(?i)^(winner:?|won by|win for|sieg)\s+|\s+(wins?|won|gewinnt|gagne|gana|beats?|def\.)(\s.*|!)?$", "", text
    )


def leaning(text: str) -> float:
    """Return 1, 0.5 or 0 for the first side, from a result that names no side. Return NaN if it says nothing."""
    spelt = word(plain_result(text))
    if line := scoreline(spelt):
        return float(compared(*np.array(line)))
    for words, outcome in ((DRAWS, 0.5), (WINS, 1), (LOSSES, 0)):
        if spelt in words:
            return outcome
    return np.nan


@functools.lru_cache(4096)
def cell_kind(cell: str) -> str:
    """Classify a cell as `number`, `date`, `clock`, `scoreline` or `text`, or as `blank` if it is a stand-in."""
    cell = cell[:100]
    number = plain_number(cell)
    if cell.lower() in BLANK or number == LAST or absent(cell) or unplayed(cell):
        return "blank"
    if is_date(cell):
        return "date"
    if re.fullmatch(r"[-+\u2212=#T]?(\d[\d.,'\u2019\s]*½?|[.,]\d+|½)(st|nd|rd|th|=|[eE][-+]?\d+)?", number):
        return "number"
    if re.fullmatch(r"(?i)([01]?\d|2[0-3])[:h][0-5]\d(:\d\d(\.\d+)?)? ?([ap]\.?m\.?|z|utc)?|\d\d? ?[ap]m", cell):
        return "clock"
    return "scoreline" if scoreline(word(plain_result(cell))) else "text"


def unrated(ratings: np.ndarray) -> np.ndarray:
    """Mark the zeros that mean "no rating", which they do if the others are all far from 0 and mostly above 1,000."""
    zero: np.ndarray = ratings == 0
    if zero.any():
        others = ratings[~zero & ~np.isnan(ratings)]
        if len(others) and others.min() >= 100 and np.median(others) > 1000:
            return zero
    return np.zeros_like(zero)


def mentions(column: pa.Array, pattern: str) -> bool:
    """Return False if no cell contains a pattern, and True if some cell may.

    All cells are searched as one text. That is quick, and spares a clean column any closer look.
    """
    data = column.buffers()[2] or pa.py_buffer(b"")
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, data.size], np.int64)), data])
    return bool(pc.match_substring_regex(whole, pattern)[0].as_py())


def reworded(column: pa.Array, rewrite: Callable[[str], str], only: str | None = None) -> pa.Array:
    """Apply `rewrite` to each distinct text of a column, or just to those that contain the pattern `only`."""
    if only and not mentions(column, only):
        return column
    texts = column.unique()
    if only:
        texts = texts.filter(pc.match_substring_regex(texts, only))
    changed = {text: new for text in texts.to_pylist() if (new := rewrite(text)) != text}
    if not changed:
        return column
    positions = pc.index_in(column, pa.array(list(changed), pa.string()))
    return pc.coalesce(pa.array(list(changed.values()), pa.string()).take(positions), column)


def marked(column: pa.Array, test: Callable[[str], object]) -> np.ndarray:
    """Return a mask of the cells that pass a test. Each distinct text is tested once."""
    coded = column.dictionary_encode()
    passes = np.array([bool(test(text)) for text in coded.dictionary.to_pylist()], dtype=bool)
    return np.asarray(passes[np.asarray(coded.indices)])


def among(column: pa.Array, words: set[str]) -> np.ndarray:
    """Return a mask of the cells that hold one of `words`, in whatever letter case."""
    return marked(column, lambda text: word(text) in words)
