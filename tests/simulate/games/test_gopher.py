"""Gopher."""

from tests.simulate.games.boards import after, walk_beside_twin


def test_the_opening_is_free_and_the_reply_must_touch_it():
    assert len(after("gopher").named()) == 91
    assert set(after("gopher", "a1").named()) == {"b1", "a2", "b2"}
    assert set(after("gopher", "f6").named()) == {"e5", "f5", "e6", "g6", "f7", "g7"}


def test_a_stone_may_not_touch_its_own_colour():
    assert set(after("gopher", "f6 g6").named()) == {"g5", "h6", "h7"}


def test_a_stone_may_not_touch_two_of_the_other_colour():
    position = after("gopher", "f6 g6 h7 h8 g8")
    assert "f7" not in position.named() and "f8" in position.named()


def twin():
    """In cube coordinates, where neighbours are at a distance of 1."""
    span = range(-5, 6)
    cells = {f"{'abcdefghijk'[x + 5]}{y + 6}": (x, y, x - y) for x in span for y in span if x - y in span}
    stones, seat, names = [[], []], 0, list(cells)

    def touching(cell, owner):
        return sum(max(abs(a - b) for a, b in zip(cell, stone, strict=True)) <= 1 for stone in stones[owner])

    while names:
        stones[seat].append(cells.pop((yield seat, names)))
        seat = 1 - seat
        names = [name for name, cell in cells.items() if touching(cell, seat) == 0 and touching(cell, 1 - seat) == 1]
    return seat


def test_agrees_with_plain_rules():
    assert walk_beside_twin("gopher", twin, 15) == {0, 1}
