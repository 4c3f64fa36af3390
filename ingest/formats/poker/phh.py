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
from ingest.formats.poker.ledger import CUT_OFF, MAX_SEATS, ONE, TOO_MANY_SEATS, UNBALANCED, Fault, HandLedger
from ingest.io.text import Text
from ingest.options import Options
from ingest.values.numbers import currency_in

# A table's heading on a line of its own. A user's own begin with _. Starting at the bracket makes the search quick.
TABLE = re.compile(r"\[(?<![^\n]\[)[^_\[\],\n][^\[\],\n]*\][ \t]*(?:#.*)?$", re.MULTILINE)
_FIELD = re.compile(r"^[ \t]*\w+ *=", re.MULTILINE)
_VARIANT = re.compile(r"""\n[ \t]*variant *= *['"]""")
_STACKS = re.compile(r"\n[ \t]*starting_stacks *= *\[")
_UNKNOWN = 2**80  # stands for a stack of unknown size, as no bet uses it up


class PokerVariant(NamedTuple):
    """A kind of poker, with the hole cards, board cards and draws that a hand has had by its showdown.

    With two `rankings` the pot is split between the best hand by each.
    """

    name: str
    rankings: tuple[showdown.Ranking, ...]
    hole: int
    board: int = 0
    draws: int = 0


_HIGH = (showdown.high,)
_SPLIT = (showdown.high, showdown.eight_or_better)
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
    """Return whether a text has the fields that every hand in PHH has."""
    lines = f"\n{start}"
    return "starting_stacks" in start and bool(_VARIANT.search(lines) and _STACKS.search(lines))


def read_phh(text: Text, options: Options) -> Iterator[Item]:
    """Read the hands in a PHH text."""
    pieces = (piece for piece in split(text, TABLE) if TABLE.match(piece) or _FIELD.search(piece))
    return read_hands(text, "poker hands in PHH", pieces, functools.partial(_read, options.players))


def _read(names: Sequence[str], text: str) -> Hand:
    try:
        fields = rtoml.loads(text.partition("\n")[2] if TABLE.match(text) else text)
        return _hand(fields, list(map(str, fields.get("players", names))))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, OSError) as error:  # OSError: a zone
        raise Fault("not valid PHH") from error


def _hand(fields: dict[str, Any], names: list[str]) -> Hand:
    if len(names) != len(fields["starting_stacks"]):
        raise Fault("the players are not named; give --players")
    if len(names) > MAX_SEATS:
        raise Fault(TOO_MANY_SEATS)
    blinds = fields.get("blinds_or_straddles") or [0]
    stake = _exact(max(blinds[:2]) or max(blinds) or fields.get("small_bet") or fields["min_bet"])
    by_seat = _nets_by_stacks(fields)
    doubtful_rake = False
    if not by_seat:
        by_seat, doubtful_rake = _nets_by_replay(fields, stake)
    nets = {name: net for name, net in zip(names, by_seat, strict=True) if name}  # an anonymous player is ""
    if not nets:
        raise Fault("missing player")
    if len(nets) + names.count("") < len(names):
        raise Fault("player against themselves")
    play = f"{fields.get('table')} {fields['starting_stacks']} {' '.join(fields['actions'])}"
    checksum = hashlib.blake2b(play.encode(), digest_size=6)  # stored ids rest on it
    code = str(fields["variant"])
    return Hand(
        nets,
        stake,
        _currency(fields),
        _time(fields),
        variant=VARIANTS[code].name if code in VARIANTS else code,
        event=str(fields.get("event") or fields.get("venue") or "") or None,
        round=str(fields["hand"]) if "hand" in fields else None,
        moves=int.from_bytes(checksum.digest()),
        doubtful_rake=doubtful_rake,
        unnamed_net=sum(by_seat) - sum(nets.values()),
    )


def _currency(fields: dict[str, Any]) -> str | None:
    if "level" in fields:
        return TOURNAMENT_CHIPS
    currency = fields.get("currency") or currency_in(fields.get("currency_symbol", ""))
    if currency == "$":
        return "USD"
    return str(currency) if currency else None


