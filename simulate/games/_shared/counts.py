"""Heaps of cards or tokens of up to seven kinds, where items of one kind are alike.

A heap is a 64-bit word with one byte for the count of each kind:

    byte    7        6        5       ...    0
            hidden   kind 6   kind 5         kind 0

So heaps are added and subtracted as plain numbers, and one operation handles all kinds at once. A heap holds at most
127 items in all, which leaves the top bit of each byte free. Several functions set that bit before they subtract: it
then stays set in just those bytes where there was enough to subtract from.

In a seat's view, a heap that the seat cannot see keeps only its size, in byte 7.
"""

from collections.abc import Iterable, Sequence

from simulate.compiler.bits import count, lowest, mul
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.core.rng import below, draw

KINDS = 7
ONE_EACH = 0x01_0101_0101_0101  # the heap with one item of each kind

_BYTE = 0xFF
_TOP_BITS = 0x80 * ONE_EACH
_ALL_KINDS = _BYTE * ONE_EACH
_LAST_KIND_SHIFT = 8 * (KINDS - 1)
_HIDDEN_SHIFT = 8 * KINDS
_PACKED_BITS = 4 * KINDS


def heap(numbers: Iterable[int]) -> int:
    """Make the heap that has the given number of items of each kind, from kind 0 up."""
    return sum(number << (8 * kind) for kind, number in enumerate(numbers))


def spelled(items: int, letters: Sequence[str]) -> str:
    """Write a heap as text, with the letter of its kind for each item. The empty heap is a dash."""
    return "".join(letter * number_of(items, kind) for kind, letter in enumerate(letters)) or "-"


@inlined
def one(kind: int) -> int:
    """Return the heap that holds a single item of a kind."""
    return 1 << (8 * kind)


@inlined
def number_of(items: int, kind: int) -> int:
    """Return how many items of one kind a heap holds."""
    return (items >> (8 * kind)) & _BYTE


@inlined
def size(items: int) -> int:
    """Return how many items a heap holds in all."""
    running_totals = mul(items, ONE_EACH)  # each byte of the product is the sum of the bytes up to it
    return (running_totals >> _LAST_KIND_SHIFT) & _BYTE


@inlined
def covers(items: int, wanted: int) -> bool:
    """Tell whether the heap `items` has at least as many of every kind as the heap `wanted`."""
    enough = ((items | _TOP_BITS) - wanted) & _TOP_BITS
    return enough == _TOP_BITS


@inlined
def beyond(items: int, others: int) -> int:
    """Return the heap `items` less the heap `others`, kind by kind, where no count goes below 0."""
    differences = (items | _TOP_BITS) - others
    enough = differences & _TOP_BITS
    kept_bits = enough - (enough >> 7)  # the seven low bits of each byte that had enough
    return differences & kept_bits


@inlined
def kinds_in(items: int) -> int:
    """Return the heap that has one item of each kind that occurs in `items`."""
    at_least_one = (items | _TOP_BITS) - ONE_EACH
    return (at_least_one >> 7) & ONE_EACH


@inlined
def only_kinds(items: int, kinds: int) -> int:
    """Return those of `items` whose kind is in `kinds`, which is a heap with at most one item of each kind."""
    return items & (_BYTE * kinds)


@inlined
def next_part(part: int, whole: int) -> int:
    """Return the heap that follows `part` in a walk through all parts of the heap `whole`.

    The walk starts at the empty heap and ends at `whole`, which has no next. It counts as an odometer does: the first
    kind that is not yet complete gains one item, and the kinds before it go back to 0.
    """
    shift = lowest(part ^ whole) & 0b111_000  # where the byte of the first incomplete kind begins
    return ((part >> shift) + 1) << shift


@inlined
def packed(items: int) -> int:
    """Pack a heap with at most 15 of each kind into 28 bits, so that it fits in a move.

    Kinds 4 to 6 move into the upper halves of the bytes of kinds 0 to 2.
    """
    return (items | (items >> _PACKED_BITS)) & ((1 << _PACKED_BITS) - 1)


@inlined
def unpacked(move: int) -> int:
    """Return the heap that `packed` has put into the low 28 bits of a move."""
    first_kinds = move & 0x0F0F_0F0F
    last_kinds = move & 0x00F0_F0F0
    return first_kinds | (last_kinds << _PACKED_BITS)


@inlined
def list_kinds(items: int, moves: Ints) -> int:
    """Write the kinds that occur in a heap into `moves`, and return how many there are."""
    n = 0
    for kind in range(KINDS):
        if number_of(items, kind):
            moves[n] = kind
            n += 1
    return n


@inlined
def pick_kind(items: int, number: int) -> int:
    """Use a random number to pick one item of a heap, and return its kind."""
    running_totals = mul(items, ONE_EACH) & _ALL_KINDS
    index = below(number, running_totals >> _LAST_KIND_SHIFT)
    # The item's kind is the number of kinds whose running total is at most its index.
    kinds_passed = (((index * ONE_EACH) | _TOP_BITS) - running_totals) & _TOP_BITS
    return count(kinds_passed)


@inlined
def hide(state: Ints, cell: int, stock: int) -> None:
    """Hide the heap in `cell` from a view: its items join the unseen ones in the cell `stock`, and its size stays.

    A heap that is already hidden does not change.
    """
    items = state[cell] & _ALL_KINDS
    state[stock] += items
    state[cell] += (size(items) << _HIDDEN_SHIFT) - items


@kernel
def refill(state: Ints, cell: int, stock: int, barred: int, stream: Ints) -> None:
    """Fill the hidden heap in `cell` with random items from the cell `stock`.

    `barred` has all bits set in the bytes of the kinds that the heap cannot hold.
    """
    hidden_size = state[cell] >> _HIDDEN_SHIFT
    state[cell] = 0
    for _ in range(hidden_size):
        item = one(pick_kind(state[stock] & ~barred, draw(stream)))
        state[stock] -= item
        state[cell] += item
