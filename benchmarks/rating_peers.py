"""Times one other rating library on saved matches. It runs in the peers' own environment, and imports nothing of ours.

python benchmarks/rating_peers.py PEER MATCHES.npz RATINGS.npy

Each gets its input ready in its own form before the clock starts, and only its fit is timed.
"""

import functools
import sys
import time

import numpy as np


def arena_rank(pairs, results, periods, players):
    import pandas as pd
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    names = np.char.zfill(pairs.astype(str), 8)
    winner = np.where(results == 1, "model_a", "model_b")
    data = PairDataset.from_pandas(pd.DataFrame({"model_a": names[:, 0], "model_b": names[:, 1], "winner": winner}))
    return lambda: np.asarray(BradleyTerry(players).fit(data).params["ratings"])


def choix(pairs, results, periods, players):
    import choix

    wins = np.where(results[:, None] == 1, pairs, pairs[:, ::-1]).tolist()
    return lambda: choix.mm_pairwise(players, wins, tol=1e-4)  # its other solvers need a dense matrix of all players


def evalica(pairs, results, periods, players):
    import evalica

    xs, ys = pairs.T.tolist()
    winners = [evalica.Winner.X if result else evalica.Winner.Y for result in results]
    return lambda: np.log(evalica.bradley_terry(xs, ys, winners).scores.sort_index().to_numpy())


def riix(mode, pairs, results, periods, players):
    from riix.models.glicko2 import Glicko2
    from riix.utils.data_utils import MatchupDataset

    data = MatchupDataset.init_from_arrays(periods, pairs, results, list(range(players)))

    def fit():
        model = Glicko2(data.competitors, update_method=mode)
        model.fit_dataset(data)
        return model.mus

    return fit


PEERS = {"arena-rank": arena_rank, "choix": choix, "evalica": evalica}
PEERS |= {f"riix-{mode}": functools.partial(riix, mode) for mode in ("iterative", "batched")}

if __name__ == "__main__":
    peer, matches, out = sys.argv[1:]
    with np.load(matches) as saved:
        fit = PEERS[peer](saved["pairs"], saved["results"], saved["periods"], int(saved["pairs"].max()) + 1)
    print("ready", flush=True)
    start = time.perf_counter()
    ratings = fit()
    print(time.perf_counter() - start, flush=True)
    np.save(out, ratings)
