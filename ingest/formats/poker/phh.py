"""PHH, the poker hand history format of Kim (2024): TOML, with one hand to a file or, in .phhs, one to a table."""

import datetime
import functools
import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import rtoml

from ingest.batches import TOURNAMENT_CHIPS, Item
from ingest.formats.poker import showdown
from ingest.formats.poker.hands import Hand, in_zone, read_hands, split
from ingest.formats.poker.ledger import CUT_OFF, ONE, UNBALANCED, Fault, HandLedger
from ingest.io.text import Text
from ingest.options import Options
from ingest.values.numbers import currency_in

TABLE = re.compile(r"^\[[^_\[\],\n][^\[\],\n]*\][ \t]*(?:#.*)?$", re.MULTILINE)  # a user's own fields begin with _
_FIELD = re.compile(r"^[ \t]*\w+ *=", re.MULTILINE)
_VARIANT, _STACKS = (
    re.compile(rf"(?m)^[ \t]*{key} *= *{value}") for key, value in (("variant", "['\"]"), ("starting_stacks", r"\["))
)
_UNKNOWN = 1 << 80  # a stack that no bet uses up


class PokerVariant(NamedTuple):
    """A game, and what is dealt by its showdown. Two `rankings` split the pot."""

    name: str
    rankings: tuple[showdown.Ranking, ...]
    hole: int
    board: int = 0
    draws: int = 0


_HIGH, _SPLIT = (showdown.high,), (showdown.high, showdown.eight_or_better)
VARIANTS = {
    "FT": PokerVariant("fixed-limit hold'em", _HIGH, 2, 5),
    "NT": PokerVariant("no-limit hold'em", _HIGH, 2, 5),
    "NS": PokerVariant("no-limit short-deck hold'em", (showdown.short_deck,), 2, 5),
    "PO": PokerVariant("pot-limit Omaha", _HIGH, 4, 5),
    "FO/8": PokerVariant("fixed-limit Omaha hi-lo", _SPLIT, 4, 5),
    "F7S": PokerVariant("fixed-limit stud", _HIGH, 7),
    "F7S/8": PokerVariant("fixed-limit stud hi-lo", _SPLIT, 7),
    "FR": PokerVariant("fixed-limit razz", (showdown.ace_to_five,), 7),
    "N2L1D": PokerVariant("no-limit single draw", (showdown.deuce_to_seven,), 5, draws=1),
    "F2L3D": PokerVariant("fixed-limit triple draw", (showdown.deuce_to_seven,), 5, draws=3),
    "FB": PokerVariant("fixed-limit badugi", (showdown.badugi,), 4, draws=3),
}


def recognises(start: str) -> bool:
    """Whether a text has the fields that every hand has."""
    return "starting_stacks" in start and bool(_VARIANT.search(start) and _STACKS.search(start))


def read_phh(text: Text, options: Options) -> Iterator[Item]:
    """The hands in a text."""
    pieces = (piece for piece in split(text, TABLE) if TABLE.match(piece) or _FIELD.search(piece))
    return read_hands(text, "poker hands in PHH", pieces, functools.partial(_read, options.players))


def _read(names: Sequence[str], text: str) -> Hand:
    try:
        fields = rtoml.loads(text.partition("\n")[2] if TABLE.match(text) else text)
        return _hand(fields, list(map(str, fields.get("players", names))))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise Fault("not valid PHH") from error


def _hand(fields: dict[str, Any], names: list[str]) -> Hand:
    if len(names) != len(fields["starting_stacks"]):
        raise Fault("the players are not named; give --players")
    blinds = fields.get("blinds_or_straddles") or [0]
    stake = _exact(max(blinds[:2]) or max(blinds) or fields.get("small_bet") or fields["min_bet"])
    named = dict(zip(names, _by_stacks(fields) or _replayed(fields, stake), strict=True))
    if len(named) < len(names):
        raise Fault("missing player" if "" in names else "player against themselves")
    sign = fields.get("currency") or currency_in(fields.get("currency_symbol", ""))
    play = f"{fields.get('table')} {fields['starting_stacks']} {' '.join(fields['actions'])}"
    moves = hashlib.blake2b(play.encode(), digest_size=6)  # stored ids rest on it
    return Hand(
        named,
        stake,
        TOURNAMENT_CHIPS if "level" in fields else "USD" if sign == "$" else sign and str(sign),
        _time(fields),
        VARIANTS[code].name if (code := str(fields["variant"])) in VARIANTS else code,
        str(fields.get("event") or fields.get("venue") or "") or None,
        round=str(fields["hand"]) if "hand" in fields else None,
        moves=int.from_bytes(moves.digest()),
    )


