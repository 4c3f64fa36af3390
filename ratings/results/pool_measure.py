"""Measuring a stored pool: from its rows in the database to a measure row."""

import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ratings.benchmark import coin_flips
from ratings.benchmark.diluted_chess import pairing_correlation
from ratings.common.arguments import as_flags
from ratings.common.by_name import shared_out
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.errors import UsageError
from ratings.loading import routes
from ratings.methods import Method, rating_sd
from ratings.results import hidden_skill, pool_warnings
from ratings.results.pool_amounts import engine_win_rates, of_winnings
from ratings.stats.match_log import Array, MatchLog
from ratings.store.conditions import PoolConditions, read_conditions
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection, read_list, read_log
from ratings.store.measures import Key, Measure, measured, setting_of, store_rows
from ratings.store.pools import Pool
from ratings.store.recipes import PoolRecipe, one_spelling
from ratings.store.winnings import MOSTLY, Winnings, amount_share, read_winnings
from simulate.estimates import Caution, Estimate

log = logging.getLogger(__name__)

SOURCE = "selfplay"


def usual_method(pool: Pool) -> str:
    """The spread of places or ratings that suits the pool."""
    return "latent" if pool.kind == "matches" else "rating-sd"


def usual_spread(db: Location, pool: Pool) -> str:
    """Likewise, but `edge` for people who played for amounts."""
    with reading(db) as con:
        return "edge" if pool.source != SOURCE and amount_share(con, pool) >= MOSTLY else usual_method(pool)


class Matches(NamedTuple):
    """A log with the conditions of its matches, and the evidence if its sides are `ordered` by their result."""

    log: MatchLog
    arrivals: Array
    conditions: PoolConditions
    ordered: str | None
    of_amounts: bool = False


Data = Matches | Winnings | RatingList


