"""The study of a game that the user names: its forecast, verdict and balance, each told as soon as it is known."""

import logging
from collections.abc import Callable, Mapping, Sequence

from ratings.store.database import Location, reading
from ratings.store.measures import Key, Measure, measure_frame, stored_measures
from ratings.store.recipes import why_stale
from ratings.studies import plan
from ratings.studies.orders import OrderRunner, label_of
from ratings.studies.study_report import reference_frame
from ratings.verdicts.from_rules import SCALE, by_rules
from ratings.verdicts.half_chess import at_hand
from reports.ranking.columns import EFFORT, SELFPLAY
from reports.ranking.method_info import BALANCE, CHOICE_SHARE, FORECAST
from reports.sections.forecast_words import on_balance, on_skill
from simulate.core.game import Game
from simulate.forecast.model import SHARE

log = logging.getLogger(__name__)

SLIGHT_SHARE = 0.01  # of choice, under random play. Below it, no choice may bear on the result at all


def answer(
    games: Sequence[Game], runner: OrderRunner, effort: float, db: Location, show: Callable[[str], object] | None
) -> None:
    """Play what is not stored of each game's forecast and balance. `show` is handed a paragraph after each."""

    def play(game: Game, method: str) -> None:
        order = plan.first_order(game.spec, method, effort)
        log.info("%s", label_of(order))
        runner.carry_out(order)

    def tell(paragraph: str) -> None:
        if show and paragraph:
            show(paragraph)

    for game in games:
        play(game, FORECAST.method)
        if _may_lack_choices(_current_rows(db, game).get(Key(game.name, None, FORECAST.method, "", SELFPLAY))):
            play(game, CHOICE_SHARE.method)
        tell(on_skill(measure_frame(_with_verdicts(db, game)), reference_frame(), game.name))
        play(game, BALANCE.method)
        tell(on_balance(measure_frame(_current_rows(db, game).values()), game.name))


def by_forecast(forecast: Measure, stored: Mapping[Key, Measure], benchmark: Measure) -> Measure:
    """Judge a game by its stored forecast. The verdict on a rough forecast is marked as rough too."""
    verdict = by_rules(forecast, stored.get(forecast.key._replace(method=CHOICE_SHARE.method)), benchmark)
    if EFFORT in forecast.estimate.details:  # the verdict has the forecast's warning already
        verdict = verdict._replace(estimate=verdict.estimate.noting(**{EFFORT: forecast.estimate.details[EFFORT]}))
    return verdict


def _may_lack_choices(forecast: Measure | None) -> bool:
    """Tell whether the verdict needs `choice-share`, which shows if a game is one of pure chance."""
    if forecast is None or not forecast.estimate.details.get("chance"):
        return False
    return bool(forecast.estimate.details["features"][SHARE] < SLIGHT_SHARE)


def _current_rows(db: Location, game: Game) -> dict[Key, Measure]:
    """Read the measures of a game's rules that are up to date."""
    with reading(db) as con:
        stored = stored_measures(con)
    return {
        key: row for key, row in stored.items() if key.game == game.name and not key.pool and not why_stale(row, {})
    }


def _with_verdicts(db: Location, game: Game) -> list[Measure]:
    """Return the game's forecasts, and the verdict on each."""
    rows = _current_rows(db, game)
    forecasts = [row for key, row in rows.items() if key.method == FORECAST.method and not key.setting]
    return [*forecasts, *(by_forecast(forecast, rows, at_hand(SCALE, db)) for forecast in forecasts)]
