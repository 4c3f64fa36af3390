"""Made-up hands in each site's words, and real hands whose results are known."""

import csv
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratings
from ingest.formats.poker import site_text
from ingest.formats.poker.ledger import ONE, Fault
from ingest.formats.poker.titles import amount_of
from tests.ingest.loading import put, query

STARS = """PokerStars Zoom Hand #101:  Omaha Hi/Lo Pot Limit (£0.50/£1 GBP) \
- 2024/07/01 18:00:00 CET [2024/07/01 12:00:00 ET]
Table 'Elm' 6-max Seat #1 is the button
Seat 1: Al (£100 in chips)
Seat 2: Al: calls (£100 in chips)
Seat 3: Cy (1) (£100 in chips)
Seat 4: Di (£100 in chips)
Seat 5: Ed (£100 in chips) is sitting out
Al: calls: posts small blind £0.50
Cy (1): posts big blind £1
Di: posts small & big blinds £1.50
Al: posts small blind £0.50
*** HOLE CARDS ***
Di: raises £2 to £3
Al said, "Di: bets £50"
Al: raises £3 to £6
Al: calls: folds
Cy (1): folds
Di: calls £3
*** FLOP *** [2c 3d 9h]
Di: bets £4
Al: raises £6 to £10
Di: folds
Uncalled bet (£6) returned to Al
Al collected £21.50 from pot
*** SUMMARY ***
Total pot £22.50 | Rake £1
Seat 1: Al (button) collected (£21.50)
"""
STARS_DRAW = """PokerStars Hand #102:  5 Card Draw Limit ($2/$4 USD) - 2024/01/01 12:00:00 ET
Seat 1: Al ($50 in chips)
Seat 2: Bo ($50 in chips)
Al: posts small blind $1
Bo: posts big blind $2
*** DEALING HANDS ***
Al: calls $1
Bo: checks
Bo: discards 2 cards
Al: stands pat
Bo: bets $4
Al: raises $4 to $8
Bo: calls $4
Al collected $20 from pot
*** SUMMARY ***
Total pot $20 | Rake $0
"""
STARS_CASH_OUT = """PokerStars Hand #103:  Hold'em No Limit ($1/$2 USD) - 2024/01/01 12:00:00 ET
Seat 1: Al ($50 in chips)
Seat 2: Bo ($50 in chips)
Al: posts small blind $1
Bo: posts big blind $2
*** HOLE CARDS ***
Al: raises $48 to $50 and is all-in
Bo: calls $48 and is all-in
Al cashed out the hand for $70 | Cash Out Fee $0.70
*** SUMMARY ***
Total pot $100 | Rake $2
Seat 1: Al showed [As Ad] and won ($98) with a pair of Aces (pot not awarded as player cashed out)
"""
TOURNAMENT = """PokerStars Hand #104: Tournament #9, $1+$0.10 USD Hold'em No Limit - Level X (500/1000) \
- 2024/01/01 12:00:00 ET
Seat 1: Al (9000 in chips, $2 bounty)
Seat 2: Bo (600 in chips, $1 bounty)
Al: posts the ante 100
Bo: posts the ante 100
Al: posts small blind 500
Bo: posts big blind 500 and is all-in
*** HOLE CARDS ***
Al collected 1200 from pot
Al wins $0.50 for eliminating Bo
*** SUMMARY ***
Total pot 1200 | Rake 0
"""
GG = """Poker Hand #OM105: PLO-5 ($5/$10) - 2024/01/01 12:00:00
Seat 1: Hero ($2,000 in chips)
Seat 2: 1a ($1,000 in chips)
Seat 3: 2b ($1,500.5 in chips)
Cash Drop to Pot : total $20
1a: posts small blind $5
2b: posts big blind $10
Hero: straddle $20
Hero: straddle $40
*** HOLE CARDS ***
Dealt to 1a
1a: raises $960 to $1,000 and is all-in
2b: folds
Hero: calls $960
1a: get an all-in insurance (premium ($0/$30/$0))
1a: pay premium of all-in insurance ($30)
*** FIRST SHOWDOWN ***
Hero collected $1,010 from pot
*** SECOND SHOWDOWN ***
1a collected $1,010 from pot
*** SUMMARY ***
Total pot $2,030 | Rake $7.5 | Jackpot $2.5 | Bingo $0
"""
FULL_TILT = """Full Tilt Poker Game #106: Table NL Fans - $2/$4 Ante $0.40 - Limit Stud H/L - 12:00:00 ET - 2011/03/28
Seat 1: Al ($20)
Seat 2: Bo ($20)
Seat 3: Cy ($20), is sitting out
Al antes $0.40
Bo antes $0.40
*** 3RD STREET ***
Al brings in for $0.50
Bo completes it to $2
Bo: calls $9
Al raises to $4
Bo calls $2
*** 4TH STREET ***
Al bets $2
Bo raises to $4
Al calls $2
Al wins the high pot ($8.20) with a pair
Bo ties for the low pot ($8.10) with 8,5,3,2,A
*** SUMMARY ***
Total pot $16.80 | Rake $0.50
"""
WINAMAX = """Winamax Poker - Go Fast "Lyon" - HandId: #1-2-107 - Holdem no limit (0.50€/1€) - 2024/01/01 12:00:00 UTC
Table: 'Lyon' 5-max (real money) Seat #1 is the button
Seat 1: Al (100€)
Seat 2: Bo (100€)
Seat 3: Cy (100€)
*** ANTE/BLINDS ***
Al posts small blind 0.50€
Bo posts big blind 1€
Cy posts small blind 0.50€ out of position
Cy posts big blind 1€ out of position
*** PRE-FLOP ***
Cy raises 2€ to 3€
Al folds
Bo folds
Cy collected 4.90€ from pot
*** SUMMARY ***
Total pot 4.90€ | Rake 0.10€
"""
PARTY = """***** Hand History for Game 108 *****
$200 USD PL Omaha Hi-Lo - Monday, January 06, 12:00:00 EST 2014
Table Oslo (Real Money)
seat 1: Al ( $200 USD )
seat 2: Bo ( $200 USD )
seat 3: Ed ( $200 USD )
Al posts small blind [$1 USD].
Ed is sitting outBo posts big blind [$2 USD].
Cy has joined the table.
Cy posts big blind + dead [$3].
** Dealing down cards **
Cy raises[ $8 USD ]
Al: calls [$99 USD]
Al folds
Bo calls [$8 USD]
Bo wins $10.50 USD from the main pot with a pair.
Cy wins Lo ($10.50 USD) from the main pot with 7,5,4,2,A.
"""
PARTY_NEW = """***** Hand History For Game 109ab *****
1/2 Texas Holdem Game Table (NL) - Mon Jul 20 12:00:00 EDT 2026
Table 5 (Real Money) -- Seat 1 is the button
Seat 1: Al ($50)
Seat 2: Bo ($30)
Al posts small blind (1)
Bo posts big blind (2)
** Dealing down cards **
Al raises 49 to 50
Bo calls (28)
Bo is all-In.
** Summary **
Main Pot: $57 Rake: $3.0
Al balance $77, bet $50, collected $77, net +$27
Bo Cashed out  balance $12, bet $30, collected $12, lost $18
"""
EIGHTS = """#Game No : 110
***** 888.de Hand History for Game 110 *****
25 $/50 $ Blinds Fix Limit OmahaHL - *** 21 04 2016 12:00:00
Table Ulm 6 Max (Practice Play)
Seat 4: Al ( 5\u00a0000 $ )
Seat 9: Bo ( 6 497,50 $ )
Al posts small blind [25 $]
Bo posts big blind [50 $]
** Dealing down cards **
Al raises [1\u00a0975 $]
Bo calls [1 950 $]
** Dealing flop ** [ 3s, 9d, Ts ]
Bo bets [100 $]
Al folds
** Summary **
First runout Bo collected [ 3 996,50 $ ]
"""
HANDS = {
    STARS: ({"Al": 11, "Al: calls": -0.5, "Cy (1)": -1, "Di": -10.5}, 1, 1, "GBP", "pot-limit Omaha hi-lo", 16),
    STARS_DRAW: ({"Al": 10, "Bo": -10}, 2, 0, "USD", "fixed-limit five-card draw", 17),
    STARS_CASH_OUT: ({"Al": 20, "Bo": -50}, 2, 30, "USD", "no-limit hold'em", 17),
    TOURNAMENT: ({"Al": 600, "Bo": -600}, 1000, 0, "tournament chips", "no-limit hold'em", 17),
    GG: ({"Hero": 10, "1a": -20, "2b": -10}, 10, 20, "USD", "pot-limit five-card Omaha", 12),
    FULL_TILT: ({"Al": -0.2, "Bo": -0.3}, 2, 0.5, "USD", "fixed-limit stud hi-lo", 16),
    WINAMAX: ({"Al": -0.5, "Bo": -1, "Cy": 1.4}, 1, 0.1, "EUR", "no-limit hold'em", 12),
    PARTY: ({"Al": -1, "Bo": 0.5, "Cy": -0.5}, 2, 1, "USD", "pot-limit Omaha hi-lo", 17),
    PARTY_NEW: ({"Al": 27, "Bo": -18}, 2, -9, "USD", "no-limit hold'em", 16),
    EIGHTS: ({"Al": -2000, "Bo": 1996.5}, 50, 3.5, "play money", "fixed-limit Omaha hi-lo", 12),
}