def _nets_by_stacks(fields: dict[str, Any]) -> list[int] | None:
    """Return each seat's net result if the stacks show that chips changed hands and that none went missing."""
    if "finishing_stacks" not in fields or math.inf in fields["starting_stacks"]:
        return None
    pairs = zip(fields["starting_stacks"], fields["finishing_stacks"], strict=True)
    nets = [round((after - before) * ONE) for before, after in pairs]
    return nets if any(nets) and not sum(nets) and min(fields["finishing_stacks"]) >= 0 else None


def _nets_by_replay(fields: dict[str, Any], big_blind: int) -> tuple[list[int], bool]:
    """Replay a hand's actions. Return each seat's net result, and whether the rake that they imply is doubtful."""
    replay = _Replay(fields)
    for action in fields["actions"]:
        if words := action.partition("#")[0].split():
            replay.act(*words)
    by_final_stacks = replay.collect()
    most_rake = 0 if "level" in fields else replay.ledger.likely_rake(big_blind)
    nets = replay.ledger.nets(None, most_rake, silent_return=not by_final_stacks)
    return [nets[seat] for seat in replay.stacks], replay.ledger.doubtful_rake


def _exact(number: float) -> int:
    """Convert an amount to the ledger's millionths."""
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


class _Replay:
    """Replays a hand's actions into a ledger. Players go by their seats, p1 and on."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.ledger = HandLedger()
        self.stacks = {f"p{seat}": _exact(stack) for seat, stack in enumerate(fields["starting_stacks"], 1)}
        self._fields = fields
        self._holes = dict.fromkeys(self.stacks, "")  # the cards of those who have not folded
        self._board = ""
        self._mucked: set[str] = set()
        self._waiting = set(self.stacks)  # those yet to answer the last bet
        self._betting = False
        self._draws = 0
        for key, post in (("antes", self.ledger.ante), ("blinds_or_straddles", self.ledger.bet)):
            amounts = fields.get(key, [0] * len(self.stacks))
            if len(self.stacks) == 2:  # heads-up, the dealer has the small blind
                amounts = amounts[::-1]
            for seat, amount in zip(self.stacks, amounts, strict=True):
                post(seat, min(_exact(abs(amount)), self._chips_left(seat)) if amount else 0)

    def _chips_left(self, seat: str) -> int:
        return self.stacks[seat] - self.ledger.paid(seat)

    def act(self, seat: str, verb: str, first: str = "", second: str = "") -> None:
        """Play one action, given as its words. The dealer's seat is `d`."""
        if verb in ("dh", "db", "sd"):
            self._deal(seat, verb, first, second)
        elif verb == "sm":  # show or muck
            if not first:
                self._mucked.add(seat)
            elif first != "-" and "?" not in first:
                self._holes[seat] = first
        else:
            self._bet(seat, verb, first)

    def _bet(self, seat: str, verb: str, amount: str) -> None:
        ledger = self.ledger
        if verb == "f":  # fold
            del self._holes[seat]
        elif verb == "cc":  # check or call
            to_call = max(ledger.street.values(), default=0) - ledger.street[seat]
            ledger.bet(seat, min(to_call, self._chips_left(seat)))
        elif verb == "pb":  # post the bring-in
            ledger.bet(seat, min(_exact(self._fields["bring_in"]), self._chips_left(seat)))
        elif verb == "cbr":  # complete, bet or raise
            ledger.raise_to(seat, _exact(float(amount)))
            self._waiting = set(self._holes)
            if self._chips_left(seat) < 0:
                raise Fault(UNBALANCED)
        else:
            raise ValueError(verb)
        self._waiting.discard(seat)
        self._betting = True

    def _deal(self, seat: str, verb: str, first: str, second: str) -> None:
        if self._betting:
            self.ledger.next_street()
            self._waiting = set(self._holes)
            self._betting = False
        if verb == "db":  # deal to the board
            self._board += first
        elif verb == "dh":  # deal hole cards to the seat `first`
            self._holes[first] += second
        else:  # stand pat or discard
            if seat == next(iter(self._holes)):
                self._draws += 1
            held = _cards(self._holes[seat])
            for card in _cards(first):
                held.remove(card if card in held else "??")
            self._holes[seat] = "".join(held)

    def collect(self) -> bool:
        """Enter the winnings: by the final stacks, or as stated, or by the cards. Return whether the stacks told."""
        ledger = self.ledger
        by_final_stacks = "finishing_stacks" in self._fields and _UNKNOWN not in self.stacks.values()
        if by_final_stacks:
            ledger.return_uncalled()
            for seat, stack in zip(self.stacks, self._fields["finishing_stacks"], strict=True):
                ledger.collect(seat, _exact(stack) - self._chips_left(seat))
        elif any(self._fields.get("winnings", ())):
            for seat, amount in zip(self.stacks, self._fields["winnings"], strict=True):
                ledger.collect(seat, _exact(amount))
        else:
            self._award_pots()
        for seat, won in ledger.won.items():
            if won < 0 or (won and seat not in self._holes):
                raise Fault(UNBALANCED)
        return by_final_stacks

    def _award_pots(self) -> None:
        """Share out the main pot and each side pot. An odd chip, or cent, goes to the first after the dealer."""
        ledger = self.ledger
        strengths = self._strengths() if len(self._holes) > 1 else {}
        ledger.return_uncalled()
        trimmed = self._fields.get("ante_trimming_status")  # then a short ante wins only as much of the other antes
        put_in = {seat: ledger.paid(seat) if trimmed else ledger.live[seat] for seat in self.stacks}
        chip = next(chip for chip in (ONE, ONE // 100, 1) if not any(ledger.paid(seat) % chip for seat in put_in))
        levels = sorted({put_in[seat] for seat in self._holes})
        awarded = 0
        for level in levels:
            pot = ledger.pot() - awarded
            if level < levels[-1]:
                pot -= sum(max(amount - level, 0) for amount in put_in.values())
            awarded += pot
            halves = _winners([seat for seat in self._holes if put_in[seat] >= level], strengths)
            for winners, half in zip(halves, _shares(pot, len(halves), chip), strict=True):
                for seat, share in zip(winners, _shares(half, len(winners), chip), strict=True):
                    ledger.collect(seat, share)

    def _strengths(self) -> dict[str, list[showdown.Strength]]:
        """Return the strength of each hand at the showdown, for each half of the pot. A mucked hand has none."""
        variant = VARIANTS[self._fields["variant"]]
        board = _cards(self._board)
        shown = {seat: _cards(cards) for seat, cards in self._holes.items() if seat not in self._mucked}
        if any(len(hole) > variant.hole for hole in shown.values()):
            raise ValueError("too many hole cards")
        lacks_cards = any(len(hole) + len(board) < variant.hole + variant.board for hole in shown.values())
        if self._betting_is_open() or lacks_cards or len(board) < variant.board or self._draws < variant.draws:
            raise Fault(CUT_OFF)
        if len(shown) == 1:
            return {seat: [(0,)] for seat in shown}
        has_unknown_cards = "?" in self._board or any("?" in self._holes[seat] for seat in shown)
        if has_unknown_cards or len(board) > max(variant.board, 1):  # stud may have one shared card
            raise Fault("the winner is not known")
        omaha = "Omaha" in variant.name
        return {
            seat: [showdown.best(ranking, hole, board, omaha) for ranking in variant.rankings]
            for seat, hole in shown.items()
        }

    def _betting_is_open(self) -> bool:
        """Return whether a player with chips left has still to call or to act."""
        with_chips = {seat for seat in self._holes if self._chips_left(seat)}
        highest_bet = max(self.ledger.live.values())
        if any(self.ledger.live[seat] < highest_bet for seat in with_chips):
            return True
        return len(with_chips) > 1 and bool(with_chips & self._waiting)


def _winners(rivals: list[str], strengths: dict[str, list[showdown.Strength]]) -> list[list[str]]:
    """Return the seats that share each half of a pot. A half for which nobody qualifies is left out."""
    if len(rivals) == 1:
        return [rivals]
    shown = [seat for seat in rivals if seat in strengths]
    if not shown:
        raise Fault("the winner is not known")
    winners = []
    for half in zip(*(strengths[seat] for seat in shown), strict=True):
        if best := max(half):
            winners.append([seat for seat, strength in zip(shown, half, strict=True) if strength == best])
    return winners


def _shares(pot: int, count: int, chip: int) -> list[int]:
    """Divide a pot into `count` shares of whole chips. The first share takes what is left over."""
    each = pot // chip // count * chip
    return [pot - each * (count - 1), *[each] * (count - 1)]