class PoolMeasure:
    """One measure of one pool, ready to run. With `skill`, it is of the pool diluted by coin flips."""

    def __init__(
        self,
        pool: Pool,
        method: Method,
        selection: Selection,
        seed: int,
        skill: float | None = None,
        *,
        key: Key | None = None,
        command: str | None = None,
        cautions: Sequence[Caution] = (),
    ) -> None:
        self.pool, self._skill, self.given_k = pool, skill, method.options.get("k")
        self.method = Method(method.name, **one_spelling(method.options))
        self.method.given = method.given
        self._keeps_seats = method.given.get("advantage") is True
        self.selection = Selection(**one_spelling(selection._asdict()))
        self.options = {"skill": skill, **self.method.options, **self.selection._asdict()}
        self.usual = method.usual | ({"advantage": None} if self._keeps_seats else {})
        self.key = key or Key(pool.game, pool.name, method.name, setting_of(self.options, self.usual), pool.source)
        self.recipe = PoolRecipe(revision=pool.revision, seed=seed, options=self.options)
        self.command = command or self.spelled("spread" if skill is None else "coinflip")
        self.warnings = [caution.text for caution in cautions]  # beyond those that the data give
        if pool.kind not in method.traits.pools or (pool.kind != "matches" and skill is not None):
            wanted = method.name if skill is None else "coinflip"
            raise UsageError(
                f"{wanted} needs matches, and '{pool.name}' holds ratings. Measure it with 'spread', by rating-sd."
            )
        if method.traits.amounts and skill is not None:
            raise UsageError(f"coinflip replaces wins and losses, not amounts. Use 'ratings verdict {pool.name}'.")

    def read(self, db: Location) -> Data:
        """What is measured. Seats that only repeat the result are taken as unknown."""
        with reading(db) as con:
            if self.pool.kind == "matches":
                share = amount_share(con, self.pool) if self._skill is None else 0
                if self.method.traits.amounts and not share:
                    raise UsageError(
                        f"{self.method.name} needs amounts, and '{self.pool.name}' has none. {self._mend()}"
                    )
                if self.method.traits.amounts or (self.method.name == "horizon" and share >= MOSTLY):
                    return read_winnings(con, self.pool, self.selection)
                matches, _, arrivals = read_log(con, self.pool, self.selection)
                ordered = None if self.pool.source == SOURCE else hidden_skill.ordered_by_result(matches)
                if ordered and not self._keeps_seats:
                    matches = matches._replace(home=np.zeros_like(matches.home))
                of_amounts = share >= MOSTLY and self.pool.source != SOURCE
                return Matches(matches, arrivals, read_conditions(con, self.pool, self.selection), ordered, of_amounts)
            listed = read_list(con, self.pool, self.selection)
        if (least := self.method.options["min_games"]) <= 1:
            return listed
        if listed.games is None:
            raise UsageError(f"--min-games needs each player's games, which the pool '{self.pool.name}' lacks.")
        kept = listed.games >= least
        k = None if listed.k is None else listed.k[kept]
        return RatingList(listed.ratings[kept], listed.players[kept], listed.games[kept], 0.0, listed.as_of, k)

    def run(self, db: Location, run: Run) -> Measure:
        """Work the measure out, give its warnings, and store it."""
        row = self.measure(self.read(db), run)
        for warning in filter(None, [row.estimate.details.get("reason"), *row.estimate.details["warnings"]]):
            log.warning("%s: %s", self.pool.name, warning)
        return store_rows(db, [row])[0]

    def measure(self, data: Data, run: Run) -> Measure:
        """The row alone. Its `hides_skill`, if it has any, are the warnings on which a narrow spread proves nothing.

        Its `feigns_skill` are those on which a wide one does not.
        """
        with task(f"{self.key.method} of {self.pool.name} {self.key.setting}".strip()):
            if isinstance(data, Winnings):
                estimate, warnings = of_winnings(data, self.method, run), list[str]()
                if self.pool.source == SOURCE:
                    estimate = estimate._replace(details=estimate.details | {"engines": engine_win_rates(data)})
            else:
                estimate, warnings = self._of_log(data, run) if isinstance(data, Matches) else self._of_list(data)
        estimate = estimate.noting(warnings=estimate.details.get("warnings", []) + warnings + self.warnings)
        return measured(self.key, estimate, self.recipe.json(), self.command)

    def spelled(self, command: str, **more: Any) -> str:
        """A command with this measure's pool and options."""
        changed = {name: value for name, value in (self.options | more).items() if value != self.usual.get(name)}
        flags = as_flags(method=self.method.name, **changed, seed=self.recipe.seed)
        return shlex.join(["ratings", command, self.pool.name, *flags])

    def _mend(self) -> str:
        if self.pool.source == SOURCE:
            return "If the game has amounts, play the pool again with 'ratings selfplay'."
        return "Load them with --column amount=HEADER, or use --method latent."

    def _of_log(self, data: Matches, run: Run) -> tuple[Estimate, list[str]]:
        matches, method = data.log, self.method
        estimate = (
            method(matches, run) if self._skill is None else coin_flips.coinflip(matches, self._skill, method, run)
        )
        widest = estimate.high if method.traits.fitted and self._skill is None else None
        hiding = hidden_skill.selection(matches, data.conditions, widest or 0.0 if method.traits.spread else np.inf)
        hiding = routes.bias(self.pool, hidden_skill.own_spread(data.conditions)) + hiding
        warnings = pool_warnings.about_log(matches, method.name)
        if data.ordered and "advantage" in method.usual and method.options["advantage"]:
            cause = f"{data.ordered}, so the sides seem listed by their result"
            if self._keeps_seats:
                hiding.append(f"{cause}, and the fitted advantage hides skill. Leave out --advantage")
            else:
                warnings.append(f"{cause}, and no advantage was fitted. If the seats are real, give --advantage")
        if self._skill is not None and self._skill < 1 and pairing_correlation(matches):
            warnings.append(
                "opponents were paired by rating, and coin flips on such a schedule read too low. "
                "'ratings verdict --reference' pairs afresh"
            )
        if hides := [*estimate.details.get("hides_skill", []), *hiding, *pool_warnings.never_met(matches, 2 / 3)]:
            estimate = estimate._replace(details=estimate.details | {"hides_skill": hides})
        if data.of_amounts:
            warnings.insert(0, pool_warnings.RANKED_AMOUNTS)
            estimate = estimate._replace(details=estimate.details | {"feigns_skill": warnings[:1]})
        return estimate, hiding + warnings

    def _of_list(self, listed: RatingList) -> tuple[Estimate, list[str]]:
        """The floor is for the K that is given, else for the mean of the players' own, else for the usual one."""
        own = np.nanmean(listed.k) if listed.k is not None and np.isfinite(listed.k).any() else rating_sd.USUAL_K
        try:
            k = float(self.method.options["k"] or self.given_k or own)
        except ValueError:
            k = np.nan
        if not 0 < k < np.inf:
            raise UsageError("for a rating list, --k takes the one K that it was made with.")
        estimate = rating_sd.of_ratings(listed.ratings, listed.players, k, listed.width)
        warnings = pool_warnings.about_list(listed, bool(self.pool.details.get("top"))) if estimate.n else []
        return estimate._replace(details=estimate.details | {"as_of": listed.as_of}), warnings


def takes(db: Location, pool: Pool, method: Method) -> bool:
    """Whether the pool has what the method needs. Places do not count where they are those of people's amounts."""
    if pool.kind != "matches" or method.name == "horizon":
        return pool.kind in method.traits.pools
    with reading(db) as con:
        share = amount_share(con, pool)
    return share > 0 if method.traits.amounts else share < MOSTLY or pool.source == SOURCE


def pool_measures(
    pools: Sequence[Pool],
    methods: Sequence[str | None],
    options: Mapping[str, Any],
    selection: Selection,
    seed: int,
    *,
    skill: float | None = None,
    fits: Callable[[Pool, Method], bool] | None = None,
    usual: Callable[[Pool], str] = usual_method,
) -> list[tuple[str | None, PoolMeasure]]:
    """Each pool's job for each method, beside the method as it was asked for. None asks for the pool's usual one.

    With `fits`, the pairs that fail it are passed over.
    """
    planned = []
    for pool in pools:
        names = {asked: asked or usual(pool) for asked in methods or [None]}
        own = shared_out(options, {name: Method(name).usual for name in names.values()})
        for asked, name in names.items():
            if not fits or fits(pool, Method(name)):
                planned.append((asked, PoolMeasure(pool, Method(name, **own[name]), selection, seed, skill)))
    return planned