def _by_stacks(fields: dict[str, Any]) -> list[int] | None:
    """The nets, where the stacks show that chips changed hands and that none went missing."""
    if "finishing_stacks" not in fields or math.inf in fields["starting_stacks"]:
        return None
    pairs = zip(fields["starting_stacks"], fields["finishing_stacks"], strict=True)
    nets = [round((after - before) * ONE) for before, after in pairs]
    return nets if any(nets) and not sum(nets) and min(fields["finishing_stacks"]) >= 0 else None


def _replayed(fields: dict[str, Any], big_blind: int) -> list[int]:
    play = _Play(fields)
    for action in fields["actions"]:
        if words := action.partition("#")[0].split():
            play.act(*words)
    stated, most = play.collect(fields), 0 if "level" in fields else play.ledger.likely_rake(big_blind)
    nets = play.ledger.nets(None, most, silent_return=stated)
    return [nets[seat] for seat in play.stacks]


def _exact(number: float) -> int:
    if isinstance(number, str) or 1e15 < abs(number) < math.inf:
        raise ValueError(number)
    return _UNKNOWN if number == math.inf else round(number * ONE)


def _time(fields: dict[str, Any]) -> datetime.datetime | None:
    if "year" not in fields:
        return None
    day = datetime.datetime(fields["year"], fields.get("month", 1), fields.get("day", 1))
    if "time" not in fields:
        return day
    time = datetime.datetime.combine(day, datetime.time.fromisoformat(str(fields["time"])))
    return in_zone(time, fields.get("time_zone") or fields.get("time_zone_abbreviation"))


def _cards(text: str) -> list[str]:
    return [text[at : at + 2] for at in range(0, len(text), 2)]


