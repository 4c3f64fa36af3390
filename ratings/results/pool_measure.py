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
from ratings.methods import ListMethod, Method, horizon
from ratings.methods._site_ratings import rests_on_site_ratings
from ratings.results import cautions, hidden_skill
from ratings.results.pool_amounts import engine_win_rates, of_winnings
from ratings.results.pool_matches import read_telling_matches
from ratings.stats.lists.fit import USUAL_K
from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import Array, MatchLog
from ratings.store.conditions import PoolConditions, dated_share
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection, read_list
from ratings.store.measures import Key, Measure, measured, setting_of, store_rows
from ratings.store.pools import Pool
from ratings.store.recipes import PoolRecipe, one_spelling
from ratings.store.winnings import MOSTLY, Winnings, amount_share, read_winnings
from reports.ranking.columns import SELFPLAY
from simulate.estimates import Caution, Estimate

log = logging.getLogger(__name__)

PAIRED_COIN_FLIPS = Caution(
    "opponents were paired by rating, and coin flips on such a schedule read too low. "
    "'ratings verdict --reference' pairs afresh"
)


def usual_spread(db: Location, pool: Pool) -> str:
    """Name the spread that suits a pool: `edge` for people's amounts, `drifting` for dated matches, else `latent`."""
    with reading(db) as con:
        if pool.source != SELFPLAY and amount_share(con, pool) >= MOSTLY:
            return "edge"
        if dated_share(con, pool) >= horizon.DATED:
            return "drifting"
    return "latent"


class Matches(NamedTuple):
    """A pool's matches, with what else the database knows about them."""

    log: MatchLog
    arrivals: Array  # each match's number in the order of loading
    conditions: PoolConditions
    ordered: str | None  # the evidence, if the sides seem to be listed by their result
    of_amounts: bool = False  # whether the places only rank people's amounts


Data = Matches | Winnings | RatingList


