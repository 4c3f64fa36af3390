"""The hand histories that poker sites write, read line by line into a ledger."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

from ingest.batches import TOURNAMENT_CHIPS, Item
from ingest.errors import Unrecognised
from ingest.formats.poker import titles
from ingest.formats.poker.hands import Hand, read_hands, split
from ingest.formats.poker.ledger import CUT_OFF, MAX_SEATS, TOO_MANY_SEATS, UNBALANCED, Fault, HandLedger
from ingest.formats.poker.sites import AMOUNT, SITES, PokerSite, with_amounts
from ingest.formats.poker.titles import amount_of
from ingest.io.text import Text
from ingest.options import Options

SHAPE = "poker hands"
HERO = "Hero"  # what some sites and programs call the player who saved the hands

# It is one line, so that a hand is found even where a block of the text ends below it.
OPENING = (
    r"(?:PokerStars|Full ?Tilt)[\w .]{0,20}? (?:Hand|Game) #\d+:|Poker Hand #(?:(?<=^Poker Hand #)|[A-Z]+)\d+:"
    r"|Winamax Poker - .{0,200}?HandId: #|\*\*\*\*\* (?:\S+ ){0,4}Hand History [Ff]or Game "
)
_OPENING = re.compile(OPENING, re.MULTILINE)
_FIRST = re.compile(rf"^[ \t]*(?:{OPENING})", re.MULTILINE)
_HEADERS = [(site, re.compile(site.header, re.MULTILINE)) for site in SITES]
_WORDS = {site.name: [(with_amounts(words), action) for words, action in site.words.items()] for site in SITES}

_TOURNAMENT_SUMMARY = re.compile(r"\s*(?:(?:PokerStars )?Tournament #\d+,|[\w ]{0,20}Poker (?:- )?Tournament [Ss]umm)")
_SEATS_FOLLOW = re.compile(r".*\n(?:(?![ \t]*\*\*).*\n){0,8}?[ \t]*[Ss]eat ?\d")
_SEAT_LINE = re.compile(r"\n[ \t]*[Ss]eat ?\d")
_DEAL = re.compile(r"\n *\*+ (?i:hole|pocket|pre-?(?:flop|draw)|dealing (?:hands|down|\*)|3rd|third)")  # a hand's first
_SEAT = re.compile(rf"[Ss]eat ?\d+: +(.+) \( ?({AMOUNT})(?: in chips)?(?:,[^()]*)? ?\)")
_SUMMARY = re.compile(r"^ *\*\*\* SUMMARY", re.MULTILINE)
_FIRST_DEAL = re.compile(r"(?i)\*+ (?:ante|hole|pocket|pre-?|dealing (?:hands|down|\*)|3rd|third)")
_RETURNED = with_amounts(r"Uncalled bet (?:of )?\(?#\)? returned to +(.+)")
_ADDED = with_amounts(r"[\w -]+ to [Pp]ot ?: total #")
_TOTAL = with_amounts(r"Total pot #(.*)")
_FEE = with_amounts(r"\| (?!Main|Side)[A-Z][A-Za-z ]*?:? #")
_RAKE = with_amounts(r"(?m)^(?:Main|Side) Pot.*Rake: #")
_NEWCOMER = re.compile(r'([^:"]{1,40}?):? (posts|antes|folds|checks|calls|bets|raises)\b')
_RUN = re.compile(r"(?:First|Second|Third) runout ")
_CANCELLED = re.compile(r"(?m)^ *Hand (?:#?\d+ )?(?:has been |was )?cancell?ed")


def recognises(start: str) -> bool:
    """Return whether any line of a text opens a hand, or the text is a site's summary of a tournament."""
    return bool(_FIRST.search(_with_plain_spaces(start)) or _TOURNAMENT_SUMMARY.match(start))


