"""Packing the lists and objects of one heap into the position, in the order in which they are found.

That order is the same for equal positions, and unused cells are 0. So equal positions have equal cells.
"""

from typing import Any

from simulate.scripts.library.primitives import operation, peek, poke, scratch

# The cells of a heap's entry in the table of sizes. LINKS, ROOTS and HOLDERS are addresses of lists, each of which
# begins with its length.
HOME = 0  # the cell of the position where its slots begin
SLOTS = 1
STRIDE = 2  # the cells of a slot
WIDTH = 3  # the cells of an item
TOO_LONG = 4  # what to return if a list does not fit its slot
TOO_MANY = 5  # and if the slots run out
LINKS = 6  # pairs: a cell of an item that holds a reference, and the entry of the heap that it refers to
ROOTS = 7  # the cells of the variables that refer to the heap
HOLDERS = 8  # pairs: the entry of another heap that refers to this one, and the cell of its items that does
ENTRY = 9


def _members(entry: int, name: int, size: int) -> Any:
    """Yield the address of each member of one of an entry's lists."""
    members = peek(entry, name)
    for index in range(peek(members, 0)):
        yield members + 8 * (1 + size * index)


def _slot(state: int, entry: int, number: int) -> Any:
    return state + 8 * (peek(entry, HOME) + number * peek(entry, STRIDE))


def _cells(source: int, entry: int, offset: int) -> Any:
    """Yield the address of one cell of each item of a list."""
    for index in range(peek(source, 0)):
        yield source + 8 * (1 + index * peek(entry, WIDTH) + offset)


def _references(state: int, entry: int, found: int) -> Any:
    """Yield the address of each cell that may refer to the heap. Those in the heap itself come as they are found."""
    for root in _members(entry, ROOTS, 1):
        yield state + 8 * peek(root, 0)
    for pair in _members(entry, HOLDERS, 2):
        holder = peek(pair, 0)
        for number in range(peek(holder, SLOTS)):
            yield from _cells(_slot(state, holder, number), holder, peek(pair, 1))
    number = 0
    while number < peek(found, 0):
        number += 1
        for link in _members(entry, LINKS, 2):
            if peek(link, 1) == entry:
                yield from _cells(peek(found, number), entry, peek(link, 0))


def _move(target: int, source: int, entry: int) -> None:
    """Copy a list. Its references count from their own cells, and so must be adjusted."""
    for cell in range(1 + peek(source, 0) * peek(entry, WIDTH)):
        poke(target, cell, peek(source, cell))
    for link in _members(entry, LINKS, 2):
        for cell in _cells(target, entry, peek(link, 0)):
            if peek(cell, 0):
                poke(cell, 0, peek(cell, 0) + source - target)


def pack(state: int, entry: int) -> Any:
    slots, width = peek(entry, SLOTS), peek(entry, WIDTH)
    found = scratch(1 + slots)  # how many, and then where each is now
    poke(found, 0, 0)
    for cell in _references(state, entry, found):
        if peek(cell, 0):
            source, number = cell + peek(cell, 0), 0
            while number < peek(found, 0) and peek(found, 1 + number) != source:
                number += 1
            if number == slots:
                return peek(entry, TOO_MANY)
            if number == peek(found, 0):
                poke(found, 0, 1 + number)
                poke(found, 1 + number, source)
            poke(cell, 0, _slot(state, entry, number) - cell)

    for number in range(peek(found, 0)):  # first save those that lie in another's slot
        source = peek(found, 1 + number)
        cells = 1 + peek(source, 0) * width
        if cells > peek(entry, STRIDE):
            return peek(entry, TOO_LONG)
        if source != _slot(state, entry, number) and _slot(state, entry, 0) <= source < _slot(state, entry, slots):
            poke(found, 1 + number, scratch(cells))
            _move(peek(found, 1 + number), source, entry)
    for number in range(slots):
        slot = _slot(state, entry, number)
        source = peek(found, 1 + number) if number < peek(found, 0) else 0
        if source != slot:
            if peek(slot, 0):
                operation("clear", slot, 1 + peek(slot, 0) * width)
            if source:
                _move(slot, source, entry)
    return 0
