"""One crawler for every site: from seeds to their opponents, or through a club's members. A step is one player."""

import itertools
import logging
import time
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from ingest.batches import Item, Origin
from ingest.errors import IngestError
from ingest.web.failures import IN_A_ROW, Failures
from ingest.web.http import Client, GoneError, NotFoundError
from ingest.web.population import Population
from ingest.web.records import Match
from ingest.web.sources import Fetched, Source, State, Steps

log = logging.getLogger(__name__)

PLAYERS_PER_SEED = 10
PROGRESS_LINES = 20  # in a whole crawl


class Calls(NamedTuple):
    """The calls and figures with which one site is crawled. A player is known by their name or id in lower case."""

    game: str  # the game that the crawl follows
    players: int  # the default budget
    each: str  # what is fetched of a player, in words
    requests: int  # for a player, at most
    seconds: float  # for a player, at the site's pace
    games: Callable[[str], Iterator[list[Match]]]  # fetches a player's games, reply by reply
    identify: Callable[[str], str] = str.lower  # finds the player whom a user names
    seeds: Callable[[int], list[str]] = lambda _: []  # finds that many players of all ratings
    whole: bool = False  # whether each game comes with both of its players


def crawl(source: Source, state: State, client: Client, calls: Calls) -> Steps:
    """Fetch `state["players"]` players: the named seeds, then seeds that the site suggests, then opponents."""
    awaited = () if calls.whole else None
    run = _Run(source, state, client, calls, Population(source, state, calls.game, awaited))
    fetched = run.population.frontier.fetched
    budget = state.setdefault("players", calls.players)

    def order() -> Iterator[str]:
        yield from source.options["seeds"]
        if fetched and "seeds" not in state:
            state["seeds"] = _more_seeds(calls, budget)
        yield from state.get("seeds", [])
        while player := run.population.frontier.best(run.passed_over()):
            yield player

    worked = yield from run.steps(order(), budget)
    if not worked and len(fetched) >= budget:
        log.info("%s has its %d players. A larger --players makes it grow.", source, len(fetched))
    elif worked and 0 < len(fetched) < budget and not (run.failures.errors or run.is_shut_out()):
        log.warning(
            "%s ran out of opponents at %s after %d of %d players. Check --variant and the other filters, or give "
            "--crawl more names.",
            *(source, calls.game, len(fetched), budget),
        )
    run.check()


def club(source: Source, state: State, client: Client, calls: Calls, members: list[str]) -> Steps:
    """Fetch a club's members, or the first `state["players"]` of them."""
    if not members:
        raise IngestError(f"{source} lists no members. Check that they are public.")
    run = _Run(source, state, client, calls, Population(source, state, calls.game, set(members)))
    known = {*members, *run.population.frontier.fetched}.difference(run.failures.gone)
    yield from run.steps(iter(members), min(state.get("players", len(known)), len(known)))
    run.check()


def _more_seeds(calls: Calls, budget: int) -> list[str]:
    """Ask the site for seeds across its range of ratings. A crawl can do without them, so a failure only warns."""
    wanted = budget // PLAYERS_PER_SEED
    if wanted < 2:
        return []
    try:
        return calls.seeds(wanted)
    except IngestError as error:
        log.warning("The site gave no more seeds, so the crawl goes on from yours. %s", error)
        return []


