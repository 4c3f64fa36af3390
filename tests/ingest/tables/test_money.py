"""Tables of money: a home game's ledger, a tournament list, a fantasy contest and a player's own record."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratings
from ingest.values.wording import plain_number
from ratings.errors import RatingsError
from tests.ingest.loading import advice, put, query, told


def nets(content=None, **options):
    """Each match's amounts, by player."""
    if content is not None:
        put(content, **options)
    rows = query("SELECT list(player), list(amount) FROM results GROUP BY arrival ORDER BY arrival")
    return [dict(zip(*row, strict=True)) for row in rows]


def terms():
    """Each match's stake, rake and currency."""
    found = "SELECT coalesce(stake, -1), coalesce(rake, -1), coalesce(currency, '') FROM matches ORDER BY arrival"
    return [tuple(None if value in (-1, "") else value for value in row) for row in query(found)]


NIGHTS = [{"Ann": 1200.5, "Bob": -1200.5}, {"Ann": -20, "Cy": 20}]


@pytest.mark.parametrize(
    "content, currency",
    [
        (
            "Date,Player,Net\n2024-03-01,Ann,1200.5\n2024-03-01,Bob,-1200.5\n2024-03-08,Ann,-20\n2024-03-08,Cy,20\n",
            None,
        ),
        ('Night,Name,P/L\n1,Ann,"$1,200.50"\n1,Bob,"($1,200.50)"\n2,Ann,-$20\n2,Cy,+$20\n', "$"),
        ("Datum;Spieler;Gewinn\n13.3.2024;Ann;1.200,50 €\n;Bob;-1.200,50 €\n20.3.2024;Ann;20-\n;Cy;20,- €\n", "EUR"),
        ("Session,Who,profit_gbp\nfirst,Ann,1200.5\nfirst,Bob,\u20131200.5\nnext,Ann,(20)\nnext,Cy,20\n", "GBP"),
        ("Game,Player,Buy-in,Cash-out\n1,Ann,100,1300.5\n1,Bob,1200.5,\n2,Ann,20,-\n2,Cy,20,40\n,Total,1,1\n", None),
        (
            "Date,Player,In,Rebuys,Out\n2024-03-01,Ann,100,,1300.5\n,Bob,100,1100.5,0\n2024-03-08,Ann,20,,0\n,Cy,,,40\n",
            None,
        ),
        ("Date,Ann,Bob,Cy\n2024-03-01,£1200.50,-£1200.50,\n2024-03-08,-£20,,£20\n", "GBP"),
        ("Date,Ann,Bob,Cy,Total\n2024-03-01,$1200.5,-$1200.5,,$0\n2024-03-08,-$20,,$20,-$0.00\n", "$"),
        ("Week,Manager,+/-\n1,Ann,+1200.500\n1,Bob,-1200.500\n2,Ann,-20\n2,Cy,+20\n", None),
        ("Hand;Player;Net\n1;Ann;1\u00a0200,5\n1;Bob;-1\u00a0200,5\n2;Ann;-20\n2;Cy;20\n", None),
        ("Date,Ann,Bob,Cy\n2024-03-01,1200.5,-1200.5,\n2024-03-08,-20,,20\n", None),
    ],
)
def test_a_home_games_ledger(content, currency):
    assert nets(content) == NIGHTS
    assert told() == ["Ann > Bob", "Cy > Ann"]
    assert query("SELECT bool_and(score = amount) FROM results") == [(True,)]
    assert terms() == [(None, None, currency)] * 2
    assert put(content)[1] == 0


