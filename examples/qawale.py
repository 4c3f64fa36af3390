"""Qawale, on 4 x 4 with two neutral pebbles in each corner.

Put one of your 8 pebbles on any stack, lift it, and sow it from the bottom, a pebble a square, in orthogonal steps that
never go straight back. Four tops of a colour in a line after a turn win for that colour. When the pebbles run out, it
is a draw. Each sown pebble is a move of its own.

Assumed: if a turn leaves lines of both colours, the mover wins.
"""

from ratings.kit import Grid

NEUTRAL = 2  # other pebbles are their seat's number


def play(table):
    stacks, tops = Grid(4, 4), Grid(4, 4)
    for x, y in stacks:
        stacks[x, y] = [NEUTRAL, NEUTRAL] if x in (0, 3) and y in (0, 3) else []
    for _ in range(16):
        here = before = table.choose(square for square in stacks if stacks[square])
        hand = [*stacks[here], table.seat]
        stacks[here].clear()
        tops[here] = None
        while hand:
            before, here = here, table.choose(square for square in stacks.neighbours(here) if square != before)
            tops[here] = hand.pop(0)
            stacks[here].append(tops[here])
        for seat in (table.seat, 1 - table.seat):
            if tops.lines(4, seat):
                return table.winner(seat)
        table.next_seat()
    return table.winner(None)