class _Run:
    """One run of a crawl, which may be going on from an earlier one."""

    def __init__(self, source: Source, state: State, client: Client, calls: Calls, population: Population) -> None:
        self.population = population
        self.failures = Failures(state)
        self._source = source
        self._state = state
        self._client = client
        self._calls = calls
        self._fetched = population.frontier.fetched
        self._named: dict[str, str] = state.setdefault("named", {})  # the seeds as they were given, and their players
        self._missing_seeds: list[NotFoundError] = []
        # A 404 may mean a closed account, but also a site that shuts us out, so it holds only for this run.
        self._not_found: set[str] = set()
        self._ever_not_found: list[str] = state.setdefault("not_found", [])
        self._not_found_in_a_row = 0  # of players who gave no 404 before, so that closed accounts block nobody

    def passed_over(self) -> set[str]:
        """Return the players who are not to be asked for again in this run."""
        return {*self.failures.gone, *self.failures.errors, *self._not_found}

    def is_shut_out(self) -> bool:
        """Return whether so many players gave 404 that the site seems to be refusing this client."""
        return self._not_found_in_a_row >= IN_A_ROW or (bool(self._not_found) and not self._fetched)

    def steps(self, order: Iterator[str], budget: int) -> Generator[list[Fetched], None, bool]:
        """Fetch the players who failed before, and then others in `order`. Return whether there was anything to do."""
        at_start = len(self._fetched)
        names = self._wanted(order, budget)
        first = list(itertools.islice(names, 1))
        if not first and not self._state.get("skipped"):
            return False
        if at_start < budget:
            self._announce(budget - at_start, budget)
        yield []  # so that the budget is remembered, whatever happens next
        began = time.monotonic()
        for name in itertools.chain(first, names):
            before = len(self._fetched)
            yield self._loads(self._fetch(name))
            if before < len(self._fetched) < budget:
                self._report_progress(len(self._fetched) - at_start, budget, time.monotonic() - began)
        if len(self._fetched) >= budget:
            self._pass_over()
        yield self._loads(self.population.remarks())
        if self._fetched:
            facts = self.population.facts()
            log.info(
                "%s: %d players fetched. The pool has the games among them, and leaves out %s against others.",
                *(self._source, facts["players"], f"{facts['outside']:,}"),
            )
        return True

    def check(self) -> None:
        """Raise if a seed does not exist, a player is still to be asked for again, or the site shuts us out."""
        self.failures.check()
        if self._missing_seeds:
            raise self._missing_seeds[0]
        if self.is_shut_out():
            advice = "Set RATINGS_CONTACT to your e-mail address"
            if self._client.site.token:
                advice += f" and {self._client.site.token} to a token"
            raise IngestError(
                f"{self._source}: one player after another was not found (HTTP 404). The site may take this client for "
                f"a crawler. {advice}, and run this again."
            )

    def _wanted(self, order: Iterator[str], budget: int) -> Iterator[str]:
        """Yield the players to fetch, beginning with those who failed in an earlier run.

        A player of whose games only a part came is in the pool already, and so needs no room in the budget.
        """
        for name in list(self.failures.earlier):
            if len(self._fetched) < budget or self._named.get(name, name) in self._fetched:
                yield name
        while len(self._fetched) < budget and not self.failures.too_many and (player := next(order, None)):
            if self._not_found_in_a_row >= IN_A_ROW:
                return
            if player not in self.passed_over() and self._named.get(player, player) not in self._fetched:
                yield player

    def _announce(self, to_go: int, budget: int) -> None:
        players = f"{budget:,} players"
        if to_go < budget:
            players += f" ({to_go:,} to go)"
        log.info(
            "%s: %s, with %s. That is up to %s requests, and about %s at the site's pace. "
            "If it is stopped, 'ratings ingest' goes on with it.",
            *(self._source, players, self._calls.each),
            *(f"{to_go * self._calls.requests:,}", _duration(to_go * self._calls.seconds)),
        )

    def _report_progress(self, in_this_run: int, budget: int, seconds: float) -> None:
        """Log the time that is left, after a run's first player and then at even steps."""
        done = len(self._fetched)
        if in_this_run == 1 or done % max(budget // PROGRESS_LINES, 1) == 0:
            pace = seconds / in_this_run if in_this_run > 2 else self._calls.seconds
            log.info(
                "%s: %d of %d players, about %s left", self._source, done, budget, _duration(pace * (budget - done))
            )

    def _fetch(self, name: str) -> list[Item]:
        """Fetch one player, and return their matches against the players who were fetched before."""
        is_seed = name in self._source.options.get("seeds", ())
        player = name
        pages = []
        with self.failures.attempt(name):
            try:
                if is_seed:
                    player = self._named[name] = self._named.get(name) or self._calls.identify(name)
                for page in self._calls.games(player):
                    pages.append(page)  # those before a failure are kept
                pages.append([])  # a player without games is fetched too
            except NotFoundError as error:
                if pages:
                    raise
                self._note_not_found(name, error, is_seed)
        if not pages:
            return []
        self._not_found_in_a_row = 0
        return self.population.join(player, [*itertools.chain(*pages)])

    def _note_not_found(self, name: str, error: NotFoundError, is_seed: bool) -> None:
        is_new = name not in self._ever_not_found
        if isinstance(error, GoneError):
            self.failures.gone.append(name)
        else:
            self._not_found.add(name)
            if is_new:
                self._ever_not_found.append(name)
                self._not_found_in_a_row += 1
        if is_seed and is_new:
            self._missing_seeds.append(error)
        else:
            log.warning("%s is passed over, as the site did not find them.", name)

    def _pass_over(self) -> None:
        """Give up on the players who failed, once others have filled the budget."""
        for name in [name for name in self.failures.earlier if self._named.get(name, name) not in self._fetched]:
            self.failures.earlier.remove(name)
            if error := self.failures.errors.pop(name, None):
                log.warning("%s is passed over. %s", name, error)

    def _loads(self, items: list[Item]) -> list[Fetched]:
        if not self._fetched:
            return []
        source = self._source
        calls = self._calls
        words = [source.platform, source.what, source.name, *map(source.options.get, ("variant", "time_control"))]
        facts = self.population.facts() | {"each": calls.each, "more_seeds": len(self._state.get("seeds", ()))}
        origin = Origin(f"{self._client.base}/", items, "game")
        pool = source.pool or "/".join(word for word in words if word)
        return [Fetched(pool, calls.game, origin, facts=facts)]


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
