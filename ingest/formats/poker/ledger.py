"""The money of one hand of poker, whatever wrote it down: who put in what, who took out what, and whether it adds up.

Amounts are whole numbers of millionths, so that sums are exact.
"""

import collections

ONE = 1_000_000
MOST_RAKE = 0.15  # of the pot, or else one big blind, where no rake is stated. More means that a line is missing.
USUAL_RAKE = 0.10  # of the pot; no site keeps more, so a larger rake that is not stated gets a warning
MAX_SEATS = 100

# Reasons for skipping a hand.
TOO_MANY_SEATS = f"more than {MAX_SEATS} players"
CUT_OFF = "cut off"
UNBALANCED = "does not add up"


class Fault(Exception):
    """Raised to skip a hand. Its message is the reason under which the hand is counted."""


class HandLedger:
    """A hand's bets and winnings. `live` is what others had to match; antes and dead blinds are `dead`."""

    def __init__(self) -> None:
        self.live: dict[str, int] = collections.defaultdict(int)  # it lists everyone who was dealt in
        self.dead: dict[str, int] = collections.defaultdict(int)
        self.street: dict[str, int] = collections.defaultdict(int)  # the live bets of this round
        self.won: dict[str, int] = collections.defaultdict(int)
        self.from_site: dict[str, int] = collections.defaultdict(int)  # paid or charged outside the pot
        self.added = 0  # to the pot, by the site
        self.cashed_out = False  # then the site keeps whatever that player would have won
        self.doubtful_rake = False  # set by `nets` if more was left over than a site would keep

    def ante(self, player: str, amount: int) -> None:
        """Put in money that does not count towards a call."""
        self.dead[player] += amount
        self.bet(player, 0)

    def bet(self, player: str, amount: int) -> None:
        """Put in `amount` more. A check or a fold is 0, and a bet that comes back is negative."""
        self.live[player] += amount
        self.street[player] += amount

    def raise_to(self, player: str, total: int) -> None:
        """Bring a player's bets in this round up to `total`."""
        self.bet(player, total - self.street[player])

    def next_street(self) -> None:
        """Begin a round of betting."""
        self.street.clear()

    def collect(self, player: str, amount: int) -> None:
        """Take money from the pot."""
        self.won[player] += amount
        self.bet(player, 0)

    def cash_out(self, player: str, amount: int) -> None:
        """Sell one's chance of the pot to the site."""
        self.from_site[player] += amount
        self.cashed_out = True

    def paid(self, player: str) -> int:
        """Return all that a player has put in."""
        return self.live.get(player, 0) + self.dead.get(player, 0)

    def pot(self) -> int:
        """Return all that has been put in the pot."""
        return sum(self.live.values()) + sum(self.dead.values()) + self.added

    def uncalled(self) -> int:
        """Return the part of the highest bet that nobody matched."""
        second, first = sorted([0, 0, *self.live.values()])[-2:]
        return first - second

    def return_uncalled(self) -> None:
        """Give the unmatched part of the highest bet back to the player who made it."""
        self.bet(max(self.live, key=self.live.__getitem__), -self.uncalled())

    def nets(self, rake: int | None, most_rake: int, *, silent_return: bool) -> dict[str, int]:
        """Return each player's winnings less their bets, or raise `Fault` unless pot, winnings and `rake` agree.

        A rake that is not stated is what is left over, up to `most_rake`. With `silent_return`, an uncalled bet may
        have gone back without a word; otherwise it was announced, or is part of the winnings.
        """
        has_winner = any(self.won.values()) or self.cashed_out
        if len(self.live) < 2 or not has_winner:
            raise Fault(CUT_OFF)
        least_rake = 0
        if rake is not None:
            least_rake = most_rake = rake
        left_over = self.pot() - sum(self.won.values())
        if silent_return and 0 < (uncalled := self.uncalled()) <= left_over - least_rake:
            self.return_uncalled()
            left_over -= uncalled
        too_much_left = left_over > most_rake and not self.cashed_out
        if left_over < least_rake or too_much_left or min(self.live.values()) < 0:
            raise Fault(UNBALANCED)
        if rake is None and not self.cashed_out:
            self.doubtful_rake = left_over > max(USUAL_RAKE * self.pot(), ONE // 100)
        return {name: self.won.get(name, 0) + self.from_site.get(name, 0) - self.paid(name) for name in self.live}

    def likely_rake(self, big_blind: int) -> int:
        """Return the most that a cash game could keep of this pot."""
        return max(big_blind, round(MOST_RAKE * (self.pot() - self.uncalled())))
