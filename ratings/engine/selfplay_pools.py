"""Populations of engines as pools, and `selfplay-spread`, the latent spread of such a pool."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ingest import batches
from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.errors import UsageError
from ratings.loading.stage import load
from ratings.methods import Method
from ratings.results.pool_measure import SOURCE, PoolMeasure
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.matches import Selection
from ratings.store.measures import Measure
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import PlayRecipe
from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import OverBudget
from simulate.estimates import Caution
from simulate.experiments import Budget
from simulate.games import load_game
from simulate.play.match import WAS_CAPPED
from simulate.play.population import Season, players_for, rungs_of, season, usual_agents, usual_search, wide_ladder
from simulate.play.series import PlayConditions

log = logging.getLogger(__name__)

SELFPLAY_SPREAD = "selfplay-spread"
LADDER = f"{SOURCE}/chess-ladder"
LADDER_MATCHES = 1600
UCT = "uct"  # the rungs that every open game can have, with or without an evaluation
BATCH = 100_000


class Field(NamedTuple):
    """Engines of stated strengths, dealt out in turn to so many players. They have a pool of their own."""

    name: str
    agents: tuple[str, ...]
    players: int

    @property
    def setting(self) -> str:
        """That of its measures."""
        return f"agents={self.name}"


def field_job(db: Location, game: Game, field: Field, method: Method, budget: Budget, run: Run) -> PoolMeasure:
    """A measure of the field's pool, which is played now if need be. Its command plays the same matches again."""
    agents = [load_agent(agent) for agent in field.agents]
    pool = selfplay_pool(db, game, agents, field.players, budget, run, f"{SOURCE}/{field.name}/{game.name}")
    job = PoolMeasure(pool, method, Selection(), run.seed)
    job.key = job.key._replace(setting=field.setting)
    flags = [word for agent in field.agents for word in as_flags(agent=agent)]
    flags += as_flags(players=field.players, matches=budget.matches, work=budget.work, seed=run.seed)
    steps = ["selfplay", game.spec, *flags], ["spread", f"{SOURCE}/{game.name}", "--method", method.name]
    job.command = " && ".join(shlex.join(["ratings", *step]) for step in steps)
    return job


def spread_job(game: Game, pool: Pool, seed: int, skill: float | None = None) -> PoolMeasure:
    """The `selfplay-spread` of a pool. One of other agents than the usual ones gets a setting of its own."""
    job, played = PoolMeasure(pool, Method("latent"), Selection(), seed, skill), _recipe(pool)
    usual, uct = _is_usual(game, pool), pool.name == _uct_pool(game)
    agents = UCT if uct else "" if usual else "agents=other"
    job.key = job.key._replace(method=SELFPLAY_SPREAD, setting=",".join(filter(None, [agents, job.key.setting])))
    if skill is None and (usual or uct):
        limits = as_flags(agent=UCT if uct else None, matches=played.matches, work=played.work, seed=played.seed)
        job.command = shlex.join(["ratings", "measure", game.spec, "--method", SELFPLAY_SPREAD, *limits])
    if usual and not uct and usual_search(game) == UCT:
        job.cautions.append(
            Caution(
                "the game has no evaluation, so uct played in place of alphabeta, and the spread is on another scale "
                f"than that of games with one. To compare them, measure both with --agent {UCT}"
            )
        )
    return job


def selfplay_spread(db: Location, game: Game, budget: Budget, run: Run, replay: bool) -> Measure:
    """Measure `selfplay/GAME`. With `replay` it must be of the usual agents and this very budget."""
    usual = usual_agents(game)
    pool = selfplay_pool(db, game, usual, None, budget, run) if replay else kept_pool(db, game, budget, run)
    return spread_job(game, pool, run.seed).run(db, run)


def uct_spread(db: Location, game: Game, budget: Budget, run: Run) -> Measure:
    """Measure the rungs of `uct`, in a pool of their own."""
    pool = selfplay_pool(db, game, rungs_of(UCT), None, budget, run, _uct_pool(game))
    return spread_job(game, pool, run.seed).run(db, run)


def _uct_pool(game: Game) -> str:
    return f"{SOURCE}/{UCT}/{game.name}"


