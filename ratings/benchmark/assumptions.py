"""What x%-chess must share with a game to be measured like it: the players' activity and the rating rule."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ratings.benchmark.diluted_chess import Activity, pairing_correlation
from ratings.methods import Method
from ratings.stats.match_log import Array, MatchLog

ASSUMED_GAMES = (100, 50, 400)  # where nobody says how much people played: the guess, and how wrong it may be
LISTED_PLAYERS = 4000  # of a list that gives each one's games, a sample of this many is played
# How each published source measured, which is how its figure for chess must be reproduced.
MEASURED_AS: Mapping[str, Method] = {"agt2021": Method("rating-sd", system="bga"), "shepherd2026": Method("elo-fit")}


class Anchor(NamedTuple):
    """The published source whose figure for chess the engines must show, by this method after this many games each."""

    source: str
    method: Method
    games: int = ASSUMED_GAMES[0]

    @property
    def name(self) -> str:
        """A text that tells anchors apart, such as `agt2021 bga 100`."""
        return f"{self.source} {self.method.options.get('system', self.method.name)} {self.games}"


class Assumption(NamedTuple):
    """One way to play and measure x%-chess. A number for `activity` is the games of every player."""

    activity: Activity | int
    method: Method
    anchor: Anchor
    words: str


# Amounts have no like in chess, so the two are compared by skill's share of one result.
BY_SKILL = Assumption(
    ASSUMED_GAMES[0],
    Method("edge"),
    Anchor("shepherd2026", MEASURED_AS["shepherd2026"]),
    "compared by skill's share of the variance of one result",
)

# A spread of true skills does not depend on how much people play. Ratings count a draw as half a win.
TRUE_SKILLS = Assumption(
    ASSUMED_GAMES[0],
    Method("latent", draws="half"),
    Anchor("shepherd2026", MEASURED_AS["shepherd2026"]),
    "compared by the spread of true skills",
)


def assumptions(data: MatchLog | Array | None, method: Method) -> list[Assumption]:
    """Say how to play and measure x%-chess so that it is like a game: first the way to go by, then any other guesses.

    `data` is the game's matches, or the number of games of each player in its list, or None if those are unknown.
    """
    if isinstance(data, MatchLog):
        activity = Activity(data.player, min(pairing_correlation(data), 0.999))
        pairing = "paired by rating like them" if activity.correlation else "paired at random"
        return [Assumption(activity, method, _anchor("shepherd2026"), f"as active as these players, {pairing}")]
    anchor = _anchor("agt2021" if method.options.get("system") == "bga" else "shepherd2026")
    if data is not None and len(data) > 1 and data.min() >= 1:
        activity = Activity.of_games(np.random.default_rng(0).permutation(data)[:LISTED_PLAYERS])
        words = f"rated by {_rule_in_words(method)}, as active as these players, paired at random"
        return [Assumption(activity, method, anchor, words)]
    return _guesses(method, anchor)


def true_spread(method: Method) -> Assumption:
    """Say how to get the true spread of x%-chess, to set against a spread that the site's ratings have revealed.

    Chess that was as thin and as closely paired as such a pool would not show its own spread.
    """
    fit = Method("latent", draws=method.options["draws"])
    return TRUE_SKILLS._replace(method=fit, words=f"{TRUE_SKILLS.words}, with the site's ratings")


def _anchor(source: str) -> Anchor:
    return Anchor(source, MEASURED_AS[source])


def _guesses(method: Method, anchor: Anchor) -> list[Assumption]:
    """Return the assumptions for a list that does not say how much people played."""
    usual, least, most = ASSUMED_GAMES
    guesses = [(method, games) for games in ASSUMED_GAMES]
    varied = f"{least} to {most}"
    if anchor.source == "agt2021":
        without_floors = Method("rating-sd", system="bga:shelter=false")
        guesses += [(without_floors, least), (without_floors, most)]
        varied += ", with and without the floors,"
    words = f"rated by {_rule_in_words(method)}, {usual} games each ({varied} for the interval), paired at random"
    if method == anchor.method:  # then whatever is guessed of the game holds for the source's chess too
        return [Assumption(games, rule, Anchor(anchor.source, rule, games), words) for rule, games in guesses]
    return [Assumption(games, rule, anchor, words) for rule, games in guesses]


def _rule_in_words(method: Method) -> str:
    if method.name == "elo-fit":
        return "best-fit Elo"
    system: str = method.options["system"]
    if system == "bga":
        return "Board Game Arena's rules"
    if system == "elo":
        return f"Elo with K = {method.options['k'] or 20}"
    return system