def pools():
    return dict(query("SELECT pool, count(*) FROM matches GROUP BY pool"))


@pytest.mark.parametrize("text", HANDS, ids=range(len(HANDS)))
def test_each_site(text):
    nets, *terms = HANDS[text]
    assert put(text) == (1, 1, 0, 0)
    assert dict(query("SELECT player, amount FROM results")) == nets
    assert query("SELECT stake, rake, currency, variant, hour(played_at) FROM matches") == [tuple(terms)]
    places = {name: 1 + sum(other > net for other in nets.values()) for name, net in nets.items()}
    assert dict(query("SELECT player, place FROM results WHERE score = amount")) == places


@pytest.mark.parametrize("text", HANDS, ids=range(len(HANDS)))
def test_a_hand_that_is_cut_short_or_has_lost_a_bet_is_skipped_or_right(text):
    text = site_text._with_plain_spaces(text[text.index("*****") :]) if text is EIGHTS else text
    whole, lines = site_text._hand(text).nets, text.splitlines(keepends=True)
    shorter = ["".join(lines[:end]) for end in range(1, len(lines))]
    gaps = [text.replace(line, "") for line in lines if " calls " in line or " raises " in line]
    for damaged in shorter[: -1 if text is PARTY_NEW else None] + gaps * (text is not STARS_CASH_OUT):
        try:
            assert site_text._hand(damaged).nets == whole
        except Fault:
            continue


