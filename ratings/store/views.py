"""The queries behind the views. `schema.py` names and describes their columns.

A view is stored in the database and runs in any DuckDB client, so it can use nothing but SQL.
"""

from reports.ranking.rated_rules import RATED_RULES

RESULTS = "SELECT * FROM matches JOIN participants USING (arrival) LEFT JOIN pools USING (pool)"

# A match of one player has no order of finishing, so there the sign of the amount decides.
STANDINGS = """
WITH outcomes AS (
    SELECT results.*, stake, currency,
        CASE WHEN seats = 1 THEN coalesce(sign(amount), 0) WHEN best = worst THEN 0 WHEN place = best THEN 1 ELSE -1 END
            AS outcome
    FROM results JOIN matches USING (pool, arrival) JOIN (
        SELECT arrival, count(*) AS seats, min(place) AS best, max(place) AS worst FROM participants GROUP BY arrival
    ) USING (arrival)
), totals AS (
    SELECT pool, player, count(*) AS matches,
        count(*) FILTER (outcome = 1) AS wins,
        count(*) FILTER (outcome = 0) AS draws,
        count(*) FILTER (outcome = -1) AS losses,
        min(coalesce(currency, '')) FILTER (amount NOTNULL) = max(coalesce(currency, '')) FILTER (amount NOTNULL)
            AS in_one_currency,
        sum(amount) AS total,
        min(currency) FILTER (amount NOTNULL) AS first_currency,
        CASE WHEN count(amount) = count(amount / nullif(stake, 0)) THEN sum(amount / stake) END AS stakes_won,
        arg_max(rating, (coalesce(played_at, 'infinity'), arrival)) AS source_rating,
        arg_max(name, arrival) AS name,
        max(played_at) AS last_played
    FROM outcomes GROUP BY pool, player
), latest_replays AS (
    SELECT DISTINCT ON (pool) pool, system FROM ratings WHERE system <> 'listed' GROUP BY pool, system
    ORDER BY pool, max(as_of) DESC NULLS LAST, sum(games) DESC, system <> 'elo', system
)
SELECT pool, player, matches, wins, draws, losses, stakes_won, totals.name, last_played,
    CASE WHEN in_one_currency THEN total END AS amount,
    CASE WHEN in_one_currency THEN first_currency END AS currency,
    CASE WHEN system ISNULL THEN source_rating ELSE ratings.rating END AS rating,
    system
FROM totals LEFT JOIN latest_replays USING (pool) LEFT JOIN ratings USING (pool, system, player)
ORDER BY pool, wins + draws / 2 DESC, losses, player"""

HEAD_TO_HEAD = """
SELECT pool, own.player, other.player AS opponent, count(*) AS matches,
    count(*) FILTER (own.place < other.place) AS wins,
    count(*) FILTER (own.place = other.place) AS draws,
    count(*) FILTER (own.place > other.place) AS losses
FROM matches JOIN participants AS own USING (arrival) JOIN participants AS other USING (arrival)
WHERE own.player <> other.player AND (own.team = other.team) IS NOT TRUE
GROUP BY pool, own.player, other.player"""

# The conditions under `verdicts` are those of `recipes.why_stale`, as far as SQL can tell: it cannot see that the rules
# of a game have changed. Every verdict of an older release lacks `evidence`. Between a row that was played here and a
# shipped one, `preference` chooses as `reports.ranking.columns.local_first` does.
# Games are named as in `reports.ranking.rated_rules`. An `unlisted` verdict only gives other rows their forecast.
_RENAMINGS = " ".join(
    f"WHEN game = '{rules.rated}' THEN '{rules.game}' "
    f"WHEN game = '{rules.game}' AND source IN ('selfplay', 'shipped') THEN '{rules.usual}'"
    for rules in RATED_RULES
)
RANKING = f"""
WITH preferred AS (
    SELECT * REPLACE (CASE {_RENAMINGS} ELSE game END AS game),
        CASE WHEN source = 'shipped' THEN 2 WHEN (details->>'effort') ISNULL THEN 1 ELSE 3 END AS preference
    FROM measures WHERE method IN ('chess-share', 'forecast')
), verdicts AS (
    SELECT preferred.*, (preferred.details->>'evidence') AS evidence
    FROM preferred LEFT JOIN pools USING (pool)
    WHERE method = 'chess-share' AND evidence NOTNULL
        AND setting = CASE WHEN evidence = 'rules' THEN 'method=forecast' ELSE '' END
        AND preferred.source <> 'agt2021'
        AND (pool ISNULL OR (pools.source <> 'selfplay'
            AND pools.revision = (preferred.details->>'$.recipe.revision')::BIGINT))
        AND ((preferred.details->>'$.recipe.reference_revision') ISNULL
            OR ((preferred.details->>'$.recipe.reference_revision')::BIGINT IN (SELECT revision FROM pools)
                AND (preferred.details->>'$.recipe.version')::INTEGER = {{verdict_version}}))
), forecasts AS (
    SELECT DISTINCT ON (game) game, source, value, details FROM preferred
    WHERE method = 'forecast' AND setting = '' AND source IN ('selfplay', 'shipped') ORDER BY game, preference
), lines AS (
    SELECT game, evidence, low, high, n, verdicts.value AS chess_share, forecasts.value AS forecast,
        verdicts.source,
        CASE WHEN evidence = 'rules' THEN 'rules' ELSE coalesce(pool, verdicts.source) END AS pool,
        (verdicts.details->>'verdict') AS verdict,
        (verdicts.details->>'method') AS method,
        (verdicts.details->>'spread')::DOUBLE AS spread,
        (verdicts.details->>'break_even')::BIGINT AS break_even,
        coalesce(spread, (verdicts.details->>'spread_low')::DOUBLE)
            / nullif((verdicts.details->>'$.curve."1.0"')::DOUBLE, 0) AS times_chess,
        (verdicts.details->>'$.cautions[*]') AS cautions,
        (verdicts.details->>'reason') AS reason,
        (verdicts.details->>'unlisted') NOTNULL AS is_unlisted
    FROM verdicts LEFT JOIN forecasts USING (game)
    WHERE evidence <> 'rules' OR (verdicts.source = forecasts.source
        AND (verdicts.details->>'spread')::DOUBLE IS NOT DISTINCT FROM forecasts.value)
), with_forecasts AS (
    SELECT *, max(chess_share) FILTER (evidence = 'rules') OVER (PARTITION BY game) AS forecast_share FROM lines
)
SELECT *,
    row_number() OVER (ORDER BY chess_share DESC NULLS LAST, times_chess DESC NULLS LAST, game, pool) AS position
FROM with_forecasts WHERE NOT is_unlisted ORDER BY position"""
