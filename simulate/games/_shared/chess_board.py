"""How a chess position is stored, and where its pieces may go.

A *board* is a set of squares, held as a word with one bit for each square (a bitboard):

    8 | 56 57 58 59 60 61 62 63
    . | ...
    2 |  8  9 10 11 12 13 14 15
    1 |  0  1  2  3  4  5  6  7
         a  b  c  d  e  f  g  h

So shifting a board left by 8 moves it one rank up. A move is origin + 64 * target + 4096 * promotion, where the
promotion is the kind that a pawn becomes, or 0. Castling is the king's move of two squares.
"""

import itertools
from collections.abc import Iterable

import numpy as np

from simulate.compiler.bits import bit, has, highest, lowest, shl, shr, sub, without_lowest, word
from simulate.compiler.jit import Ints, inlined
from simulate.core.game import BODY

WHITE, BLACK = 0, 1  # the seats
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
KIND_COUNT = 6
NO_PROMOTION = 0
FIFTY_MOVES = 100  # in plies

# The cells of a position.
SIDES = BODY  # two boards: White's pieces and Black's
KINDS = SIDES + 2  # six boards: the pieces of each kind, of both colours
RIGHTS = KINDS + KIND_COUNT  # a board: the rooks that may still castle, and the square for a capture en passant
CLOCK = RIGHTS + 1  # the plies since the last capture or pawn move
CHECKED = CLOCK + 1  # a board: the pieces that give check to the side to move
LEAD = CHECKED + 1  # the result: 1 if White has won, -1 if Black has, and else 0
FIRST_PLY = LEAD + 1  # the plies that came before a position given as FEN
KEY = FIRST_PLY + 1  # a Zobrist hash of how the pieces differ from the first position
HISTORY = KEY + 1  # for each value of the clock, that hash combined with the rights
SIZE = HISTORY + FIFTY_MOVES

RANK_1 = 0xFF
RANK_8 = word(0xFF << 56)
END_RANKS = RANK_1 | RANK_8
DARK = word(0xAA55AA55AA55AA55)


def _board(square: int, steps: Iterable[tuple[int, int]]) -> int:
    """Return the board of the squares that the steps lead to from `square`. A step is (ranks up, files right)."""
    board = 0
    for up, right in steps:
        rank = square // 8 + up
        file = square % 8 + right
        if 0 <= rank < 8 and 0 <= file < 8:
            board |= 1 << (8 * rank + file)
    return word(board)


def _table(steps: list[tuple[int, int]]) -> Ints:
    """Tabulate, for each square, the board that the steps lead to."""
    return np.array([_board(square, steps) for square in range(64)], np.int64)


def _rays() -> Ints:
    """Tabulate, for each square, the boards of the eight rays that leave it."""
    tables = []
    for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        tables.append(_table([(-distance * up, -distance * right) for distance in range(1, 8)]))
        tables.append(_table([(distance * up, distance * right) for distance in range(1, 8)]))
    return np.column_stack(tables)


_NEARBY = list(itertools.product(range(-2, 3), repeat=2))
KNIGHT_ATTACKS = _table([(up, right) for up, right in _NEARBY if abs(up * right) == 2])
KING_ATTACKS = _table([(up, right) for up, right in _NEARBY if max(abs(up), abs(right)) == 1])
PAWN_ATTACKS = np.stack([_table([(1, -1), (1, 1)]), _table([(-1, -1), (-1, 1)])])  # by seat and square

# Four lines run through a square. RAYS[square, line] is the part of a line on lower-numbered squares, and
# RAYS[square, line + 1] is the part on higher-numbered ones.
RANK, FILE, RISING, FALLING = 0, 2, 4, 6
RAYS = _rays()


@inlined
def encode_move(origin: int, target: int, promotion: int) -> int:
    """Return the number that stands for a move."""
    return origin | (target << 6) | (promotion << 12)


@inlined
def decode_move(move: int) -> tuple[int, int, int]:
    """Return the origin, the target and the promotion of a move."""
    return move & 63, (move >> 6) & 63, move >> 12


@inlined
def forwards(board: int, seat: int) -> int:
    """Return a board moved by one rank, in the direction in which the seat's pawns go."""
    return shl(board, 8) if seat == WHITE else shr(board, 8)


@inlined
def _slide(square: int, line: int, occupied: int) -> int:
    """Return the squares along a line, up to and including the nearest piece each way (obstruction difference)."""
    lower_ray = RAYS[square, line]
    upper_ray = RAYS[square, line + 1]
    nearest_below = bit(highest((lower_ray & occupied) | 1))  # a1 stands in where that ray is empty
    pieces_above = upper_ray & occupied
    # The subtraction borrows from the nearest piece above, so it flips just the bits from the one piece to the other.
    between = pieces_above ^ sub(pieces_above, nearest_below)
    return (lower_ray | upper_ray) & between


@inlined
def rook_attacks(square: int, occupied: int) -> int:
    """Return the squares that a rook attacks, when pieces stand on the board `occupied`."""
    return _slide(square, RANK, occupied) | _slide(square, FILE, occupied)


@inlined
def bishop_attacks(square: int, occupied: int) -> int:
    """Return the squares that a bishop attacks, when pieces stand on the board `occupied`."""
    return _slide(square, RISING, occupied) | _slide(square, FALLING, occupied)


@inlined
def occupancy(state: Ints) -> int:
    """Return the board of all pieces."""
    return state[SIDES + WHITE] | state[SIDES + BLACK]


