"""Readings are judged by what they would store, and only offers that prove sound are shown."""

import random
from pathlib import Path

import pandas as pd
import pytest

import ratings
from ingest.errors import IngestError
from ingest.files import origins
from ingest.options import Options
from ingest.tables.sample import TRIAL_ROWS
from tests.ingest.loading import advice, put, query, told

STRESS = Path(__file__).parents[1] / "cases/stress"


def table(header, row, count=30):
    return "\n".join([header, *map(row, range(count))]) + "\n"


def read(frame):
    """The number of records in a frame, without storing them."""
    items = [item for origin in origins(frame, Options()) for item in origin.items]
    return sum(getattr(item, "num_rows", 0) for item in items)


ONE_SIDED = table("home,away,home_score,away_score", lambda n: f"x{n % 5},x{(n + 1) % 5},{n % 3 + 2},{n % 2}")
LEVEL = table("home,away,home_score,away_score", lambda n: f"x{n % 5},x{(n + 1) % 5},{n % 7 == 0:d},{n % 9 == 1:d}")
OVERPAID = table("night,player,profit", lambda n: f"{n // 3},p{n % 3},{(n * n) % 17 + 1}")
FIELDS = table("date,Height,Weight,Pulse", lambda n: f"2024-01-{n + 1:02},{170 + n % 7},{70 + n % 9},{66 + n % 11}")


@pytest.mark.parametrize(
    ("content", "cause", "columns"),
    [
        (ONE_SIDED, "'home' would never lose", {"score1": "home_score"}),
        (LEVEL, "would be draws", {"score1": "home_score"}),
        (OVERPAID, "10 of 10 matches pay out more", {"amount": "profit"}),
        (FIELDS, "measures of different things", {"score": "*"}),
        ("white,black,result\nwin,resigned,1-0\ntimeout,win,0-1\n", "results such as 'win'", {"player1": "white"}),
        ((STRESS / "running-balance.csv").read_text(), "running total", {"amount": "Balance"}),
        ((STRESS.parent / "ranking-as-match/weekly.csv").read_text(), "a ranking", {"place": "rank"}),
    ],
    ids=["one side", "draws", "overpaid", "fields", "results", "balance", "ranking"],
)
def test_an_absurd_reading_stops_the_load_and_only_warns_if_the_user_chose_it(content, cause, columns, db, caplog):
    with pytest.raises(ratings.DataError, match=cause):
        put(content)
    assert not db.exists()
    assert put(content, columns=columns)[1] > 0
    assert cause in caplog.text


def test_a_side_that_never_loses_is_offered_as_the_winner_without_a_seat(cli):
    Path("file").write_text(ONE_SIDED)
    refused = cli("ingest", "file", "file", "--pool=p")
    assert "first: x0 beat x1" in refused.err
    assert cli("ingest", "file", "file", "--pool=p", *advice(refused.err)).code == 0
    assert query("SELECT count(*), count(seat) FROM results") == [(60, 0)]


def test_a_running_balance_loads_as_its_nightly_results(cli):
    Path("file").write_text((STRESS / "running-balance.csv").read_text())
    assert cli("ingest", "file", "file", "--pool=p", *advice(cli("ingest", "file", "file", "--pool=p").err)).code == 0
    final = pd.read_csv("file").groupby("Player")["Balance"].last().to_dict()
    assert dict(query("SELECT player, sum(amount) FROM results GROUP BY 1")) == final


@pytest.mark.parametrize(
    "content",
    [
        table("us,them,ours,theirs", lambda n: f"x{n % 5},x{(n + 1) % 5},0,0"),
        table("us,them,our_elo,their_elo,x", lambda n: f"x{n % 5},x{(n + 1) % 5},{1500 + n},{1520 - n},{n % 3 * 5}"),
        table("home,away,result", lambda n: f"x{n % 5},x{(n + 1) % 5},{n % 7 + 1}"),
    ],
    ids=["all draws", "ratings as scores", "one side's score"],
)
def test_flags_that_would_store_nonsense_are_not_offered(content):
    with pytest.raises(ratings.DataError) as refusal:
        put(content)
    assert ", give --" not in str(refusal.value)


def test_scoreless_matches_that_other_scores_decide_are_no_draws():
    with pytest.raises(ratings.DataError, match="are level at 0"):
        put("p1,p2,score1,score2,p1_legs,p2_legs\na,b,0,0,6,4\nb,c,0,0,2,6\na,c,3,1,0,0\n")


def test_stated_draws_may_be_most_of_a_pool():
    results = ["1-0", "0-1", *["1/2-1/2"] * 8]
    assert put(table("white,black,result", lambda n: f"x{n % 5},x{(n + 1) % 5},{results[n % 10]}"))[1] == 30


def test_a_long_table_that_is_sorted_by_its_result_is_not_one_sided():
    count = 2 * TRIAL_ROWS + 500
    results = ["1-0"] * (count - 500) + ["0-1"] * 500
    assert read(pd.DataFrame({"home": "a", "away": "b", "result": results})) == count


