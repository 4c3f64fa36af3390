"""What the seat that runs `ismcts` sees of a position, and the key of the node that this leads to."""

from typing import NamedTuple

from simulate.compiler.bits import add, mul, shr, word
from simulate.compiler.hints import no_vectors, part
from simulate.compiler.jit import Ints, inlined
from simulate.core.game import TURN
from simulate.core.rng import below, number_at
from simulate.core.rules import Rules, copy, step

# A row of the cache holds the PATH that last led there, the key of its NODE, and from VIEW on what the seat saw.
PATH, NODE, VIEW = range(3)
_CACHE_CELLS = 2**16
_MIXER = word(0xD1342543DE82EF95)  # odd, so that different numbers have different products
_FEW_CELLS = 16  # in a position that is too short to gain by vector instructions


class Viewer(NamedTuple):
    """The searching seat, with its scratch space."""

    seat: int
    honest: bool  # else it sees the whole position
    salt: int  # a random number of this search, on which all keys depend
    seen: Ints
    spare: Ints
    cache: Ints


@inlined
def cache_cells(size: int) -> int:
    """Return the length of `Viewer.cache` for positions of `size` cells."""
    return _CACHE_CELLS + size  # room for one row at least


@inlined
def extended(key: int, move: int) -> int:
    """Return the key of what follows when a move is made. It is quick to work out, and its high bits are well mixed."""
    return mul(add(key, move), _MIXER)


@inlined
def node_of(rules: Rules, state: Ints, viewer: Viewer, path: int) -> int:
    """Return the key of a position's node. `path` is a hash of the salt, the seat and the steps that led there.

    A key takes long to work out, and the same steps mostly lead to the same view. So the last view and key of each path
    are kept, and the key is used again if the view is the same.
    """
    view = viewer.seen
    copy_fresh(state, view)
    if viewer.honest:
        rules.conceal(view, viewer.seat)
    row_length = VIEW + len(view)
    row = part(viewer.cache, below(shr(path, 1), len(viewer.cache) // row_length) * row_length, row_length)
    last_view = part(row, VIEW, len(view))
    tag = path ^ state[TURN]  # a view may hide whose turn it is
    if row[PATH] != tag or not _same(view, last_view):
        row[PATH] = tag
        copy_fresh(view, last_view)
        row[NODE] = _key(rules, viewer, state[TURN])
    return row[NODE]


@inlined
def _key(rules: Rules, viewer: Viewer, mover: int) -> int:
    """Hash what the mover sees of the seat's view. That includes the count of moves, so no walk can loop."""
    if mover != viewer.seat:
        rules.conceal(viewer.seen, mover)
    key = viewer.salt
    for i in range(rules.identity):
        key = number_at(key, viewer.seen[i])
    return key


@inlined
def look_alike(rules: Rules, state: Ints, viewer: Viewer, move: int, other: int) -> bool:
    """Return whether the seat cannot tell which of two moves was made."""
    if move == other:
        return True
    _view_after(rules, state, move, viewer.seat, viewer.seen)
    _view_after(rules, state, other, viewer.seat, viewer.spare)
    return _same(viewer.seen, viewer.spare)


@inlined
def _view_after(rules: Rules, state: Ints, move: int, seat: int, view: Ints) -> None:
    copy_fresh(state, view)
    step(rules, view, move)
    rules.conceal(view, seat)


@inlined
def copy_fresh(source: Ints, target: Ints) -> None:
    """Copy a position that has just been written."""
    if len(source) > _FEW_CELLS:
        copy(source, target)
        return
    for i in range(len(source)):
        no_vectors()
        target[i] = source[i]


@inlined
def _same(one: Ints, other: Ints) -> bool:
    """Return whether two positions are equal, of which the first has just been written."""
    differences = 0
    if len(one) > _FEW_CELLS:
        for i in range(len(one)):
            differences |= one[i] ^ other[i]
    else:
        for i in range(len(one)):
            no_vectors()
            differences |= one[i] ^ other[i]
    return differences == 0