@pytest.mark.parametrize(
    "text, reason",
    [
        (STARS.replace("£21.50 from", "£21.51 from"), "does not add up"),
        (STARS_CASH_OUT.replace("Al cashed out the hand", "Bo collected"), "does not add up"),
        (STARS.partition("*** SUMMARY")[0], "cut off"),
        (STARS.replace("*** HOLE", "Hand cancelled\n*** HOLE"), "cancelled"),
        (PARTY.replace("Bo calls", "Zed calls"), "a player has no seat"),
        (PARTY.replace("Bo calls", "Bo doubles"), "a line about money is not understood"),
    ],
    ids=range(6),
)
def test_a_faulty_hand_is_counted_with_its_place(text, reason, caplog):
    assert put(f"{WINAMAX}\n{text}") == (2, 1, 0, 1)
    assert f"skipped 1 ({reason}): file hand 2" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_mail_of_hands_that_run_into_each_other(encoding):
    indented = "".join(f" {line}\r\n" for line in STARS.splitlines())
    text = f"Your hands:\r\n*** # 1 ***\r\n{indented}{WINAMAX.rstrip()}{GG.rstrip()}{PARTY}{WINAMAX}"
    assert put(text.encode(encoding)) == (5, 4, 1, 0)
    assert query("SELECT currency FROM matches ORDER BY arrival") == [("GBP",), ("EUR",), ("USD",), ("USD",)]


@pytest.mark.parametrize("text", HANDS, ids=range(len(HANDS)))
def test_a_hand_with_an_unknown_header_is_counted_wherever_it_stands(text):
    unknown = "Main de poker 5\n" + text[text.lower().index("\nseat ") :]
    assert put(f"{unknown}\n{WINAMAX}\n{unknown}\n{PARTY}\n{unknown}") == (5, 2, 0, 3)


def test_no_break_spaces_in_a_header():
    assert put(WINAMAX.replace(" ", "\u00a0") + STARS) == (2, 2, 0, 0)


def test_chat_that_quotes_a_header_cuts_no_hand():
    quoting = STARS.replace("*** SUMMARY", 'Al said, "PokerStars Hand #123: was sick"\n*** SUMMARY')
    assert put(quoting + WINAMAX) == (2, 2, 0, 0)


def test_more_rake_than_a_site_keeps_gets_a_warning(caplog):
    bets = "Al posts small blind [$1].\nBo posts big blind [$2].\nAl raises [$49]\nBo calls [$48]\n"
    text = f"{PARTY[: PARTY.index('seat 1')]}Seat 1: Al ( $200 )\nSeat 2: Bo ( $200 )\n{bets}"
    assert put(f"{text}Bo wins $95\n") == (1, 1, 0, 0) and "less than was bet" not in caplog.text
    assert put(f"{text}Bo wins $87\n", pool="q") == (1, 1, 0, 0) and "less than was bet" in caplog.text


def test_a_hand_of_thousands_of_players_is_refused():
    seats = "".join(f"Seat {number}: P{number} ($2 in chips)\n" for number in range(2, 15_000))
    with pytest.raises(ratings.DataError, match="more than 100 players"):
        put(GG.replace("Seat 1:", f"{seats}Seat 1:", 1))


