"""Squadro."""

import itertools

from simulate.games.squadro import PIECES
from tests.simulate.games.boards import after, value, walk_beside_twin


def pieces(*sides):
    return [sum(1 << 5 * progress + lane for lane, progress in enumerate(side) if progress < 12) for side in sides]


def move(first, second, lane):
    """The position after the first seat's move, given the progress of each piece."""
    position = after("squadro")
    position.state[PIECES:] = pieces(first, second)
    return position.play([str(lane)])


def test_a_leap_ends_the_move_and_sends_each_piece_to_the_start_of_its_leg():
    position = move([0, 0, 0, 0, 0], [0, 0, 1, 11, 0], 1)
    assert list(position.state[PIECES:]) == pieces([5, 0, 0, 0, 0], [0, 0, 0, 6, 0])
    position = move([0, 0, 0, 0, 0], [1, 0, 1, 0, 0], 1)
    assert list(position.state[PIECES:]) == pieces([2, 0, 0, 0, 0], [0, 0, 1, 0, 0])


def test_a_piece_stops_at_the_far_end():
    assert list(move([5, 0, 0, 0, 0], [0] * 5, 1).state[PIECES:]) == pieces([6, 0, 0, 0, 0], [0] * 5)


def test_the_fourth_piece_home_wins_without_an_exact_count():
    assert not move([12, 11, 12, 0, 0], [0] * 5, 2).over
    position = move([12, 11, 12, 12, 0], [0] * 5, 2)
    assert position.over and position.payoffs() == [1, 0]


def test_evaluation_values_sending_a_piece_back():
    assert value(move([0] * 5, [0, 11, 0, 0, 0], 1)) > value(move([0] * 5, [0, 11, 0, 0, 0], 5))


def twin():
    speeds = [dict(enumerate(side, 1)) for side in ([3, 1, 2, 1, 3], [1, 3, 2, 3, 1])]
    sides = [dict.fromkeys(range(1, 6), (0, 1)) for _ in range(2)]  # by lane: the position, and the direction
    for seat in itertools.cycle((0, 1)):
        own, other = sides[seat], sides[1 - seat]
        lane = int((yield seat, map(str, own)))
        at, way = own.pop(lane)
        for _ in range(speeds[seat][lane] if way == 1 else 4 - speeds[seat][lane]):
            at, leapt = at + way, False
            while at in other and other[at][0] == lane:
                other[at] = (0, 1) if other[at][1] == 1 else (6, -1)
                at, leapt = at + way, True
            if leapt or at in (0, 6):
                break
        if at:
            own[lane] = at, -1 if at == 6 else way
        if len(own) == 1:
            return 1 - seat


def test_agrees_with_plain_rules():
    assert walk_beside_twin("squadro", twin, 200) == {0, 1}