class PoolMeasure:
    """One measure of one pool, ready to run.

    Args:
        pool: The pool to measure.
        method: The measure, with its options.
        selection: The part of the pool to use.
        seed: The seed, which goes into the row's recipe.
        skill: If given, only this share of the results is kept, and the rest are replaced by coin flips.
        key: The key to store the row under, if not the usual one.
        command: The command that makes the row again, if not the usual one.
        cautions: Cautions to add to those that the data call for.
    """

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
        _check_applies(method, pool, skill)
        self.pool = pool
        if pool.kind == "matches":
            self.method = Method(method.name, **one_spelling(method.options))
        else:
            self.method = _for_list(method)
        self.method.given = method.given
        self.selection = Selection(**one_spelling(selection._asdict()))
        self._skill = skill
        self.cautions = list(cautions)
        self._keeps_seats = method.given.get("advantage") is True

        self.options = {"skill": skill, **self.method.options, **self.selection._asdict()}
        self.usual = dict(self.method.usual)
        if self._keeps_seats:  # asking for an advantage is not the default, which fits one only for real seats
            self.usual["advantage"] = None
        self.key = key or Key(pool.game, pool.name, method.name, setting_of(self.options, self.usual), pool.source)
        self.recipe = PoolRecipe(revision=pool.revision, seed=seed, options=self.options)
        self.command = command or self.as_command("spread" if skill is None else "coinflip")

    def as_command(self, name: str, **more_options: Any) -> str:
        """Write out the command `ratings NAME` with this measure's pool and options."""
        options = self.options | more_options
        changed = {option: value for option, value in options.items() if value != self.usual.get(option)}
        flags = as_flags(method=self.method.name, **changed, seed=self.recipe.seed)
        return shlex.join(["ratings", name, self.pool.name, *flags])

    def run(self, db: Location, run: Run) -> Measure:
        """Work the measure out, log its warnings, and store its row."""
        estimate = self.estimate(self.read(db), run)
        if estimate.reason:
            log.warning("%s: %s", self.pool.name, estimate.reason)
        for caution in estimate.cautions:
            log.warning("%s: %s", self.pool.name, caution.text)
        (row,) = store_rows(db, [self.row(estimate)])
        return row

    def read(self, db: Location) -> Data:
        """Read what the method measures: the pool's matches, its amounts or its rating list."""
        with reading(db) as con:
            if self.pool.kind != "matches":
                return read_list(con, self.pool, self.selection)
            with_amounts = amount_share(con, self.pool) if self._skill is None else 0
            if self.method.traits.amounts and not with_amounts:
                raise self._no_amounts()
            if self.method.traits.amounts or (self.method.name == "horizon" and with_amounts >= MOSTLY):
                return read_winnings(con, self.pool, self.selection)
            matches, _, arrivals, conditions = read_telling_matches(con, self.pool, self.selection)
        if self.pool.source == SELFPLAY:
            return Matches(matches, arrivals, conditions, ordered=None)
        ordered = hidden_skill.ordered_by_result(matches)
        if ordered and not self._keeps_seats:  # seats that only repeat the result are taken as unknown
            matches = matches._replace(home=np.zeros_like(matches.home))
        return Matches(matches, arrivals, conditions, ordered, of_amounts=with_amounts >= MOSTLY)

    def estimate(self, data: Data, run: Run) -> Estimate:
        """Apply the method to what `read` gave, and add the cautions that the pool calls for."""
        with task(f"{self.key.method} of {self.pool.name} {self.key.setting}".strip()):
            if isinstance(data, Matches):
                estimate = self._of_matches(data, run)
            elif isinstance(data, RatingList):
                estimate = self._of_list(data, run)
            else:
                estimate = of_winnings(data, self.method, run)
                if self.pool.source == SELFPLAY:
                    estimate = estimate.noting(engines=engine_win_rates(data))
        return estimate.warned(*self.cautions)

    def row(self, estimate: Estimate) -> Measure:
        """Make the measure row for an estimate."""
        return measured(self.key, estimate, self.recipe.json(), self.command)

    def _no_amounts(self) -> UsageError:
        if self.pool.source == SELFPLAY:
            next_step = "If the game has amounts, play the pool again with 'ratings selfplay'."
        else:
            next_step = "Load them with --column amount=HEADER, or use --method latent."
        return UsageError(f"{self.method.name} needs amounts, and '{self.pool.name}' has none. {next_step}")

    def as_listed(self, rating_list: RatingList) -> Listed:
        """Join a stored list with what its pool records of where it came from."""
        return Listed(
            ratings=rating_list.ratings,
            players=rating_list.players,
            width=np.broadcast_to(rating_list.width, rating_list.ratings.shape),
            games=rating_list.games,
            k=rating_list.k,
            from_bga=self.pool.source == "bga",
            is_top=bool(self.pool.details.get("top")),
        )

    def _of_matches(self, data: Matches, run: Run) -> Estimate:
        if self._skill is None:
            estimate = self.method(data.log, run)
        else:
            estimate = coin_flips.coinflip(data.log, self._skill, self.method, run)

        by_site_ratings = rests_on_site_ratings(estimate)
        doubts = []
        if not (by_site_ratings and data.conditions.stands_for_site):
            doubts += [hidden_skill.hides_skill(text) for text in routes.bias(self.pool)]
        doubts += hidden_skill.signs_of_selection(data.log, data.conditions, self._widest_spread(estimate))
        if data.conditions.handicaps_left_out:
            left_out = f"{data.conditions.handicaps_left_out:,} matches have a handicap, which hides skill"
            doubts.append(Caution(f"{left_out}, and are left out"))
        if data.of_amounts:
            doubts.append(cautions.RANKED_AMOUNTS)
        doubts += cautions.about_log(data.log, self.method.name, by_site_ratings)
        if data.ordered and self.method.options.get("advantage"):
            doubts.append(self._caution_on_seats(data.ordered))
        if self._skill is not None and self._skill < 1 and pairing_correlation(data.log):
            doubts.append(PAIRED_COIN_FLIPS)
        return estimate.warned(*doubts)

    def _widest_spread(self, estimate: Estimate) -> float:
        """Return the largest spread of skills that an estimate allows, or 0 if it cannot tell.

        It is infinite if the estimate is no spread, or if it has used the ratings and so cannot fall short of them.
        """
        if not self.method.traits.spread or rests_on_site_ratings(estimate):
            return np.inf
        if self.method.traits.fitted and self._skill is None:
            return estimate.high or 0.0
        return 0.0

    def _caution_on_seats(self, evidence: str) -> Caution:
        cause = f"{evidence}, so the sides seem listed by their result"
        if self._keeps_seats:
            return hidden_skill.hides_skill(f"{cause}, and the fitted advantage hides skill. Leave out --advantage")
        return Caution(f"{cause}, and no advantage was fitted. If the seats are real, give --advantage")

    def _of_list(self, rating_list: RatingList, run: Run) -> Estimate:
        min_games = self.method.options["min_games"]
        if min_games > 1 and rating_list.games is None:
            raise UsageError(f"--min-games needs each player's games, which the pool '{self.pool.name}' lacks.")
        listed = self.as_listed(rating_list)
        estimate = self.method(listed, run)
        if estimate.n and not self.method.traits.fitted:
            estimate = estimate.warned(*cautions.about_plain_spread(listed.regulars(min_games)))
        return estimate.noting(as_of=rating_list.as_of)


