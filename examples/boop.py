"""boop., on 6 x 6 with eight pieces each, at first kittens.

A placed piece pushes its eight neighbours one square away, if that is free, or off the bed and back to hand. Kittens
cannot push cats. Then three of the mover's cats in a line, or all eight on the bed, win. Else one line of three of the
mover's pieces returns to hand as cats; with no line and all eight on the bed, one piece does. Lines made for the rival
count after the rival's own turn. Endless play is drawn after 1,000 moves.
"""

from ratings.kit import AROUND, Grid

KITTEN, CAT = 0, 1
NOBODY = -1


def play(table):
    table.setup(cap=1000)
    owners, sizes = Grid(6, 6, NOBODY), Grid(6, 6, KITTEN)
    hands = [[8, 0], [8, 0]]  # by seat and size

    def lift(square):
        owners[square], sizes[square] = NOBODY, KITTEN

    def boop(x, y):
        for dx, dy in AROUND:
            near, far = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
            if owners.get(near, NOBODY) != NOBODY and sizes[near] <= sizes[x, y]:
                if far not in owners:
                    hands[owners[near]][sizes[near]] += 1
                    lift(near)
                elif owners[far] == NOBODY:
                    owners[far], sizes[far] = owners[near], sizes[near]
                    lift(near)

    def graduate(squares):
        for square in squares:
            lift(square)
            hands[table.seat][CAT] += 1

    while True:
        seat = table.seat
        size, square = table.choose(
            (size, square) for size in (KITTEN, CAT) if hands[seat][size] for square in owners.find(NOBODY)
        )
        hands[seat][size] -= 1
        owners[square], sizes[square] = seat, size
        boop(*square)

        lines = owners.lines(3, seat)
        all_out = not any(hands[seat])
        if any(all(sizes[square] == CAT for square in line) for line in lines):
            return table.winner(seat)
        if all_out and all(sizes[square] == CAT for square in owners.find(seat)):
            return table.winner(seat)
        if lines:
            graduate(table.choose(lines) if len(lines) > 1 else lines[0])
        elif all_out:
            graduate([table.choose(owners.find(seat))])
        table.next_seat()