def test_columns_can_be_named_or_left_out():
    assert nets("n,who,x\n1,Ann,5\n1,Bob,7\n", columns={"match": "n", "amount": "x"}) == [{"Ann": 5, "Bob": 7}]
    across = {"player": "a+b", "amount": "x+y"}
    assert nets("a,x,b,y\nCy,3,Di,-4\n", name="2", columns=across)[1] == {"Cy": 3, "Di": -4}
    paid = {"buy_in": "x", "cash_out": "y", "stake": "z"}
    assert nets("match,player,x,y,z\n1,Ed,3,5,0.5\n", name="3", columns=paid)[2] == {"Ed": 2}
    assert nets("match,player,net\n1,Fay,1\n1,Gus,-1\n", name="4", columns={"amount": ""})[3] != {"Fay": 1, "Gus": -1}
    assert terms()[2] == (0.5, None, None)


def test_a_tournament_list():
    content = """Tournament,Date,Player,Place,Buy-in,Fee,Rebuys,Prize,Bounties
Open,2024-03-01,Ann,1,$10,$1,2,$35,$5
Open,2024-03-01,Bob,2,$10,$1,0,$10,
Open,2024-03-01,Cy,3,$10,$1,,,
Cup,2024-03-01,Bob,1,$50,$5,0,$100,
Cup,2024-03-01,Ann,2,$50,$5,0,,
"""
    assert nets(content) == [{"Ann": 9, "Bob": -1, "Cy": -11}, {"Bob": 45, "Ann": -55}]
    assert terms() == [(11, 3, "$"), (55, 10, "$")]
    assert told() == ["Ann > Bob > Cy", "Bob > Ann"]


def test_a_place_counts_before_the_amount_and_a_buy_in_may_be_a_sum():
    content = (
        "Event,Name,Finish,Buy-in,Winnings\nA,Ann,1,€90+€10,€95\nA,Bob,2,€9 + €1,€15\nB,Cy,1,Free,€5\nB,Di,2,Free,\n"
    )
    assert nets(content) == [{"Ann": -5, "Bob": 5}, {"Cy": 5, "Di": 0}]
    assert told() == ["Ann > Bob", "Cy > Di"]


def test_a_fantasy_contest_adds_up_a_players_entries(caplog):
    content = """Contest ID,Rank,EntryName,Points,Entry Fee,Winnings
7,1,ann (2/2),150.5,$5.00,$18.00
7,2,bob,140,$5.00,$0.00
7,3,cy,120,$5.00,$0.00
7,4,ann (1/2),99,$5.00,$0.00
"""
    assert nets(content) == [{"ann": 8, "bob": -5, "cy": -5}]
    assert query("SELECT place, score FROM results ORDER BY place") == [(1, 150.5), (2, 140), (3, 120)]
    assert terms() == [(5, None, "$")]
    assert "several rows" in caplog.text


def test_an_evening_whose_players_sat_down_at_different_times():
    content = """player_nickname,player_id,session_start_at,session_end_at,buy_in,buy_out,stack,net
Ann,a1,2024-03-01T20:00:00Z,2024-03-01T21:00:00Z,2000,0,0,-2000
Bob,b2,2024-03-01T20:05:00Z,,2000,,3500,1500
Annie,a1,2024-03-02T00:10:00Z,2024-03-02T01:00:00Z,1000,1500,0,500
"""
    assert nets(content) == [{"a1": -1500, "b2": 1500}]


def test_a_players_own_record_has_a_match_in_each_row():
    content = "Date,Casino,Stakes,Buy-in,Cash-out\n2024-03-01,Ritz,$1/$2 NL,200,350\n2024-03-01,Ritz,NL50,50,0\n"
    with pytest.raises(RatingsError, match="--players NAME"):
        put(content)
    assert nets(content, players="Ann") == [{"Ann": 150}, {"Ann": -50}]
    assert terms() == [(2, None, None), (0.5, None, None)]


def test_rows_that_nothing_gathers_stay_apart():
    assert nets("player,net\nAnn,5\nBob,-1\nAnn,5\nBob,2\n") == [{"Ann": 5}, {"Bob": -1}, {"Ann": 5}, {"Bob": 2}]