def method_for(pool: Pool, name: str, **options: Any) -> Method:
    """Choose a method by name, with the options that it has for this kind of pool."""
    if pool.kind != "matches" and pool.kind in Method(name).traits.pools:
        return ListMethod(name, **options)
    return Method(name, **options)


def _for_list(method: Method) -> ListMethod:
    """Give a list's method its standard spelling. The usual K is kept if it was given, since a list's K is unknown."""
    if not isinstance(method, ListMethod):
        method = ListMethod(method.name, **method.given)
    options = one_spelling(method.options)
    if method.options["k"] != "" and not options["k"]:
        options["k"] = f"{USUAL_K:g}"
    return ListMethod(method.name, **options)


def _check_applies(method: Method, pool: Pool, skill: float | None) -> None:
    """Raise a `UsageError` if the method, or the coin flips of `skill`, cannot be applied to this kind of pool."""
    if pool.kind not in method.traits.pools or (pool.kind != "matches" and skill is not None):
        wanted = method.name if skill is None else "coinflip"
        raise UsageError(f"{wanted} needs matches, and '{pool.name}' holds ratings. Use --method latent or rating-sd.")
    if method.traits.amounts and skill is not None:
        raise UsageError(f"coinflip replaces wins and losses, not amounts. Use 'ratings verdict {pool.name}'.")


def suits(db: Location, pool: Pool, method: Method) -> bool:
    """Test whether a pool has what a method needs. Places do not count where they only rank people's amounts."""
    if pool.kind != "matches" or method.name == "horizon":
        return pool.kind in method.traits.pools
    with reading(db) as con:
        with_amounts = amount_share(con, pool)
    if method.traits.amounts:
        return with_amounts > 0
    return with_amounts < MOSTLY or pool.source == SELFPLAY


def pool_measures(
    pools: Sequence[Pool],
    methods: Sequence[str | None],
    options: Mapping[str, Any],
    selection: Selection,
    seed: int,
    *,
    skill: float | None = None,
    fits: Callable[[Pool, Method], bool] | None = None,
    usual: Callable[[Pool], str] = lambda pool: "latent",
) -> list[tuple[str | None, PoolMeasure]]:
    """Plan each method's measure of each pool. Each comes with the entry of `methods` that asked for it.

    Args:
        pools: The pools to measure.
        methods: The methods' names. None, or an empty list, asks for each pool's `usual` method.
        options: The user's options. Each method gets those that it takes.
        selection: The part of each pool to use.
        seed: The seed of the measures.
        skill: The share of results that are kept, if the rest are to be replaced by coin flips.
        fits: If given, a pool and a method that fail this test are passed over.
        usual: Names a pool's usual method.
    """
    planned = []
    for pool in pools:
        names = {asked: asked or usual(pool) for asked in methods or [None]}
        options_of = shared_out(options, {name: method_for(pool, name).usual for name in names.values()})
        for asked, name in names.items():
            if fits is None or fits(pool, Method(name)):
                measure = PoolMeasure(pool, method_for(pool, name, **options_of[name]), selection, seed, skill)
                planned.append((asked, measure))
    return planned
