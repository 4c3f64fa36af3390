"""What the head of a site's hand says: the game, the stakes, the currency and the time."""

import datetime
import functools
import re

from ingest.batches import PLAY_MONEY, TOURNAMENT_CHIPS
from ingest.formats.poker.hands import in_zone
from ingest.formats.poker.ledger import ONE
from ingest.formats.poker.sites import with_amounts
from ingest.values.dates import MONTHS
from ingest.values.numbers import currency_in

_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: \(?(?P<zone>[A-Z]{2,5})\b)?"
_DAY = r"(?P<year>\d{4})[/-](?P<month>\d\d?)[/-](?P<day>\d\d?)"
_TIMES = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY} (?:- )?{_CLOCK}",
        rf"{_CLOCK} - {_DAY}",
        rf"(?P<day>\d\d) (?P<month>\d\d) (?P<year>\d{{4}}) {_CLOCK}",
        rf"(?P<month>[A-Z][a-z]{{2}})[a-z]* (?P<day>\d\d?),? {_CLOCK}\S* (?P<year>\d{{4}})",
    )
]
_PARTS = ("year", "day", "hour", "minute", "second")
_STAKES = with_amounts("#/#(?:/#)?")
_TOURNAMENT = re.compile(r'Tournament (?:#\d|")|Trny:|\bTourney\b.*\(|\(\d+\), (?:Table|Match)')
_PLAY = re.compile(r"(?i)\( ?(?:play money|practice play) ?\)|play chip")
_LIMITS = {"no-limit": r"(?i:no[ -]limit)|\bNL\b", "pot-limit": r"(?i:pot[ -]limit)|\bPL(?:O\d?)?\b"}
_GAMES = {
    "short-deck hold'em": r"6\+|short ?deck",
    "hold'em": "hold ?'?em",
    "Courchevel": "courchevel",
    "five-card Omaha": "5[ -]card omaha|plo-?5|omaha ?5",
    "six-card Omaha": "6[ -]card omaha|plo-?6",
    "Omaha": r"omaha|\bplo\b",
    "razz": "razz",
    "stud": r"\bstud\b",
    "badugi": "badugi",
    "triple draw": "triple draw",
    "single draw": "single draw",
    "five-card draw": "5[ -]card draw",
}


@functools.lru_cache(1 << 14)
def amount_of(number: str) -> int:
    """Convert a number to the ledger's millionths. Money has no third decimal, so 3.243 and 3,243 are thousands."""
    whole = number
    decimals = ""
    parts = re.fullmatch(r"(.*)[.,](\d+)", number)
    if parts and (len(parts[2]) != 3 or parts[1] == "0"):
        whole, decimals = parts.groups()
    return int(re.sub(r"\D", "", whole)) * ONE + int(decimals.ljust(6, "0"))


def time_in(title: str) -> tuple[datetime.datetime | None, str]:
    """Return when a hand was dealt, and its title up to the time. Of two times the last counts, as the site's own."""
    for pattern in _TIMES:
        if times := list(pattern.finditer(title)):
            time = times[-1]
            before_time = title[: times[0].start()]
            try:
                month = int(time["month"]) if time["month"].isdigit() else MONTHS.index(time["month"].lower()) + 1
                year, day, hour, minute, second = (int(time[part] or 0) for part in _PARTS)
                return in_zone(datetime.datetime(year, month, day, hour, minute, second), time["zone"]), before_time
            except (ValueError, OverflowError):
                return None, before_time
    return None, title


@functools.lru_cache(1024)
def variant_in(title: str) -> str | None:
    """Return the game that a title names, such as `pot-limit Omaha hi-lo`, in the same words for every site."""
    title = re.sub(r"^ *Table .*? - ", "", title)
    game = next((game for game, pattern in _GAMES.items() if re.search(pattern, title, re.IGNORECASE)), None)
    limit = next((limit for limit, pattern in _LIMITS.items() if re.search(pattern, title)), "fixed-limit")
    if not game:
        return None
    if re.search(r"(?i:hi[/ -]lo)|H/?L\b", title):
        return f"{limit} {game} hi-lo"
    return f"{limit} {game}"


@functools.lru_cache(1024)
def big_blind_in(title: str, names_bets: bool) -> int:
    """Return the big blind that a title gives, or in stud the small bet, or 0 if it gives no stakes.

    With `names_bets`, a fixed-limit title gives the small and the big bet, of which the small one is the big blind.
    """
    if not (stakes := _STAKES.findall(title)):
        return 0
    small, big = [amount_of(number) for number in stakes[-1] if number][-2:]
    return small if names_bets and (variant_in(title) or "").startswith("fixed") else big


def currency_of(head: str, title: str, stack: str) -> str:
    """Return what the chips stand for. `head` is all that stands above the seats, and `stack` one stack as written."""
    if _TOURNAMENT.search(head):
        return TOURNAMENT_CHIPS
    sign = currency_in(stack)
    if not sign and (stakes := _STAKES.search(title)):
        sign = currency_in(stakes[0])
    if not sign or _PLAY.search(head):
        return PLAY_MONEY
    code = re.search(r" ([A-Z]{3})\)", title)
    if code and (currency := currency_in(code[1])):
        return currency
    return "USD" if sign == "$" else sign