def read_site_text(text: Text, options: Options) -> Iterator[Item]:
    """Read the hands in a text, each in the words of its own site. A single name in --players is the name of Hero."""
    if not _FIRST.search(_with_plain_spaces(text.start)):
        raise Unrecognised(
            f"{text.name} is the summary of a poker tournament, which has no hands and is not read. To measure "
            "tournaments, load a table with each player's buy-in and prize."
        )
    hero = options.players[0] if len(options.players) == 1 else HERO
    pieces = _one_hand_each(_without_quoted_openings(split(text, _OPENING, _with_plain_spaces)))
    return read_hands(text, SHAPE, pieces, functools.partial(_hand, hero=hero))


def two_heroes(first: str, second: str) -> str:
    """Return the message for two files, each with a Hero who has no name."""
    return (
        f"{first} and {second} both call a player {HERO}, who may be two people. Load each person's hands with "
        f"--players NAME, or give --players {HERO} if they are one."
    )


def _with_plain_spaces(text: str) -> str:
    """Replace no-break spaces, which sites write within amounts, and mail programs anywhere."""
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def _without_quoted_openings(pieces: Iterable[str]) -> Iterator[str]:
    """Join a hand again that was cut at a line of chat. An opening within a line counts only if seats follow it."""
    parts = [""]
    for piece in pieces:
        begins_a_line = not parts[-1].rpartition("\n")[2].strip()
        if begins_a_line or _SEATS_FOLLOW.match(piece):
            yield "".join(parts)
            parts = []
        parts.append(piece)
    yield "".join(parts)


def _one_hand_each(pieces: Iterable[str]) -> Iterator[str]:
    """Cut a piece in which cards are dealt more than once, so that a hand with an unknown header is counted."""
    for piece in pieces:
        deals = [deal.end() for deal in _DEAL.finditer(piece)]
        if not deals and not _OPENING.match(piece):
            continue  # text above the first hand
        start = 0
        for deal, next_deal in itertools.pairwise(deals):
            if seats := _SEAT_LINE.search(piece, deal, next_deal):
                yield piece[start : seats.start()]
                start = seats.start()
        yield piece[start:]


def _hand(text: str, hero: str = HERO) -> Hand:
    site, header = _site_and_header(text)
    if "ancel" in text and _CANCELLED.search(text):  # the plain search is much the quicker
        raise Fault("cancelled")
    hand_id, title = header.groups()
    played_at, title = titles.time_in(title)
    body, *summary = _SUMMARY.split(text[header.end() :], maxsplit=1)
    table = _Table(site, titles.big_blind_in(title, site.names_bets))
    for line in body.replace(" is sitting out", "\n").split("\n"):  # PartyPoker runs the next line on to that
        if line := line.strip():
            table.read(line)
    ledger = table.ledger
    currency = titles.currency_of(header[0] + table.head, title, table.stack)
    rake = _rake_in_summary(ledger, "".join(summary)) if site.summary else _rake_in_body(body)
    most_rake = 0 if currency == TOURNAMENT_CHIPS else ledger.likely_rake(table.big_blind)
    nets = ledger.nets(rake, most_rake, silent_return=site.silent_return)
    if hero not in nets and HERO in nets:
        nets[hero] = nets.pop(HERO)
    variant = titles.variant_in(title)
    return Hand(
        nets, table.big_blind, currency, played_at, variant, site.name, hand_id, doubtful_rake=ledger.doubtful_rake
    )


def _site_and_header(text: str) -> tuple[PokerSite, re.Match[str]]:
    for site, pattern in _HEADERS:
        if header := pattern.match(text):
            return site, header
    raise Fault(CUT_OFF if _OPENING.match(text) else "the header is missing or not understood")


def _rake_in_summary(ledger: HandLedger, summary: str) -> int:
    """Return the rake and fees that a summary states.

    After a cash-out the winnings need not come to the pot, so the bets are checked against it.
    """
    if not (total := _TOTAL.search(summary)):
        raise Fault(CUT_OFF)
    cash_outs = len(re.findall(r"cashed out\)", summary))
    if (ledger.cashed_out and amount_of(total[1]) != ledger.pot()) or cash_outs > len(ledger.from_site):
        raise Fault(UNBALANCED)
    return sum(map(amount_of, _FEE.findall(total[2])))


def _rake_in_body(body: str) -> int | None:
    """Return the rake that a hand without a summary states beside its pots, or None if it states none."""
    stated = _RAKE.findall(body) if "Rake" in body else []
    return sum(map(amount_of, stated)) if stated else None


