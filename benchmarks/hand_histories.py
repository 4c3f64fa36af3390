"""How fast hand histories load beside PokerKit, in how much memory, and whether the two agree about who won."""

import itertools
import random
import subprocess
import tarfile
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np

import ratings
from benchmarks.harness import Result, peak_memory
from benchmarks.rating_fits import PEERS_PYTHON

PEER_HANDS = 300
_STARS = """PokerStars Hand #{id}:  Hold'em No Limit ($0.50/$1.00 USD) - 2024/01/01 12:00:00 ET
Table 'Elm' 6-max Seat #6 is the button
{seats}
{0}: posts small blind $0.50
{1}: posts big blind $1
*** HOLE CARDS ***
{2}: folds
{3}: raises $2 to $3
{4}: folds
{5}: calls $3
{0}: folds
{1}: folds
*** FLOP *** [{flop}]
{3}: bets ${bet}
{5}: calls ${bet}
*** TURN *** [{flop}] [{turn}]
{3}: checks
{5}: bets $9
{3}: folds
Uncalled bet ($9) returned to {5}
{5} collected ${pot} from pot
{5}: doesn't show hand
*** SUMMARY ***
Total pot ${pot} | Rake $0
Board [{flop} {turn}]
{summary}



"""
_PHH = """variant = 'NT'
ante_trimming_status = true
antes = [0, 0, 0, 0, 0, 0]
blinds_or_straddles = [50, 100, 0, 0, 0, 0]
min_bet = 100
starting_stacks = [10000, 10000, 10000, 10000, 10000, 10000]
actions = {actions}
hand = {id}
players = {players}
finishing_stacks = [9950, 9900, 10000, {loser}, 10000, {winner}]
"""


def hands(count):
    """The same six-handed play, with other players, cards and bets, as PokerStars writes it and in PHH."""
    draw, deck = random.Random(1), [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
    for number in range(count):
        names, cards = [f"player{n}" for n in draw.sample(range(2000), 6)], draw.sample(deck, 16)
        bet = draw.randint(2, 7)
        seats = "\n".join(f"Seat {seat}: {name} ($100 in chips)" for seat, name in enumerate(names, 1))
        summary = "\n".join(f"Seat {seat}: {name} folded before Flop" for seat, name in enumerate(names, 1))
        fields = {"id": 10**11 + number, "flop": " ".join(cards[:3]), "turn": cards[3], "bet": bet}
        stars = _STARS.format(*names, seats=seats, summary=summary, pot=f"{7.5 + 2 * bet:.2f}", **fields)
        actions = [f"d dh p{seat} {cards[2 + 2 * seat]}{cards[3 + 2 * seat]}" for seat in range(1, 7)]
        actions += ["p3 f", "p4 cbr 300", "p5 f", "p6 cc", "p1 f", "p2 f", f"d db {''.join(cards[:3])}"]
        actions += [f"p4 cbr {bet}00", "p6 cc", f"d db {cards[3]}", "p4 cc", "p6 cbr 900", "p4 f"]
        stacks = {"loser": 9700 - 100 * bet, "winner": 10450 + 100 * bet}
        yield stars, _PHH.format(actions=actions, id=number, players=names, **stacks)


def _write(folder, count):
    """`count` hands as one file of PokerStars, as a folder of PHH, and as one .phhs."""
    (folder / "phh").mkdir(parents=True)
    with (folder / "stars.txt").open("w") as site, (folder / "all.phhs").open("w") as joined:
        for number, (stars, phh) in enumerate(hands(count)):
            site.write(stars)
            joined.write(f"[{number}]\n{phh}\n")
            (folder / f"phh/{number}.phh").write_text(phh)


def _pokerkit(*arguments):
    command = [PEERS_PYTHON, Path(__file__).with_name("poker_peers.py"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _agreement(folder, count):
    """The share of random hands of every variant, replayed without their results, that come within an odd chip."""
    _pokerkit("deal", count, path := folder / "random.phhs")
    ratings.ingest_file(path, pool="p", db=(db := folder / "random.duckdb"))
    query = "SELECT round, list(amount ORDER BY player) FROM matches JOIN participants USING (arrival) GROUP BY 1"
    ours = dict(ratings.sql(query, db=db).to_numpy())
    agreed = sum(
        str(hand["hand"]) in ours and np.allclose(ours[str(hand["hand"])], hand["_payoffs"], atol=1)
        for hand in tomllib.loads(path.read_text()).values()
    )
    return Result("replayed hands that agree with PokerKit", 100 * agreed / count, "%", 99, note=f"{agreed} of {count}")


def _memory(folder, counts):
    peaks = []
    for count in counts:
        with (path := folder / "long.txt").open("w") as file:
            file.writelines(stars for stars, _ in hands(count))
        peaks.append(peak_memory("ingest", "file", path, "--pool", "p", "--db", folder / f"long-{count}.duckdb"))
    note = f"{peaks[1]:.2f} GB for {counts[1]:,} hands, {peaks[0]:.2f} GB for {counts[0]:,}"
    return Result("peak memory, loading five times the hands", peaks[1] / peaks[0], at_most=1.5, note=note)


def run(scale: float = 1.0) -> list[Result]:
    """Measure, in processor time. Ours includes storing the hands. At `scale` 1 there are 20,000."""
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), round(20_000 * scale)
        databases = (folder / f"{number}.duckdb" for number in itertools.count())
        _write(folder / "few", PEER_HANDS)
        _write(folder, count)
        with tarfile.open(folder / "phh.tar.gz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
            archive.add(folder / "phh", "phh")
        ratings.ingest_file(folder / "few/phh", pool="p", db=next(databases))  # the imports are not timed
        theirs = {name: float(_pokerkit("time", folder / "few" / name)) for name in ("stars.txt", "phh")}

        def beside(what, file, peer, least=20):
            start = time.process_time()
            counts = ratings.ingest_file(folder / file, pool="p", db=next(databases))
            rate = counts["added"].sum() / (time.process_time() - start)
            note = f"{rate:,.0f} hands a second over {theirs[peer]:,.0f}"
            return Result(f"loading {what}, over PokerKit reading it", rate / theirs[peer], at_least=least, note=note)

        return [
            beside("a PokerStars file", "stars.txt", "stars.txt"),
            beside("a .phhs file", "all.phhs", "phh", least=17),
            beside("an archive of PHH", "phh.tar.gz", "phh", least=8),
            beside("a folder of PHH", "phh", "phh", least=9),
            _agreement(folder, round(2200 * scale)),
            _memory(folder, (2 * count, 10 * count)),
        ]