def test_dates_whose_order_shows_only_beyond_the_trial():
    dates = ["01/02/2024"] * (2 * TRIAL_ROWS)
    dates[TRIAL_ROWS] = "13/02/2024"
    assert read(pd.DataFrame({"winner": "a", "loser": "b", "date": dates})) == len(dates)


@pytest.mark.parametrize("seed", range(5))
def test_an_honest_ledger_with_some_skill_is_never_doubted(seed):
    chance = random.Random(seed)
    rows = []
    for night in range(20):
        nets = {f"p{n}": round(chance.gauss(5 * n, 30)) for n in chance.sample(range(8), 6)}
        mean = sum(nets.values()) / 6
        rows += [(f"2024-01-{night + 1:02}", name, round(net - mean, 2)) for name, net in nets.items()]
    assert read(pd.DataFrame(rows, columns=["date", "player", "net"])) == 20


def test_the_same_fifty_names_every_week_are_a_ranking():
    chance = random.Random(0)
    rows = [(f"2024-01-0{day}", f"p{n}", chance.random()) for day in (1, 8) for n in range(50)]
    with pytest.raises(IngestError, match="a ranking"):
        read(pd.DataFrame(rows, columns=["date", "player", "points"]))


def test_a_running_total_beside_the_score_is_no_rival():
    assert told("match,player,score,total\n1,a,9,9\n1,b,1,1\n2,a,1,10\n2,b,3,4\n") == ["a > b", "b > a"]


def test_ids_replace_names_only_where_they_tell_more():
    header = "match,name,account_id,score\n"
    assert told(header + "1,Al,7,2\n1,Bo,8,1\n2,Al,7,1\n2,Bo,8,2\n") == ["Al > Bo", "Bo > Al"]
    put(header + "1,Al,7,2\n1,Bo,8,1\n2,Alan,7,1\n2,Cy,9,2\n3,Bo,8,1\n3,Cy,9,2\n", pool="q")
    assert query("SELECT DISTINCT player FROM results WHERE pool = 'q' ORDER BY 1") == [("7",), ("8",), ("9",)]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("date,player,score\n2024-03-01,Ann,70\n2024-03-01,Bob,90\n", {"game": "golf"}),
        ("date,player,points\n2024-03-01,Ann,36\n2024-03-01,Bob,30\n", {"game": "golf"}),
        ("date,Ann,Bob\n2024-03-01,-2,3\n", {"game": "Disc Golf"}),
        ("game,date,player,points\nHearts,2024-03-01,Ann,30\nHearts,2024-03-01,Bob,104\n", {}),
        ("date,player,score\n2024-03-01,Ann,-12\n2024-03-01,Bob,-40\n", {"game": "no-thanks"}),
        ("home,away,score1,score2\nAnn,Bob,70,90\n", {"game": "golf"}),
        ("home,away,x,y\nAnn,Bob,70,90\n", {"game": "golf", "columns": {"score1": "y", "score2": "x"}}),
    ],
)
def test_a_game_that_is_known_to_be_won_by_the_lowest_score(content, options):
    assert told(content, **options) == ["Ann > Bob"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("white,black,result\na,b,Draw by repetition\na,b,draw (agreed)\na,b,1-0\n", ["a = b", "a = b", "a > b"]),
        ("white,black,winner,victory_status\na,b,,draw\na,b,black,mate\n", ["a = b", "b > a"]),
        ("player1,player2,result\na,b,0.\na,b,1.\n", ["b > a", "a > b"]),
    ],
)
def test_more_ways_to_write_a_result(content, expected):
    assert told(content) == expected


def test_add_ons_stakes_in_cents_and_a_forgotten_cash_out(caplog):
    put((STRESS / "add-on.csv").read_text(), pool="add-on")
    put((STRESS / "stakes-in-cents.csv").read_text(), pool="cents")
    assert query("SELECT amount FROM results WHERE pool = 'add-on' ORDER BY arrival, player") == [
        (40,),
        (-40,),
        (-40,),
        (40,),
    ]
    assert query("SELECT stake FROM matches WHERE pool = 'cents' ORDER BY arrival") == [(0.5,), (2,)]
    assert "blank cash-out" not in caplog.text
    put((STRESS / "blank-cash-out.csv").read_text())
    assert "blank cash-out" in caplog.text


def test_an_absurd_amount_and_an_endless_query_are_refused():
    with pytest.raises(ratings.DataError, match="line 2: '1e300' under 'Net'"):
        put("Night,Player,Net\n1,Ann,1e300\n1,Bob,-1e300\n")
    with pytest.raises(ratings.DataError, match="more than 2,000,000 rows"):
        put("winner,loser\n1,2\n", query="SELECT winner, loser FROM file, range(1000000000000)")