class _Table:
    """Follows the lines of one hand, and enters its money in a ledger."""

    def __init__(self, site: PokerSite, big_blind: int) -> None:
        self.ledger = HandLedger()
        self.big_blind = big_blind  # by the title, until one is posted in full
        self.head = ""  # the lines above the seats
        self.stack = ""  # one player's, as it is written
        self._words = _WORDS[site.name]
        self._gap = site.gap
        self._stacks: dict[str, str] = {}
        self._names: list[str] = []  # the longest first, since one may begin with another
        self._blinds: set[str] = set()

    def read(self, line: str) -> None:
        """Enter a line in the ledger, if it moves money or shows who is playing."""
        if not self.ledger.live and (seat := _SEAT.match(line)):
            self._seat(seat[1], seat[3])
            self.stack = seat[2]
            return
        for name in self._names:
            if line.startswith(name) and self._acts(name, line):
                return
        if line.startswith("**"):
            if not _FIRST_DEAL.match(line):
                self.ledger.next_street()
        elif match := _RETURNED.match(line):
            self.ledger.bet(match[2], -amount_of(match[1]))
        elif match := _RUN.match(line):
            self.read(line[match.end() :])
        elif not line.startswith(("Dealt to ", "Seat ", "Total ", "Table ", "The button")):
            self._other(line)
        elif not self._names:
            self.head += line

    def _other(self, line: str) -> None:
        """Read a line of the site's, of chat, or of a player who sat down too late for the list of seats."""
        if "total" in line and (match := _ADDED.match(line)):
            self.ledger.added += amount_of(match[1])
        elif (match := _NEWCOMER.match(line)) and match[1] not in self._stacks and self._acts(match[1], line):
            if self.stack and match[2] not in ("posts", "antes"):  # the seats hide names that the bets give away
                raise Fault("a player has no seat")
            self._seat(match[1], "")
        elif not self._names:
            self.head += line

    def _seat(self, name: str, stack: str) -> None:
        if len(self._stacks) == MAX_SEATS:
            raise Fault(TOO_MANY_SEATS)
        self._stacks[name] = stack
        self._names = sorted(self._stacks, key=len, reverse=True)

    def _acts(self, name: str, line: str) -> bool:
        """If the rest of a line after `name` is an action, enter it. Return whether it is one."""
        gap = self._gap if line.startswith(self._gap, len(name)) else " "
        if line.startswith(gap, len(name)):
            for pattern, action in self._words:
                if match := pattern.match(line, len(name) + len(gap)):
                    self._enter(name, action, sum(amount_of(number) for number in match.groups() if number))
                    return True
        return False

    def _enter(self, name: str, action: str, amount: int) -> None:
        ledger = self.ledger
        match action:
            case "pass" | "bet":
                ledger.bet(name, amount)
            case "to":
                ledger.raise_to(name, amount)
            case "collect":
                ledger.collect(name, amount)
            case "small" | "big":
                self._blind(name, action, amount)
            case "ante" | "late":
                live = self.big_blind if action == "late" and amount >= self.big_blind else 0
                ledger.ante(name, amount - live)
                ledger.bet(name, live)
            case "draw":
                ledger.next_street()
            case "cash_out":
                ledger.cash_out(name, amount)
            case "receive":
                ledger.from_site[name] += amount
            case "pay":
                ledger.from_site[name] -= amount
            case _:
                raise Fault("a line about money is not understood")

    def _blind(self, name: str, which: str, amount: int) -> None:
        """Post the `small` or the `big` blind. The first big blind that is posted in full sets the stake."""
        if which == "small" and self._blinds and len(self._stacks) > 2:  # a small blind out of turn is dead
            self.ledger.ante(name, amount)
        else:
            self.ledger.bet(name, amount)
        if which == "big" and "big" not in self._blinds:
            stack = self._stacks.get(name)
            all_in = stack and self.ledger.paid(name) >= amount_of(stack)
            self.big_blind = max(amount, self.big_blind) if all_in else amount
        self._blinds.add(which)
