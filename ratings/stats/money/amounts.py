"""A pool's results as amounts won and lost."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ratings.stats.match_log import Array, MatchLog, spans, starts

EVEN_TABLES = 0.02  # where tables' means hold less than this share of the variance, they differ only by the rake


class Amounts(NamedTuple):
    """A match log with the net `amount` of each entry, counted in `unit`.

    Each entry is a side of its own. A match may have a single entry, as when a player bets against the house.
    """

    log: MatchLog
    amount: Array
    unit: str = "units"

    @classmethod
    def of(cls, seats: Array, player: Array, amount: Array, unit: str = "units", day: Array | None = None) -> "Amounts":
        """Build a pool of amounts from flat arrays. Its log has no places, scores or first seats.

        Args:
            seats: The number of entries in each match.
            player: The player of each entry, numbered from 0.
            amount: The net result of each entry.
            unit: What the amounts are counted in.
            day: The time of each match, in days since 1970.
        """
        if day is None:
            day = np.broadcast_to(np.nan, len(seats))
        unused = np.broadcast_to(np.float32(0), len(player))
        log = MatchLog(
            players=int(player.max(initial=-1)) + 1,
            first_side=starts(seats),
            first_entry=np.arange(len(player) + 1, dtype=np.int32),
            player=player,
            place=unused,
            home=unused,
            score=unused,
            length=np.broadcast_to(np.int32(1), len(seats)),
            day=day,
        )
        return cls(log, amount, unit)

    def seats(self) -> Array:
        """Count the entries of each match."""
        return np.diff(self.log.first_side)

    def by_player(self, values: Array) -> Array:
        """Add up a value that every entry has, for each player."""
        return np.bincount(self.log.player, values, self.log.players)

    def by_match(self, values: Array) -> Array:
        """Add up a value that every entry has, for each match."""
        sums: Array = np.add.reduceat(values, self.log.first_side[:-1])
        return sums

    def of_opponents(self, by_player: Array) -> Array:
        """For each entry, average a value that every player has over the others in the match. With none it is 0."""
        seats = self.seats()
        own = by_player[self.log.player]
        means: Array = (np.repeat(self.by_match(own), seats) - own) / np.repeat(np.maximum(seats - 1, 1), seats)
        return means

    def by_match_and_player(self, values: Array) -> sparse.csr_array:
        """Lay out a value that every entry has as a matrix. It shares the log's arrays, so it must not be sorted."""
        log = self.log
        return sparse.csr_array((values, log.player, log.first_side), (log.matches, log.players))

    def careers(self, values: Array) -> sparse.csc_array:
        """Lay out a value that every entry has with a column for each player, which holds their matches in order."""
        return self.by_match_and_player(values).tocsc()

    def without_players(self, players: Array, closed: bool) -> "Amounts":
        """Leave out the players that a mask marks.

        At `closed` tables, where the others lose what one player wins, what was won from them goes too. The rest then
        play as if at a smaller table with the same rake, and a player who is left alone is dropped.
        """
        kept = ~players[self.log.player]
        if not closed:
            return self.only(kept)
        seats = self.seats()
        seats_left = self.by_match(kept.astype(np.int32))
        mean = self.by_match(self.amount) / seats
        mean_left = self.by_match(np.where(kept, self.amount, 0)) / np.maximum(seats_left, 1)
        # At a table of n, a result is n / (n - 1) times the player's lead over the table's mean.
        stretch = seats_left / np.maximum(seats_left - 1, 1) * (seats - 1) / seats
        amount = (self.amount - np.repeat(mean_left, seats)) * np.repeat(stretch, seats) + np.repeat(mean, seats)
        return self._replace(amount=amount).only(kept & np.repeat(seats_left > 1, seats))

    def only(self, kept: Array) -> "Amounts":
        """Keep the entries that a mask marks, and renumber the players who are left."""
        seats = self.by_match(kept.astype(np.int32))
        player = self.log.player[kept]
        new_number = np.cumsum(np.bincount(player) > 0, dtype=np.int32) - 1
        occupied = seats > 0
        return Amounts.of(seats[occupied], new_number[player], self.amount[kept], self.unit, self.log.day[occupied])

    def from_match(self, number: int) -> "Amounts":
        """Keep each player's results from their match of this number on. The earlier ones decided who stayed."""
        if number <= 1:
            return self
        games = self.log.games()
        own_match_number = np.empty(len(self.amount), np.int32)
        own_match_number[np.argsort(self.log.player, kind="stable")] = spans(np.ones(len(games), np.int32), games)
        return self.only(own_match_number >= number)

    def before_rake_on_bets(self) -> "Amounts":
        """Give the players back what they lost in all, as if the house had taken it as a fixed share of every bet.

        The bet behind a loss is taken to be that loss. The size of a win also depends on the odds, so the bet behind it
        is taken to be the player's mean loss.
        """
        lost = self.amount < 0
        losses = np.where(lost, -self.amount, 0)
        mean_loss = self.by_player(losses) / np.maximum(self.by_player(lost), 1)
        bets = np.where(lost, losses, mean_loss[self.log.player])
        return self._replace(amount=self.amount - self.amount.sum() / bets.sum() * bets)

    def with_even_rake(self) -> "Amounts":
        """Shift each table's amounts so that every table takes the same rake from a seat.

        If the tables' totals differ by more than a rake would explain, some players are missing, and nothing changes.
        """
        seats = self.seats()
        is_table = seats > 1
        if not is_table.any():
            return self
        means = self.by_match(self.amount) / seats
        usual_mean = np.average(means, weights=np.where(is_table, seats, 0))
        excess = np.repeat(np.where(is_table, means - usual_mean, 0), seats)
        if excess @ excess <= EVEN_TABLES * self.amount.var() * seats[is_table].sum():
            return self._replace(amount=self.amount - excess)
        return self