def ladder_pool(db: Location, run: Run) -> Pool:
    """The engines of x%-chess: `selfplay/chess` if the user chose its agents, and else a wide ladder."""
    chess = load_game("chess")
    chosen = _stored(db, chess, f"{SOURCE}/chess")
    if chosen and not _is_usual(chess, chosen):
        return chosen
    ladder, agents = _stored(db, chess, LADDER), wide_ladder()
    if ladder and _recipe(ladder).agents == {agent.name: agent.full_version(chess) for agent in agents}:
        return ladder
    return selfplay_pool(db, chess, agents, None, Budget(LADDER_MATCHES), run, LADDER)


def kept_pool(db: Location, game: Game, least: Budget, run: Run) -> Pool:
    """The pool `selfplay/GAME`. The usual agents play it if it is missing or out of date, or theirs and too small."""
    agents, pool = usual_agents(game), _stored(db, game, f"{SOURCE}/{game.name}")
    if pool and not _is_usual(game, pool):
        return pool
    if pool and _recipe(pool).covers(PlayRecipe.of(game, agents, run.seed, least)):
        return pool
    return selfplay_pool(db, game, agents, None, least, run)


def selfplay_pool(
    db: Location, game: Game, agents: Sequence[Agent], players: int | None, budget: Budget, run: Run, name: str = ""
) -> Pool:
    """The pool for this recipe, by default `selfplay/GAME`. One from another recipe is replaced, with its measures."""
    name, players = name or f"{SOURCE}/{game.name}", players or players_for(game, len(agents), budget.matches)
    recipe = PlayRecipe.of(game, agents, run.seed, budget, players)
    with Checkpoints(db, job=f"{name} {recipe.json()}") as journal:
        pool = _stored(db, game, name)
        if pool and _recipe(pool) == recipe:
            return pool
        with task(f"Playing {name}") as progress:
            conditions = PlayConditions(run.seed, run.jobs, progress, journal, run.scheduler)
            try:
                played = season(game, agents, players, budget.matches, conditions, budget.work)
            except OverBudget as error:
                raise UsageError(f"{name} cannot be played: {error}.") from None
        details = {"recipe": recipe.json(), "players": len(np.unique(played.seating)), "matches": len(played.seating)}
        details["capped_share"] = float(played.outcomes.facts[:, WAS_CAPPED].mean())
        details |= {"amounts": True} if game.amounts else {}
        origin = batches.Origin(SOURCE, _batches(game, played))
        load(db, [origin], pool=name, game=game.name, source=SOURCE, details=details, replace=True)
    if len(played.seating) < budget.matches:
        log.info("%s reached the cap on work after %s matches", name, f"{len(played.seating):,}")
    with writing(db) as con:
        return all_pools(con)[name]


def _stored(db: Location, game: Game, name: str) -> Pool | None:
    """The engines' pool of that name, if it was played by today's rules."""
    with writing(db) as con:
        pool = all_pools(con).get(name)
    if pool and pool.source != SOURCE:
        raise UsageError(f"the pool '{name}' holds results that you loaded. Rename it with 'ratings pools rename'.")
    return pool if pool and _recipe(pool).game_version == game.version else None


def _recipe(pool: Pool) -> PlayRecipe:
    return PlayRecipe(**pool.details["recipe"])


def _is_usual(game: Game, pool: Pool) -> bool:
    return set(_recipe(pool).agents) == {agent.name for agent in usual_agents(game)}


def _batches(game: Game, played: Season) -> Iterator[pa.RecordBatch]:
    names, seats = pa.array(played.players), np.arange(game.seats)
    for first in range(0, len(played.seating), BATCH):
        seating, payoffs = played.seating[first : first + BATCH], played.outcomes.payoffs[first : first + BATCH]
        count = len(seating)
        players = {
            "player": names.take(seating.ravel()),
            "seat": np.tile(seats + 1, count),
            "team": np.tile(seats % game.sides + 1, count) if game.teams else None,
            "place": 1 + (payoffs[:, None, : game.sides] > payoffs[:, :, None]).sum(axis=2).ravel(),
            "score": payoffs.ravel(),
            "amount": payoffs.ravel() if game.amounts else None,
        }
        yield batches.matches(np.full(count, game.seats), players, match_id=np.arange(first, first + count) + 1)
