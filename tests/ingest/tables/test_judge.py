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


def stop(content, **options):
    """The message with which a load stops."""
    with pytest.raises(ratings.DataError) as error:
        put(content, **options)
    return str(error.value)


def offered(message, choice=0):
    """One of a message's offers, as the options of a load."""
    flags = advice(message, choice)
    if flags[0] == "--query":
        return {"query": flags[1]}
    return {"columns": dict(flag.split("=") for flag in flags[1::2])}


@pytest.mark.parametrize(
    ("header", "score", "second"),
    [("home,away,home_score,away_score", ",{},2", "b+d > a+c"), ("winner,loser", "", "a+c > b+d")],
)
def test_a_row_for_each_pair_of_opponents_is_one_match_between_teams(header, score, second):
    matches = [("ab", "cd", 3), ("ac", "bd", 1)]
    rows = [
        f"{number},{one},{two}{score.format(goals)}\n"
        for number, (ones, twos, goals) in enumerate(matches, 1)
        for one in ones
        for two in twos
    ]
    content = f"match_id,{header}\n" + "".join(rows)
    message = stop(content)
    assert "every pair of opponents" in message
    assert told(content, **offered(message)) == ["a+b > c+d", second]


def test_single_games_between_the_members_of_two_teams_are_kept():
    content = "match_id,home,away,result\n1,a,c,1-0\n1,a,d,0-1\n1,b,c,1-0\n1,b,d,1-0\n"
    assert told(content) == ["a > c", "d > a", "b > c", "b > d"]


def test_players_in_the_headers_are_offered_before_their_factions():
    content = "date,AnnDeck,AnnScore,VictorDeck,VictorScore\n2024-01-01,Elf,30,Orc,20\n2024-01-02,Orc,25,Elf,41\n"
    assert told(content, **offered(stop(content))) == ["Ann > Victor", "Victor > Ann"]


def test_an_offer_has_the_column_that_shares_few_names_with_each_of_the_others():
    columns = ["abcdwxyz", "ijklmnab", "jklmcdij"]
    rows = [",".join(f"{name}{name}" for name in row) for row in zip(*columns, strict=True)]
    message = stop("Fore,Mid,Aft\n" + "\n".join(rows))
    assert "player=Fore+Mid+Aft" in message


def test_teams_of_numbered_players_are_offered():
    content = "red1,red2,red3,blue1,blue2,blue3,red_score,blue_score\n1,2,3,4,5,6,30,20\n6,1,4,2,3,5,10,40\n"
    assert told(content, **offered(stop(content))) == ["1+2+3 > 4+5+6", "2+3+5 > 1+4+6"]


@pytest.mark.parametrize(("choice", "undecided"), [(0, ["1 = 2"]), (1, [])])
def test_a_winner_of_0_among_ids_is_asked_about(choice, undecided):
    content = "p1_id,p2_id,match_winner\n1,2,1\n2,1,1\n1,2,2\n1,2,0\n"
    assert told(content, **offered(stop(content), choice)) == ["1 > 2", "1 > 2", "2 > 1", *undecided]


def listed():
    return query("SELECT player, rating FROM ratings ORDER BY player")


def test_an_object_of_numbers_is_a_list_if_the_file_is_named_so():
    put('{"501": 1620, "502": 1480}', name="elo.json")
    assert listed() == [("501", 1620), ("502", 1480)]


def test_an_object_of_numbers_under_any_other_name_is_offered_as_a_list():
    content = '{"Ann": 1620, "Bob": 1480}'
    put(content, **offered(stop(content)))
    assert listed() == [("Ann", 1620), ("Bob", 1480)]


def test_a_list_may_number_its_players():
    put("player_no,elo_rating,wins\n1,1210,4\n2,1190,3\n")
    assert listed() == [("1", 1210), ("2", 1190)]


def test_undated_ratings_with_a_column_per_player_offer_either_end():
    content = "puzzle,Ann,Bob\nfig,1000,1000\nyew,1016,984\noak,1030,970\nelm,1011,989\n"
    put(content, **offered(stop(content), 1))
    assert listed() == [("Ann", 1011), ("Bob", 989)]
