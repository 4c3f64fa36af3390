"""The section on the study's own question: which simulated measure orders games as people's ratings do?"""

from collections.abc import Iterator

import pandas as pd

from ratings_data.catalogue import MEASURES, Ranks
from reports.document import Part, Section, TableBlock, compare_command, counted, listing
from reports.ranking import shipped
from reports.ranking.agreement import FEWEST_GAMES
from reports.ranking.columns import Column
from reports.ranking.method_info import ENGINES, FORECAST, SHEPHERD, elo_columns
from reports.ranking.plain_names import plain_name
from reports.ranking.predictors import (
    ALL,
    BASELINE,
    FEWEST_OF_A_KIND,
    KINDS,
    WITH_CHANCE,
    WITHOUT_CHANCE,
    agreement_by_kind,
    figures_by_game,
    ranking_columns,
)
from reports.report_data import ReportData
from reports.sections.orderings import RHO, in_figures, is_told_from_none

TITLE = "Which simulated measure orders games as people do?"
INTRODUCTION = (
    f"Spearman's {RHO} is 1 where a measure puts the games in the same order as people's ratings do, and 0 where the "
    "two orders are unrelated. Its 95% interval takes these games as a sample of all games. Much of any agreement "
    "comes from telling games with dice, cards or hidden information from those without, which needs no engine. So "
    "the harder test is within each kind."
)
NOT_KNOWN = (
    f"This is not known yet: it takes {FEWEST_GAMES} games or more that were measured in both ways, and that differ. "
    "'ratings study' measures them."
)


def section(data: ReportData) -> Section:
    """Set every measure from self-play against the first of people's orderings that has enough games in common."""
    has_chance = {game: traits.chance for game, traits in data.traits.items()}
    for people in elo_columns(data.measures):
        figures = figures_by_game(data.measures, people, has_chance)
        pairs = agreement_by_kind(figures).dropna(subset="spearman")
        if (pairs.index.get_level_values("measure") != BASELINE).any():
            answer = " ".join(_findings(pairs))
            parts: list[Part] = [INTRODUCTION, _table(data, people, figures, pairs)]
            return Section("best-measure", TITLE, parts, [answer])
    return Section("best-measure", TITLE, [NOT_KNOWN])


def _findings(pairs: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence on the best measure over all games, and one on the best within each kind.

    The best is the one whose interval has the highest lower end, so that a measure of few games cannot win by luck.
    """
    kinds = pairs.index.get_level_values("kind")
    for kind in KINDS:
        candidates = pairs[kinds == kind].droplevel("kind").drop(BASELINE, errors="ignore")
        if candidates.empty:
            continue
        best = candidates.iloc[candidates["low"].argmax()]
        among = "Over all games" if kind == ALL else f"Among games {kind}"
        if best["spearman"] > 0 and is_told_from_none(best):
            grounds = f"{in_figures(best)}, {counted(int(best['n']), 'game')}"
            yield f"{among}, {_in_prose(str(best.name))} comes nearest to people's order ({grounds})."
        else:
            yield f"{among}, no simulated measure can be shown to follow people's order."
        if kind == ALL and (ALL, BASELINE) in pairs.index:
            yield _against_baseline(candidates, pairs["spearman"].xs(BASELINE, level="measure")[ALL])


def _in_prose(measure: str) -> str:
    """Return a measure's plain name with its article. One that is named after a person takes none."""
    name = plain_name(measure)
    return name if name[0].isupper() else f"the {name}"


def _against_baseline(candidates: pd.DataFrame, baseline: float) -> str:
    better = [_in_prose(str(measure)) for measure in candidates.index[candidates["low"] > baseline]]
    text = f"Merely knowing which games have chance gives {baseline:.2f}, and "
    if better:
        return f"{text}the interval lies above that for {listing(better)}."
    return f"{text}no measure's interval lies above that."


def _table(data: ReportData, people: Column, figures: pd.DataFrame, pairs: pd.DataFrame) -> TableBlock:
    """Tabulate each measure's rho with its interval and its number of games, in each kind. The best comes first."""
    by_kind = pairs.unstack("kind").reindex(pairs["spearman"][ALL].sort_values(ascending=False, kind="stable").index)
    table = pd.DataFrame(index=by_kind.index)
    for kind in KINDS:
        if ("spearman", kind) in by_kind:
            table[kind] = by_kind["spearman", kind]
            table[f"{kind} low"] = by_kind["low", kind]
            table[f"{kind} high"] = by_kind["high", kind]
            table[f"n ({kind})"] = by_kind["n", kind].astype("Int64")

    columns = ranking_columns(data.measures)
    remark = shipped.remark(*(data.rows(column) for column in columns))
    caption = f"Spearman's {RHO} of each measure with people's {people}, and the number of games behind it.{remark}"
    command = compare_command([people, *columns], "--agreement", games=sorted(figures.index))
    notes = list(_notes(people, [Column.parse(name).method for name in table.index if name != BASELINE]))
    return TableBlock("best-measure", caption, table.reset_index(), command, brief=True, notes=notes)


def _notes(people: Column, methods: list[str]) -> Iterator[str]:
    yield (
        f"A cell {WITH_CHANCE} or {WITHOUT_CHANCE} is empty where a measure has under {FEWEST_OF_A_KIND} such games, "
        "or gives them all one value. The best of so many measures looks somewhat better than it would on new games."
    )
    of_chance = [plain_name(method) for method in methods if MEASURES[method].ranks == Ranks.CHANCE]
    if of_chance:
        yield f"More chance raises the {listing(of_chance)}, so the sign of their {RHO} is turned."
    if people == SHEPHERD and FORECAST.method in methods:
        yield "The forecast was fitted to people's figures, so each game has the forecast that was made without it."
    if people == SHEPHERD and ENGINES.method in methods:
        yield f"The engines of the {plain_name(ENGINES.method)} were chosen with some of these figures in view."
