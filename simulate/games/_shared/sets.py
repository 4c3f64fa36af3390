"""Sets of small numbers, such as moves or squares, held as bits.

A set whose members are all below 64 is one word, with bit m for the member m. A larger set is a run of `words` cells
that starts at cell `at`, and its member m is bit m % 64 of the cell `at + m // 64`.
"""

from simulate.compiler.bits import bit, count, has, lowest, nth, without_lowest
from simulate.compiler.jit import Ints, inlined
from simulate.core.rng import below


@inlined
def list_word(members: int, base: int, moves: Ints, n: int) -> int:
    """Append `base` plus each member of a one-word set to the `n` moves so far, and return the new count."""
    while members:
        moves[n] = base + lowest(members)
        n += 1
        members = without_lowest(members)
    return n


@inlined
def pick_from_word(members: int, number: int) -> int:
    """Return the member of a one-word set that a random `number` selects. All are equally likely."""
    return nth(members, below(number, count(members)))


@inlined
def list_set(state: Ints, at: int, words: int, moves: Ints) -> int:
    """Write the members of the set that starts at cell `at` to `moves`, and return how many there are."""
    n = 0
    for i in range(words):
        n = list_word(state[at + i], 64 * i, moves, n)
    return n


@inlined
def nth_of_set(state: Ints, at: int, words: int, n: int) -> int:
    """Return the member of the set at cell `at` that has `n` members below it."""
    # In plain terms: while the member lies beyond this word, go on to the next and leave out this word's members.
    # A mask does the work of that `if`, because `n` is random in playouts and a branch on it is often mispredicted.
    index = 0
    place_in_word = n
    for i in range(words - 1):
        members = count(state[at + i])
        n -= members
        lies_beyond = ~(n >> 63)  # -1, which is all ones, if n >= 0, and else 0
        index -= lies_beyond
        place_in_word -= members & lies_beyond
    return 64 * index + nth(state[at + index], place_in_word)


@inlined
def pick_from_pair(state: Ints, at: int, number: int) -> int:
    """Return the member of a two-word set that a random `number` selects. All are equally likely."""
    return nth_of_set(state, at, 2, below(number, count(state[at]) + count(state[at + 1])))


@inlined
def toggle(state: Ints, at: int, member: int) -> None:
    """Add a member to the set at cell `at` if it is absent, and remove it if it is present."""
    state[at + (member >> 6)] ^= bit(member & 63)


@inlined
def holds(state: Ints, at: int, member: int) -> int:
    """Return 1 if the set at cell `at` has the member, and else 0."""
    return has(state[at + (member >> 6)], member & 63)