def test_the_summary_of_a_tournament_is_named():
    with pytest.raises(ratings.DataError, match="summary of a poker tournament"):
        put("PokerStars Tournament #7, No Limit Hold'em\nBuy-In: $4.50/$0.50 USD\n  1: Al (Greece), $9.00\n")


def test_two_people_are_never_one_hero():
    for number, path in enumerate(map(Path, ("ann/1.txt", "ann/2.txt", "bob/1.txt"))):
        path.parent.mkdir(exist_ok=True)
        path.write_text(GG.replace("OM105", f"OM{number}"))
    for sources in (["ann", "bob"], ["ann/1.txt", "bob/1.txt"]):
        with pytest.raises(ratings.DataError, match="may be two people"):
            ratings.ingest_file(sources, pool="p")
    ratings.ingest_file("ann", pool="p")
    with pytest.raises(ratings.DataError, match="may be two people"):
        ratings.ingest_file("bob", pool="p")
    ratings.ingest_file("bob", pool="p", players="Bob")
    assert query("SELECT player, count(*) FROM results WHERE amount > 0 GROUP BY 1 ORDER BY 1") == [
        ("Bob", 1),
        ("Hero", 2),
    ]


def test_a_folder_of_one_hero_may_grow_and_lose_its_old_files():
    Path("ann").mkdir()
    for number in range(2):
        path = Path(f"ann/{number}.txt")
        path.write_text(GG.replace("OM105", f"OM{number}"))
        assert ratings.ingest_file("ann", pool="p").added.tolist() == [1]
        path.unlink()


def test_a_hand_that_two_heroes_saved_gives_them_away():
    Path("all").mkdir()
    Path("all/ann.txt").write_text(GG)
    Path("all/bob.txt").write_text(GG.replace("Hero", "3c").replace("1a", "Hero"))
    with pytest.raises(ratings.DataError, match=r"ann\.txt and .*bob\.txt both call a player Hero"):
        ratings.ingest_file("all", pool="p")


def test_a_name_may_begin_with_a_space():
    assert site_text._hand(GG.replace("Hero", " Hero")).nets == site_text._hand(GG).nets


def test_a_bounty_is_no_part_of_the_pot():
    assert site_text._hand(f"{PARTY}Bo wins $5 USD bounty for eliminating Al\n").nets == site_text._hand(PARTY).nets


def test_chips_never_share_a_pool_with_money():
    put(TOURNAMENT + STARS + EIGHTS)
    put(TOURNAMENT, name="again")
    put(TOURNAMENT, pool="chips")
    put(TOURNAMENT + STARS, name="both", pool="chips")
    assert pools() == {"p": 1, "p/tournament-chips": 1, "p/play-money": 1, "chips": 1, "chips/money": 1}


def test_a_long_file_and_many_small_ones_hold_the_same_hands(caplog):
    hands = [
        (PARTY if number % 2 else STARS).replace("108", f"{number}").replace("#101", f"#{number}")
        for number in range(1800)
    ]
    hands[7] = hands[7].partition("Bo wins")[0]
    assert put("".join(hands)) == (1800, 1799, 0, 1)
    with zipfile.ZipFile("hands.zip", "w") as archive:
        for start in range(0, 240, 3):
            archive.writestr(f"{start}.txt", "".join(hands[start : start + 3]))
    caplog.set_level("INFO", logger="ratings")
    assert tuple(ratings.ingest_file("hands.zip", pool="p").iloc[0, 1:]) == (240, 0, 239, 1)
    assert "hands.zip 6.txt hand 2" in caplog.text


@settings(derandomize=True, max_examples=100)
@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\0."]))
def test_amounts_in_any_countrys_marks(cents, marks):
    text = f"{cents // 100:,}.{cents % 100:02}".removesuffix(".00").translate(str.maketrans(",.", marks))
    assert amount_of(text.replace("\0", "")) == cents * ONE // 100


def test_the_real_hands(shared):
    folder = shared / "data/poker"
    counts = ratings.ingest_file([folder / "sites", *folder.glob("*.phh"), folder / "pluribus.tar.gz"], pool="p")
    assert counts[["added", "duplicates", "skipped"]].sum().tolist() == [1249, 5, 2]
    with Path(folder, "expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    expected = [
        (row["hand"], row["player"], *(float(row[key]) for key in ("net", "big_blind", "rake"))) for row in rows
    ]
    hand = "if(event IS NULL OR contains(event, 'Million'), coalesce(round, ''), match_id)"
    stored = query(f"SELECT {hand}, player, amount, stake, rake FROM matches JOIN participants USING (arrival)")
    assert sorted(stored) == sorted(expected)
