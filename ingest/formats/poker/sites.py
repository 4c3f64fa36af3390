"""How each poker site words its hand histories.

A site's `words` say what a line that begins with a player's name does to the ledger. In them `#` is an amount, and the
first pattern that fits counts:

    ante      money that does not count towards a call        bet       chips added
    small     the small blind; a second one is dead           to        a raise to this total for the round
    big       the big blind                                   pass      a check or a fold
    late      a returning player's blinds, of which           draw      a round of betting is over
              one big blind is live                           collect   winnings from the pot
    cash_out  the site buys the player's hand                 receive   the site pays the player
    unknown   money moves in a way that is not understood     pay       the player pays the site
"""

import re
from typing import NamedTuple

NUMBER = r"\d{1,15}(?:,\d\d(?=,))*(?:[.,' ]\d{3}(?!\d)){0,4}(?:[.,]\d{1,6})?"
SIGN = r"(?:[A-Z]{0,2}\$|[^\x00-\x7f]{1,3})"
AMOUNT = rf"(?:{SIGN} ?)?({NUMBER})(?: ?{SIGN})?(?: [A-Z]{{3}}\b)?"


class PokerSite(NamedTuple):
    """How one site writes its hands.

    The pattern `header` opens a hand. Its groups are the hand's id and its title, which has the game, stakes and time.
    """

    name: str
    header: str
    words: dict[str, str]
    gap: str = " "  # between a name and what the player does. Elsewhere a colon there marks chat.
    summary: bool = True  # whether every hand ends in a summary, which states the rake and repeats the winnings
    silent_return: bool = True  # whether an uncalled bet can go back unannounced, and not as part of the winnings
    names_bets: bool = True  # whether a fixed-limit title gives the bets, and not the blinds


_PASS = {r"folds\b|checks\b": "pass", r"discards\b|stands pat": "draw"}
_STARS = {
    **_PASS,
    "calls #|bets #|brings[ -]in (?:for )?#": "bet",
    "raises .*?to #|completes (?:it )?to #|(?:posts )?straddles? #": "to",
    "collected #": "collect",
    "posts (?:the )?ante #|posts missed blind #": "ante",
    "posts small blind #": "small",
    "posts (?:big|button) blind #": "big",
    "posts small & big blinds #": "late",
    "cashed out the hand for #": "cash_out",
}
_GG = {
    **_STARS,
    r"Receives Cashout \(#\)|get (?:\w+ )?compensation of all-in insurance \(#\)": "receive",
    r"Pays Cashout Risk \(#\)|pay premium of all-in insurance \(#\)": "pay",
    "get an all-in insurance": "pass",
    ".*[Ii]nsurance": "unknown",
}
_FULL_TILT = {
    **_PASS,
    "calls #|bets #|brings in for #|posts #": "bet",
    "raises to #|completes it to #|straddles (?:for )?#": "to",
    r"(?:wins|ties for) [^(]*pot[^(]*\(#\)": "collect",
    "antes #|posts a dead small blind of #": "ante",
    "posts the small blind of #": "small",
    "posts the big blind of #": "big",
}
_WINAMAX = {
    **_PASS,
    "posts (?:small|big) blind # out of position": "late",
    "calls #|bets #|brings in #|posts small blind #|posts straddle #": "bet",
    "raises .*?to #": "to",
    "collected #": "collect",
    "posts ante #": "ante",
    "posts big blind #": "big",
}
_IN = r" ?[\[(] ?# ?[\])]"  # an amount in brackets
_PARTY = {
    **_PASS,
    f"(?:calls|bets|raises|completes|bring-ins|is all-In|posts small blind|(?:posts )?straddles?) *{_IN}": "bet",
    "raises # to": "bet",
    r"wins (?!.*[Bb]ounty)(?:(?:Lo|Hi) )?\(?#|balance .*?collected #": "collect",
    "Cashed out +balance .*?collected #": "cash_out",
    f"posts ante{_IN}": "ante",
    f"posts (?:big|button) blind{_IN}": "big",
    rf"posts big blind \+ dead{_IN}": "late",
    r".*\[ ?# ?\]": "unknown",
}
_888 = {
    **_PASS,
    f"(?:calls|bets|raises|posts small blind|(?:posts )?straddles?){_IN}": "bet",
    f"collected{_IN}": "collect",
    f"posts ante{_IN}": "ante",
    f"posts big blind{_IN}": "big",
    r"posts dead (?:small |big )?blind ?\[ ?#(?: ?\+ ?#)? ?\]": "late",
    r".*\[ ?# ?\]": "unknown",
}

_GAME = r"Hand History [Ff]or Game (\w+) \*{5}.*\s+"
SITES = [
    PokerSite("PokerStars", r"(?:PokerStars|Full Tilt(?! Poker))[\w .]{0,20}? (?:Hand|Game) #(\d+):(.*)", _STARS, ": "),
    PokerSite("GGPoker", r"Poker Hand #((?:(?<=^Poker Hand #)|[A-Z]+)\d+):(.*)", _GG, ": "),
    PokerSite("Full Tilt", r"Full ?Tilt ?Poker(?:\.\w+)? Game #(\d+):(.*)", _FULL_TILT),
    PokerSite("Winamax", r"Winamax Poker - .{0,200}?HandId: #([\d-]+)(.*)", _WINAMAX, silent_return=False),
    PokerSite("888", rf"\*{{5}} (?:\S+ ){{0,4}}{_GAME}(.* - \*\*\*.*)", _888, summary=False, names_bets=False),
    PokerSite("PartyPoker", rf"\*{{5}} (?:\S+ ){{0,4}}{_GAME}(.*)", _PARTY, summary=False, silent_return=False),
]


def with_amounts(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in which each `#` stands for an amount, and captures its number."""
    return re.compile(pattern.replace("#", AMOUNT))