@inlined
def king_square(state: Ints, seat: int) -> int:
    """Return the square of a seat's king."""
    return lowest(state[KINDS + KING] & state[SIDES + seat])


@inlined
def kind_at(state: Ints, square: int) -> int:
    """Return the kind of the piece on a square, or PAWN if the square is empty."""
    kind = PAWN
    for candidate in range(KNIGHT, KING + 1):
        if has(state[KINDS + candidate], square):
            kind = candidate
    return kind


@inlined
def attackers(state: Ints, seat: int, square: int, occupied: int, enemies: int) -> int:
    """Return the pieces among `enemies` that would attack a piece of the seat on `square`.

    The caller gives the boards `occupied` and `enemies`, so that it can ask about a move without making it.
    """
    queens = state[KINDS + QUEEN]
    return enemies & (
        (PAWN_ATTACKS[seat, square] & state[KINDS + PAWN])
        | (KNIGHT_ATTACKS[square] & state[KINDS + KNIGHT])
        | (KING_ATTACKS[square] & state[KINDS + KING])
        | (bishop_attacks(square, occupied) & (state[KINDS + BISHOP] | queens))
        | (rook_attacks(square, occupied) & (state[KINDS + ROOK] | queens))
    )


@inlined
def checking_pieces(state: Ints, seat: int) -> int:
    """Return the pieces that give check to the seat's king."""
    return attackers(state, seat, king_square(state, seat), occupancy(state), state[SIDES + 1 - seat])


@inlined
def targets(state: Ints, seat: int, kind: int, origin: int) -> int:
    """Return the squares that a piece can go to, if the safety of its king is ignored."""
    occupied = occupancy(state)
    if kind == PAWN:
        return _pawn_targets(state, seat, origin, occupied)
    if kind == KNIGHT:
        squares = KNIGHT_ATTACKS[origin]
    elif kind == KING:
        squares = KING_ATTACKS[origin] | _castling_targets(state, seat, origin, occupied)
    else:
        squares = 0
        if kind != ROOK:
            squares |= bishop_attacks(origin, occupied)
        if kind != BISHOP:
            squares |= rook_attacks(origin, occupied)
    return squares & ~state[SIDES + seat]


@inlined
def _pawn_targets(state: Ints, seat: int, origin: int, occupied: int) -> int:
    pushes = forwards(bit(origin), seat) & ~occupied
    starting_rank = 1 if seat == WHITE else 6
    if origin // 8 == starting_rank:
        pushes |= forwards(pushes, seat) & ~occupied
    en_passant = state[RIGHTS] & ~END_RANKS
    captures = PAWN_ATTACKS[seat, origin] & (state[SIDES + 1 - seat] | en_passant)
    return pushes | captures


@inlined
def _castling_targets(state: Ints, seat: int, king: int, occupied: int) -> int:
    """Return where the king lands by castling, with each rook that has the right and no piece in between."""
    rooks = state[RIGHTS] & state[SIDES + seat]
    if not rooks:
        return 0
    rooks &= rook_attacks(king, occupied)
    queenside = shl(rooks & RAYS[king, RANK], 2)  # from the rook's a-file to the c-file
    kingside = shr(rooks & RAYS[king, RANK + 1], 1)  # from the rook's h-file to the g-file
    return queenside | kingside


@inlined
def victim_square(state: Ints, origin: int, target: int) -> int:
    """Return the square on which a move captures, if it does: its target, or en passant the square behind that."""
    en_passant = has(state[RIGHTS] & ~END_RANKS, target) & has(state[KINDS + PAWN], origin)
    if en_passant:
        return target ^ 8  # from rank 3 to rank 4, or from rank 6 to rank 5
    return target


@inlined
def is_safe(state: Ints, seat: int, origin: int, target: int) -> bool:
    """Tell whether a move to one of a piece's `targets` keeps the king out of check, all the way if it castles."""
    king = king_square(state, seat)
    captured = bit(victim_square(state, origin, target))
    occupied = (occupancy(state) & ~(bit(origin) | captured)) | bit(target)
    enemies = state[SIDES + 1 - seat] & ~captured
    if origin == king:
        king = target
        castles = abs(target - origin) == 2
        crossed_square = (origin + target) // 2
        if castles and (state[CHECKED] or attackers(state, seat, crossed_square, occupied, enemies)):
            return False
    return not attackers(state, seat, king, occupied, enemies)


@inlined
def can_move(state: Ints, seat: int) -> bool:
    """Tell whether the seat has a legal move. For speed, the king is tried first in check, and otherwise last."""
    for attempt in range(KIND_COUNT):
        kind = KING - attempt if state[CHECKED] else attempt
        pieces = state[KINDS + kind] & state[SIDES + seat]
        while pieces:
            origin = lowest(pieces)
            squares = targets(state, seat, kind, origin)
            while squares:
                if is_safe(state, seat, origin, lowest(squares)):
                    return True
                squares = without_lowest(squares)
            pieces = without_lowest(pieces)
    return False


@inlined
def offer_en_passant(state: Ints, seat: int, square: int) -> None:
    """Give the seat the right to capture on the square that a pawn has skipped, provided that it legally can.

    A capture that cannot be made is no right, so it does not make a repeated position differ.
    """
    rights_before = state[RIGHTS]
    state[RIGHTS] |= bit(square)
    capturers = PAWN_ATTACKS[1 - seat, square] & state[KINDS + PAWN] & state[SIDES + seat]
    while capturers:
        if is_safe(state, seat, lowest(capturers), square):
            return
        capturers = without_lowest(capturers)
    state[RIGHTS] = rights_before