@pytest.mark.parametrize("rakes, rake", [((1, 1), 1), ((0.5, 0.5), 1), ((1, ""), 1), (("", ""), None)])
def test_a_rake_may_be_repeated_or_shared_out(rakes, rake):
    put("hand,player,net,big_blind,rake\n1,Ann,9,2,{}\n1,Bob,-10,2,{}\n".format(*rakes))
    assert terms() == [(2, rake, None)]


def test_currencies_are_kept_apart_and_a_mix_is_named(caplog):
    content = "Night,Player,Net\n1,Ann,$5\n1,Bob,-$5\n2,Ann,€5\n2,Bob,-€5\n3,Ann,£5\n3,Bob,-$5\n"
    assert put(content) == (3, 2, 0, 1)
    assert terms() == [(None, None, "$"), (None, None, "EUR")]
    assert "skipped 1 (mixed currencies)" in caplog.text
    assert "mixes 2 currencies: $, EUR" in caplog.text


def test_a_later_load_at_other_stakes_is_named_with_a_filter_that_works(caplog):
    put("Date,Player,Net,Blinds,Currency\n2024-03-01,Ann,$5,1/2,cad\n2024-03-01,Bob,-$5,1/2,cad\n")
    assert "mixes" not in caplog.text
    put("Date,Player,Net,Blinds,Currency\n2024-03-02,Cy,$5,2/5,cad\n2024-03-02,Di,-$5,2/5,cad\n", name="more")
    assert terms() == [(2, None, "CAD"), (5, None, "CAD")]
    flag, condition = advice(caplog.text.partition("mixes 2 stakes")[2])
    assert flag == "--where" and query(f"SELECT count(*) FROM matches WHERE {condition}") == [(1,)]


def test_a_match_without_all_its_amounts_has_none(caplog):
    assert put("Night,Player,Net\n1,Ann,5\n1,Bob,-5\n2,Ann,5\n2,Bob,lots\n") == (2, 1, 0, 1)
    assert "skipped 1 (no amount): file line 4" in caplog.text
    ranked = "match,player,place,buyin,prize\n1,Cy,1,5,ticket\n1,Di,2,5,0\n2,Cy,1,5,10\n2,Di,2,5,0\n"
    assert put(ranked, pool="q") == (2, 2, 0, 0)
    assert query("SELECT count(amount) FROM results WHERE pool = 'q'") == [(2,)]
    assert "1 of the matches are stored without amounts" in caplog.text


def test_a_ledger_that_pays_out_too_much_is_noted(caplog):
    put("Night,Player,Net\n1,Ann,50\n1,Bob,-5\n")
    assert "pay out more than was paid in" in caplog.text


def test_an_unclear_decimal_mark_stops_only_a_load_that_rests_on_it(caplog):
    with pytest.raises(RatingsError, match="--decimal"):
        put("Night;Player;Net\n1;Ann;1.200\n1;Bob;-1.200\n")
    assert put("match;player;place;net\n1;Ann;1;1.200\n1;Bob;2;-1.200\n") == (1, 1, 0, 0)
    assert "without amounts" in caplog.text
    assert nets("match;player;place;net\n1;Ann;1;1.200\n1;Bob;2;-1.200\n", decimal=",", replace=True) == [
        {"Ann": 1200, "Bob": -1200}
    ]


@pytest.mark.parametrize(
    "content",
    [
        "match,player,place,gross,net\n1,Ann,1,70,-2\n1,Bob,2,80,3\n",
        "match,player,place,prize\n1,Ann,1,$70\n1,Bob,2,$0\n",
        "match,player,score\n1,Ann,$1500\n1,Bob,$900\n",
        "match,player,score\n1,Ann,4\n1,Bob,-4\n",
        "match,player,out,in,score\n1,Ann,40,38,9\n1,Bob,41,45,7\n",
        "match,player,won,cost\n1,Ann,1,30\n1,Bob,0,20\n",
        "match,player,place,buyin,stack\n1,Ann,1,10,3000\n1,Bob,2,10,0\n",
        "match,player,place,buyin,prize,payout\n1,Ann,1,10,20,19\n1,Bob,2,10,0,0\n",
        "winner,loser,amount\nAnn,Bob,-5\n",
    ],
)
def test_what_is_no_net_result_is_no_amount(content):
    assert told(content) == ["Ann > Bob"]
    assert query("SELECT count(amount) FROM results") == [(0,)]