class _Play:
    """Replays a hand's actions. Players go by their seats, p1 and on."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.ledger = HandLedger()
        self.stacks = {f"p{seat}": _exact(stack) for seat, stack in enumerate(fields["starting_stacks"], 1)}
        self._fields = fields
        self._holes = dict.fromkeys(self.stacks, "")  # of those who have not folded
        self._board = ""
        self._mucked: set[str] = set()
        self._waiting = set(self.stacks)  # those yet to answer the last bet
        self._betting = False
        self._draws = 0
        step = -1 if len(self.stacks) == 2 else 1  # heads-up, the dealer has the small blind
        for key, post in (("antes", self.ledger.ante), ("blinds_or_straddles", self.ledger.bet)):
            for seat, amount in zip(self.stacks, fields.get(key, [0] * len(self.stacks))[::step], strict=True):
                post(seat, amount and min(_exact(abs(amount)), self._left(seat)))

    def _left(self, seat: str) -> int:
        return self.stacks[seat] - self.ledger.paid(seat)

    def act(self, seat: str, verb: str, first: str = "", second: str = "") -> None:
        """Play one action. The dealer's seat is `d`."""
        ledger = self.ledger
        if verb in ("dh", "db", "sd"):
            if self._betting:
                ledger.next_street()
                self._waiting, self._betting = set(self._holes), False
            self._deal(seat, verb, first, second)
        elif verb == "sm":
            if not first:
                self._mucked.add(seat)
            elif first != "-" and "?" not in first:
                self._holes[seat] = first
        else:
            if verb == "f":
                del self._holes[seat]
            elif verb == "cc":
                ledger.bet(seat, min(max(ledger.street.values(), default=0) - ledger.street[seat], self._left(seat)))
            elif verb == "pb":
                ledger.bet(seat, min(_exact(self._fields["bring_in"]), self._left(seat)))
            elif verb == "cbr":
                ledger.raise_to(seat, _exact(float(first)))
                self._waiting = set(self._holes)
                if self._left(seat) < 0:
                    raise Fault(UNBALANCED)
            else:
                raise ValueError(verb)
            self._waiting.discard(seat)
            self._betting = True

    def _deal(self, seat: str, verb: str, first: str, second: str) -> None:
        if verb == "db":
            self._board += first
        elif verb == "dh":
            self._holes[first] += second
        else:
            self._draws += seat == next(iter(self._holes))
            held = _cards(self._holes[seat])
            for card in _cards(first):
                held.remove(card if card in held else "??")
            self._holes[seat] = "".join(held)

    def collect(self, fields: dict[str, Any]) -> bool:
        """Enter the winnings: by the final stacks, as stated, or by the cards. Says whether they were stated."""
        ledger = self.ledger
        if "finishing_stacks" in fields and _UNKNOWN not in self.stacks.values():
            ledger.return_uncalled()
            for seat, stack in zip(self.stacks, fields["finishing_stacks"], strict=True):
                ledger.collect(seat, _exact(stack) - self._left(seat))
        elif any(fields.get("winnings", ())):
            for seat, amount in zip(self.stacks, fields["winnings"], strict=True):
                ledger.collect(seat, _exact(amount))
        else:
            self._award()
        if any(won < 0 or (won and seat not in self._holes) for seat, won in ledger.won.items()):
            raise Fault(UNBALANCED)
        return "finishing_stacks" not in fields or _UNKNOWN in self.stacks.values()

    def _award(self) -> None:
        """Share out the main pot and each side pot. An odd chip, or cent, goes to the first after the dealer."""
        ledger = self.ledger
        strengths = self._strengths() if len(self._holes) > 1 else {}
        ledger.return_uncalled()
        trimmed = self._fields.get("ante_trimming_status")  # then a short ante wins only its like of the others
        put = {seat: ledger.paid(seat) if trimmed else ledger.live[seat] for seat in self.stacks}
        chip = next(chip for chip in (ONE, ONE // 100, 1) if not any(ledger.paid(seat) % chip for seat in put))
        levels, shared = sorted({put[seat] for seat in self._holes}), 0
        for level in levels:
            above = sum(max(amount - level, 0) for amount in put.values()) if level < levels[-1] else 0
            pot, shared = ledger.pot() - above - shared, ledger.pot() - above
            rivals = [seat for seat in self._holes if put[seat] >= level]
            halves = _winners(rivals, strengths)
            for winners, half in zip(halves, _shares(pot, len(halves), chip), strict=True):
                for seat, share in zip(winners, _shares(half, len(winners), chip), strict=True):
                    ledger.collect(seat, share)

    def _strengths(self) -> dict[str, list[showdown.Strength]]:
        """Of those who go to the showdown, for each half of the pot. One who mucks has none."""
        variant, board = VARIANTS[self._fields["variant"]], _cards(self._board)
        able = {seat for seat in self._holes if self._left(seat)}
        owing = any(self.ledger.live[seat] < max(self.ledger.live.values()) for seat in able)
        if (
            owing
            or (len(able) > 1 and able & self._waiting)
            or len(board) < variant.board
            or self._draws < variant.draws
        ):
            raise Fault(CUT_OFF)
        shown = {seat: _cards(cards) for seat, cards in self._holes.items() if seat not in self._mucked}
        if any(len(hole) + len(board) < variant.hole + variant.board for hole in shown.values()):
            raise Fault(CUT_OFF)
        if len(shown) == 1:
            return {seat: [(0,)] for seat in shown}
        if "?" in self._board + "".join(map("".join, shown.values())) or len(board) > max(variant.board, 1):
            raise Fault("the winner is not known")
        omaha = "Omaha" in variant.name
        return {
            seat: [showdown.best(ranking, hole, board, omaha) for ranking in variant.rankings]
            for seat, hole in shown.items()
        }


def _winners(rivals: list[str], strengths: dict[str, list[showdown.Strength]]) -> list[list[str]]:
    """Those who share each half of a pot. A half for which nobody qualifies is left out."""
    if len(rivals) == 1:
        return [rivals]
    if not (shown := [seat for seat in rivals if seat in strengths]):
        raise Fault("the winner is not known")
    halves = zip(*(strengths[seat] for seat in shown), strict=True)
    return [[seat for seat, own in zip(shown, half, strict=True) if own == max(half)] for half in halves if max(half)]


def _shares(pot: int, count: int, chip: int) -> list[int]:
    each = pot // chip // count * chip
    return [pot - each * (count - 1), *[each] * (count - 1)]
