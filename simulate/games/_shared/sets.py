"""Sets of small numbers, such as moves or squares, held as bits.

A set whose members are all below 64 is one word, with bit m for the member m. A larger set is a run of `words` cells
that starts at cell `at`, and its member m is bit m % 64 of the cell `at + m // 64`.
"""

from simulate.compiler.bits import bit, count, either, has, lowest, nth, without_lowest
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
    index, place_in_word = 0, n
    for i in range(words - 1):
        n -= count(state[at + i])
        lies_beyond = n >= 0
        index += lies_beyond
        place_in_word = either(lies_beyond, n, place_in_word)
    return 64 * index + nth(state[at + index], place_in_word)


@inlined
def nth_of_pair(low: int, high: int, n: int) -> int:
    """Return the member of the set with these two words that has `n` members below it."""
    in_high = n >= count(low)
    return either(in_high, 64, 0) + nth(either(in_high, high, low), either(in_high, n - count(low), n))


@inlined
def pick_from_pair(state: Ints, at: int, number: int) -> int:
    """Return the member of a two-word set that a random `number` selects. All are equally likely."""
    low, high = state[at], state[at + 1]
    return nth_of_pair(low, high, below(number, count(low) + count(high)))


@inlined
def nth_of_groups(sizes: Ints, groups: int, n: int) -> tuple[int, int]:
    """Return the group that holds the item with `n` items before it, and how many of those are in the same group."""
    group, place_in_group = 0, n
    for i in range(groups):
        n -= sizes[i]
        lies_beyond = n >= 0
        group += lies_beyond
        place_in_group = either(lies_beyond, n, place_in_group)
    return group, place_in_group


@inlined
def toggle(state: Ints, at: int, member: int) -> None:
    """Add a member to the set at cell `at` if it is absent, and remove it if it is present."""
    state[at + (member >> 6)] ^= bit(member & 63)


@inlined
def holds(state: Ints, at: int, member: int) -> int:
    """Return 1 if the set at cell `at` has the member, and else 0."""
    return has(state[at + (member >> 6)], member & 63)
