"""Azul, for two, on the coloured wall.

Five factories get 4 of the 100 tiles. Take all of a colour from a factory (the rest go to the centre) or from the
centre (the first to do so takes the starting marker to the floor), into one pattern line or the floor. Full lines tile
the wall and score their runs. The floor costs 1, 1, 2, 2, 2, 3, 3, down to a score of 0. A full row of the wall ends
the game: rows earn 2, columns 7 and colours 10, and rows break a tie. Players may count the bag.
"""

from ratings.kit import Grid

CENTRE = FLOOR = 5  # the sixth source, and the sixth line
PENALTY = (0, 1, 2, 4, 6, 8, 11, 14)


class Player:
    def __init__(self):
        self.wall = Grid(5, 5, False)
        self.colours, self.counts = [0] * 5, [0] * 5  # of the pattern lines
        self.floor = self.score = 0

    def fits(self, colour, line):
        has_room = self.counts[line] == 0 or (self.counts[line] <= line and self.colours[line] == colour)
        return has_room and not self.wall[(line + colour) % 5, line]

    def tile_wall(self, lid):
        for line, colour in enumerate(self.colours):
            if self.counts[line] == line + 1:
                square = (line + colour) % 5, line
                across, down = (
                    1 + len(self.wall.run(square, (dx, dy), True)) + len(self.wall.run(square, (-dx, -dy), True))
                    for dx, dy in ((1, 0), (0, 1))
                )
                self.score += across + down if across > 1 and down > 1 else max(across, down)
                self.wall[square] = True
                lid.extend([colour] * line)
                self.counts[line] = self.colours[line] = 0
        self.score = max(0, self.score - PENALTY[min(self.floor, 7)])
        self.floor = 0

    def rows(self):
        return sum(all(self.wall[x, y] for x in range(5)) for y in range(5))

    def result(self):
        columns = sum(all(self.wall[x, y] for y in range(5)) for x in range(5))
        colours = sum(all(self.wall[(y + colour) % 5, y] for y in range(5)) for colour in range(5))
        return self.score + 2 * self.rows() + 7 * columns + 10 * colours, self.rows()


def play(table):
    table.setup(cap=600)
    bag, lid = table.pile(list(range(5)) * 20), table.pile(face_up=True)
    sources = [[0] * 5 for _ in range(6)]  # tiles by colour
    players = [Player(), Player()]
    starter = 0
    while not any(player.rows() for player in players):
        for tile in range(20):
            if not bag:
                lid.move_all(bag)
            sources[tile // 4][bag.draw()] += 1
        table.seat, marker_taken = starter, False
        while any(any(tiles) for tiles in sources):
            player = players[table.seat]
            source, colour, line = table.choose(
                (source, colour, line)
                for source in range(6)
                for colour in range(5)
                if sources[source][colour]
                for line in range(6)
                if line == FLOOR or player.fits(colour, line)
            )
            taken, sources[source][colour] = sources[source][colour], 0
            if source != CENTRE:
                for other in range(5):
                    sources[CENTRE][other] += sources[source][other]
                    sources[source][other] = 0
            elif not marker_taken:
                starter, marker_taken = table.seat, True
                player.floor += 1
            if line != FLOOR:
                placed = min(taken, line + 1 - player.counts[line])
                player.colours[line] = colour
                player.counts[line] += placed
                taken -= placed
            player.floor += taken
            lid.extend([colour] * taken)
            table.next_seat()
        for player in players:
            player.tile_wall(lid)
    return [player.result() for player in players]