@pytest.mark.parametrize(
    "content, options, message",
    [
        ("Player,Sessions,Net\nAnn,12,50\nBob,9,-50\n", {}, "totals for each player"),
        ("Night,Player,Buy-in,Prize,Payout\n1,Ann,5,10,9\n1,Bob,5,0,0\n", {}, "cash_out=Prize"),
        ("winner,loser,x\nAnn,Bob,5\n", {"columns": {"amount": "x"}}, "in a row per player"),
    ],
)
def test_refusals(content, options, message):
    with pytest.raises(RatingsError, match=message):
        put(content, **options)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_loads_back_with_its_money(ending):
    put("hand,player,net,bb,rake\n1,Ann,1.125,0.25,0.125\n1,Bob,-€1.25,0.25,0.125\n2,Ann,-3.001,1,\n")
    ratings.export("p", f"out.{ending}")
    ratings.ingest_file(f"out.{ending}", pool="q")
    assert nets() == [{"Ann": 1.125, "Bob": -1.25}, {"Ann": -3.001}] * 2
    assert terms() == [(0.25, 0.125, "EUR"), (1, None, None)] * 2


def test_a_corrected_amount_replaces_the_old_one_but_another_file_does_not(caplog):
    content = "date,match,player,place,net\n2024-03-01,1,Ann,1,{0}\n2024-03-01,1,Bob,2,-{0}\n"
    put(content.format(5))
    assert put(content.format(6), replace=True) == (1, 1, 0, 0)
    assert put(content.format(7), name="other") == (1, 0, 1, 0)
    assert nets() == [{"Ann": 6, "Bob": -6}]
    assert "other amounts" in caplog.text


def test_the_last_night_alone_may_show_the_order_of_the_dates():
    put("Date,Player,Net\n05/01/2024,Ann,5\n05/01/2024,Bob,-5\n19/01/2024,Ann,-2\n19/01/2024,Bob,2\n")
    assert query("SELECT month(played_at), day(played_at) FROM matches ORDER BY 2") == [(1, 5), (1, 19)]


def test_a_tournaments_chips_are_not_money():
    put("Tournament,Hand,Player,Net chips\nOpen,1,Ann,500\nOpen,1,Bob,-500\n")
    assert terms() == [(None, None, "tournament chips")]


def test_a_seasons_totals_beside_its_ledger_are_passed_over():
    ledger = "|Night|Player|Net|\n|-|-|-|\n|1|Ann|5|\n|1|Bob|-5|\n"
    assert nets(f"{ledger}\n# Season\n\n|Player|Net|\n|-|-|\n|Ann|5|\n|Bob|-5|\n") == [{"Ann": 5, "Bob": -5}]


def test_a_folder_of_many_small_ledgers_keeps_each_night_whole():
    Path("nights").mkdir()
    for night in range(60):
        Path(f"nights/{night}.csv").write_text(f"Player,Buy-in,Cash-out\nAnn,100,{night}\nBob,100,{200 - night}\n")
    ratings.ingest_file("nights", pool="p")
    assert nets() == [{"Ann": night - 100, "Bob": 100 - night} for night in range(60)]


@settings(derandomize=True, max_examples=60)
@given(st.integers(1, 10**9), st.sampled_from(["-${}", "(${})", "$({})", "{}-", "\u2013{} €", "USD -{}", "$ -{}"]))
def test_every_way_to_write_a_loss(cents, form):
    assert float(plain_number(form.format(f"{cents / 100:,.2f}")).replace(",", "")) == -cents / 100
