"""Perudo (Asmodee's rules), for two with five hidden dice each.

Ones (pacos) are wild. Open with any bid but pacos. Then raise the count or the face (not both), go to pacos with half
the count rounded up, leave them with double plus one, or doubt. Whoever was wrong loses a die and opens, and who has
none loses. The first fall to one die makes a palifico round: pacos may open and are not wild, and the face is fixed.

Assumed: palifico holds for two players, there is no calza, and no bid goes above all the dice.
"""

PACO = 1


def may_follow(old_count, old_face, count, face, palifico):
    if face == old_face:
        return count > old_count
    if palifico:
        return False
    if face == PACO:
        return 2 * count >= old_count
    if old_face == PACO:
        return count > 2 * old_count
    return count == old_count and face > old_face


def play(table):
    cups = table.hands()
    dice = [5, 5]
    palifico = False

    def all_bids():
        return [(count, face) for count in range(1, sum(dice) + 1) for face in range(1, 7)]

    while all(dice):
        for seat in table.seats:
            cups[seat].roll(dice[seat])
        bids = [table.choose(bid for bid in all_bids() if palifico or bid[1] != PACO)]  # all remember them
        while True:
            table.next_seat()
            count, face = bids[-1]
            bid = table.choose(["doubt"] + [bid for bid in all_bids() if may_follow(count, face, *bid, palifico)])
            if bid == "doubt":
                break
            bids.append(bid)

        for cup in cups:
            cup.reveal()
        found = sum(cup.count(face) + (0 if palifico or face == PACO else cup.count(PACO)) for cup in cups)
        if found < count:
            table.next_seat()
        dice[table.seat] -= 1
        palifico = dice[table.seat] == 1
    return dice
