"""Populations of engines as pools, and `selfplay-spread`, the latent spread of such a pool."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ingest import batches
from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.errors import UsageError
from ratings.loading.stage import load
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.matches import Selection
from ratings.store.measures import Key, Measure, setting_of
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import PlayRecipe
from reports.ranking.columns import SELFPLAY
from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import OverBudget
from simulate.estimates import Caution
from simulate.experiments import Budget
from simulate.games import load_game
from simulate.play.match import WAS_CAPPED
from simulate.play.population import Season, players_for, rungs_of, season, usual_agents, usual_search
from simulate.play.series import PlayConditions
from simulate.play.td_trial import dependable

log = logging.getLogger(__name__)

SELFPLAY_SPREAD = "selfplay-spread"
UCT = "uct"  # the search that every game of perfect information can have, with or without an evaluation
BATCH = 100_000  # the matches that are handed to the loader at a time

_NO_EVALUATION = Caution(
    "the game has no evaluation, so uct played in place of alphabeta, and the spread is on another scale "
    f"than that of games with one. To compare them, measure both with --agent {UCT}"
)


class Field(NamedTuple):
    """A named population of engines, which has a pool of its own. Its agents are dealt out in turn to its players."""

    name: str
    agents: tuple[str, ...]
    players: int

    @property
    def setting(self) -> str:
        """The setting under which the measures of this field are stored."""
        return f"agents={self.name}"


def field_job(db: Location, game: Game, field: Field, method: Method, budget: Budget, run: Run) -> PoolMeasure:
    """Prepare a measure of a field's pool. The pool is played now, unless it is stored already."""
    agents = [load_agent(agent) for agent in field.agents]
    pool = selfplay_pool(db, game, agents, field.players, budget, run, pool_name(game, field))
    key = Key(pool.game, pool.name, method.name, field.setting, pool.source)
    command = _field_command(game, field, method, budget, run.seed)
    return PoolMeasure(pool, method, Selection(), run.seed, key=key, command=command)


def _field_command(game: Game, field: Field, method: Method, budget: Budget, seed: int) -> str:
    """Spell the two commands that play a field's matches again, into `selfplay/GAME`, and measure them."""
    play = ["ratings", "selfplay", game.spec]
    for agent in field.agents:
        play += as_flags(agent=agent)
    play += as_flags(players=field.players, matches=budget.matches, work=budget.work, seed=seed)
    measure = ["ratings", "spread", pool_name(game), "--method", method.name]
    return f"{shlex.join(play)} && {shlex.join(measure)}"


def spread_job(game: Game, pool: Pool, seed: int, skill: float | None = None) -> PoolMeasure:
    """Prepare the `selfplay-spread` of a pool of engines.

    A pool of other agents than the usual ones gets a setting of its own. With `skill`, only that share of the results
    is kept, and coin flips decide the rest.
    """
    is_uct_pool = pool.name == _uct_pool_name(game)
    has_usual_agents = _has_usual_agents(game, pool)

    settings = []
    cautions = []
    if is_uct_pool:
        settings.append(UCT)
    elif not has_usual_agents:
        settings.append("agents=other")
    elif usual_search(game) == UCT:
        cautions.append(_NO_EVALUATION)
    if skill is not None:
        settings.append(setting_of({"skill": skill}, usual={}))
    key = Key(pool.game, pool.name, SELFPLAY_SPREAD, ",".join(settings), pool.source)

    command = None  # where `ratings measure` cannot make the row, the default applies: `spread` or `coinflip`
    if skill is None and (has_usual_agents or is_uct_pool):
        recipe = _recipe(pool)
        agent = UCT if is_uct_pool else None
        flags = as_flags(
            method=SELFPLAY_SPREAD, agent=agent, matches=recipe.matches, work=recipe.work, seed=recipe.seed
        )
        command = shlex.join(["ratings", "measure", game.spec, *flags])
    return PoolMeasure(pool, Method("latent"), Selection(), seed, skill, key=key, command=command, cautions=cautions)


def selfplay_spread(db: Location, game: Game, budget: Budget, run: Run, replay: bool) -> Measure:
    """Measure and store the spread of the pool `selfplay/GAME`.

    With `replay`, the pool must be of the usual agents and this very budget. Otherwise a stored one may serve.
    """
    if replay:
        pool = selfplay_pool(db, game, usual_agents(game), None, budget, run)
    else:
        pool = kept_pool(db, game, budget, run)
    return spread_job(game, pool, run.seed).run(db, run)


def uct_spread(db: Location, game: Game, budget: Budget, run: Run) -> Measure:
    """Measure and store the spread of `uct` at several strengths, which play in a pool of their own."""
    pool = selfplay_pool(db, game, rungs_of(UCT), None, budget, run, _uct_pool_name(game))
    return spread_job(game, pool, run.seed).run(db, run)


def users_chess(db: Location) -> Pool | None:
    """Return the pool `selfplay/chess` if the user chose its agents, and they played by today's rules."""
    chess = load_game("chess")
    pool = _stored_pool(db, chess, pool_name(chess))
    if pool and not _has_usual_agents(chess, pool):
        return pool
    return None


def kept_pool(db: Location, game: Game, least: Budget, run: Run) -> Pool:
    """Return the pool `selfplay/GAME`, keeping a stored one where possible.

    A pool of the user's own agents is kept while the game's rules are the same. Otherwise the usual agents play the
    pool if it is missing, out of date, or smaller than the budget `least`.
    """
    agents = usual_agents(game)
    pool = _stored_pool(db, game, pool_name(game))
    if pool and not _has_usual_agents(game, pool):
        return pool
    if pool and _recipe(pool).covers(PlayRecipe.of(game, agents, run.seed, least)):
        return pool
    return selfplay_pool(db, game, agents, None, least, run)


def selfplay_pool(
    db: Location, game: Game, agents: Sequence[Agent], players: int | None, budget: Budget, run: Run, name: str = ""
) -> Pool:
    """Return the pool in which these agents have played with exactly this budget and seed, playing it if need be.

    Args:
        db: The database.
        game: The game to play.
        agents: The agents, which are dealt out in turn to the players.
        players: The size of the population, or None for one that suits the budget.
        budget: The limits at which play ends.
        run: The seed, and the threads or the cluster.
        name: The pool's name, by default `selfplay/GAME`. A pool of that name that was played in another way is
            replaced, and its measures are deleted.
    """
    name = name or pool_name(game)
    agents = [_or_stand_in(game, agent, run) for agent in agents]
    players = players or players_for(game, len(agents), budget.matches)
    recipe = PlayRecipe.of(game, agents, run.seed, budget, players)
    with Checkpoints(db, job=f"{name} {recipe.json()}") as checkpoints:
        pool = _stored_pool(db, game, name)
        if pool and _recipe(pool) == recipe:
            return pool
        with task(f"Playing {name}") as progress:
            conditions = PlayConditions(run.seed, run.jobs, progress, checkpoints, run.scheduler)
            try:
                played = season(game, agents, players, budget.matches, conditions, budget.work)
            except OverBudget as error:
                raise UsageError(f"{name} cannot be played: {error}.") from None
        origin = batches.Origin(SELFPLAY, _match_batches(game, played))
        details = _pool_details(game, played, recipe)
        load(db, [origin], pool=name, game=game.name, source=SELFPLAY, details=details, replace=True)
    if len(played.seating) < budget.matches:
        log.info("%s reached the cap on work after %s matches", name, f"{len(played.seating):,}")
    with writing(db) as con:
        return all_pools(con)[name]


def _or_stand_in(game: Game, agent: Agent, run: Run) -> Agent:
    """Return the agent, or with a warning a search in place of a learner that has failed, which would hide skill."""
    player, failure = dependable(game, agent, run.jobs)
    if failure:
        log.warning("%s: %s", game.name, failure.text)
    return player


def pool_name(game: Game, field: Field | None = None) -> str:
    """Name the pool in which a game's usual engines play, or else those of a field."""
    if field:
        return f"{SELFPLAY}/{field.name}/{game.name}"
    return f"{SELFPLAY}/{game.name}"


def _uct_pool_name(game: Game) -> str:
    return f"{SELFPLAY}/{UCT}/{game.name}"


def _stored_pool(db: Location, game: Game, name: str) -> Pool | None:
    """Return the engines' pool called `name`, or None if there is none that was played by the game's present rules."""
    with writing(db) as con:
        pool = all_pools(con).get(name)
    if pool is None:
        return None
    if pool.source != SELFPLAY:
        raise UsageError(f"the pool '{name}' holds results that you loaded. Rename it with 'ratings pools rename'.")
    return pool if _recipe(pool).game_version == game.version else None


def _recipe(pool: Pool) -> PlayRecipe:
    return PlayRecipe.read(pool.details["recipe"])


def _has_usual_agents(game: Game, pool: Pool) -> bool:
    return set(_recipe(pool).agents) == {agent.name for agent in usual_agents(game)}


def _pool_details(game: Game, played: Season, recipe: PlayRecipe) -> dict[str, Any]:
    """Describe a pool that has just been played, for its row in the table `pools`."""
    details = {
        "recipe": recipe.json(),
        "players": len(np.unique(played.seating)),
        "matches": len(played.seating),
        "capped_share": float(played.outcomes.facts[:, WAS_CAPPED].mean()),
    }
    if game.amounts:
        details["amounts"] = True
    return details


def _match_batches(game: Game, played: Season) -> Iterator[pa.RecordBatch]:
    """Turn a season's matches into the batches that the loader takes. Seats, teams and matches count from 1."""
    names = pa.array(played.players)
    seats = np.arange(game.seats)
    for first in range(0, len(played.seating), BATCH):
        seating = played.seating[first : first + BATCH]
        payoffs = played.outcomes.payoffs[first : first + BATCH]
        count = len(seating)
        # Seat i plays for side i % sides, so the first seats hold each side's payoff once.
        side_payoffs = payoffs[:, : game.sides]
        sides_ahead = (side_payoffs[:, None, :] > payoffs[:, :, None]).sum(axis=2)
        players = {
            "player": names.take(seating.ravel()),
            "seat": np.tile(seats + 1, count),
            "team": np.tile(seats % game.sides + 1, count) if game.teams else None,
            "place": sides_ahead.ravel() + 1,
            "score": payoffs.ravel(),
            "amount": payoffs.ravel() if game.amounts else None,
        }
        yield batches.matches(np.full(count, game.seats), players, match_id=np.arange(first, first + count) + 1)
