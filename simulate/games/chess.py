"""Chess, as it is played online. White is the first seat, and mate wins.

These draw at once, with no claim: stalemate; the third occurrence of a position; fifty moves each without a capture or
a pawn move, unless the last one mates; and too little material, which is two kings with at most one knight, or with
only bishops on squares of one colour. So every match ends, and there is no cap.

Positions are read from FEN, and moves are named as in UCI: e2e4, e1g1, e7e8q.
"""

import numpy as np

from simulate.compiler.bits import bit, count, has, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import OVER, TURN, Game, award, prospects
from simulate.core.rng import below, number_at, scramble
from simulate.games import functions_in
from simulate.games._shared.chess_board import (
    BISHOP,
    BLACK,
    CHECKED,
    CLOCK,
    DARK,
    END_RANKS,
    FIFTY_MOVES,
    HISTORY,
    KEY,
    KIND_COUNT,
    KINDS,
    KING,
    KING_ATTACKS,
    KNIGHT,
    LEAD,
    NO_PROMOTION,
    PAWN,
    QUEEN,
    RANK_1,
    RANK_8,
    RIGHTS,
    ROOK,
    SIDES,
    WHITE,
    bishop_attacks,
    can_move,
    checking_pieces,
    decode_move,
    encode_move,
    forwards,
    is_safe,
    kind_at,
    king_square,
    occupancy,
    offer_en_passant,
    rook_attacks,
    targets,
    victim_square,
)
from simulate.games._shared.chess_notation import move_name, picture, read_fen
from simulate.games._shared.repetition import third_occurrence
from simulate.games._shared.sets import nth_of_groups

# `chess_board.py` explains the cells of a position, boards and the numbers of moves.
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
WIDTH = 256  # the most moves known in a position is 218
MOVE_BITS = 15  # while moves are being sorted, their priority stands above these bits
PROMOTIONS = 4  # to a knight, a bishop, a rook or a queen
ALL_SQUARES = -1
RANK_2 = RANK_1 << 8
RANK_7 = RANK_1 << 48

# The random number that stands for each seat's piece of each kind on each square, in the hash of a position.
ZOBRIST = np.array([number_at(0, index) for index in range(2 * KIND_COUNT * 64)], np.int64).reshape(2, KIND_COUNT, 64)

# `sample` keeps three lists in its scratch space: each piece's number of moves, and from these cells on:
ORIGINS = 64  # its square
TARGETS = 128  # the board of its targets

# The evaluation counts in hundredths of a pawn. Officers are the knights, bishops, rooks and queens.
VALUES = np.array([100, 300, 325, 500, 900, 0])  # by kind
OFFICERS = 3150  # what a side's officers are worth at the start
SHELTER = 12  # for each of up to three pawns in front of the king, while the enemy has all its officers
PRESSURE = 4  # for each attack on a square next to the enemy king
MOBILITY = 2  # for each square that an officer can go to
ADVANCE = np.array([0, 0, 3, 8, 16, 35, 70, 0])  # for a pawn, by its rank as its own side counts
DECISIVE = 400  # with this lead, a side drives the enemy king to the edge and follows with its own
CORNERING = 12  # for each step that the enemy king is then away from the centre
CLOSING = 6  # for each step by which the kings are then closer than opposite corners
CORNER_TO_CORNER = 14  # in steps along ranks and files
THREE_IN_FOUR = 300  # the lead that is taken to score 75%

_STEPS_FROM_MIDDLE = (3, 2, 1, 0, 0, 1, 2, 3)  # by rank or by file
OFF_CENTRE = np.add.outer(_STEPS_FROM_MIDDLE, _STEPS_FROM_MIDDLE).ravel()  # by square


def build() -> Game:
    return Game(
        start=parse(START),
        width=WIDTH,
        picture=picture,
        move_name=move_name,
        identity=CLOCK,
        **functions_in(globals()),
    )


def parse(text: str) -> Ints:
    state = read_fen(text)
    state[KEY] = scramble(0)  # any start will do but 0, which the history holds for the plies before this position
    _start_turn(state, int(state[TURN]))
    return state


def legal(state: Ints, moves: Ints) -> int:
    """List the legal moves. Captures and promotions come first, by the greatest gain and then the least piece."""
    seat = state[TURN]
    occupied = occupancy(state)
    risky = _risky_origins(state, seat, occupied)
    n = 0
    gainful = 0  # the number of captures and promotions
    for kind in range(KIND_COUNT):
        pieces = state[KINDS + kind] & state[SIDES + seat]
        while pieces:
            origin = lowest(pieces)
            pieces = without_lowest(pieces)
            squares = targets(state, seat, kind, origin)
            while squares:
                target = lowest(squares)
                squares = without_lowest(squares)
                victim = victim_square(state, origin, target)
                en_passant = victim != target
                if (has(risky, origin) or en_passant) and not is_safe(state, seat, origin, target):
                    continue
                gain = VALUES[kind_at(state, victim)] if has(occupied, victim) else 0
                promotes = kind == PAWN and has(END_RANKS, target) == 1
                promotion = KNIGHT if promotes else NO_PROMOTION
                last_promotion = QUEEN if promotes else NO_PROMOTION
                while promotion <= last_promotion:
                    moves[n] = encode_move(origin, target, promotion)
                    if gain or promotes:
                        priority = 8 * (gain + VALUES[promotion]) - kind  # the mover's kind only breaks ties
                        _bring_forward(moves, n, gainful, priority)
                        gainful += 1
                    n += 1
                    promotion += 1
    for i in range(gainful):
        moves[i] &= (1 << MOVE_BITS) - 1  # drop the priority
    return n


@inlined
def _risky_origins(state: Ints, seat: int, occupied: int) -> int:
    """Return the squares from which a move could leave the seat's king in check, captures en passant aside.

    Out of check, these are only the king's own square and the squares that it can see.
    """
    if state[CHECKED]:
        return ALL_SQUARES
    king = king_square(state, seat)
    return bit(king) | rook_attacks(king, occupied) | bishop_attacks(king, occupied)


@inlined
def _bring_forward(moves: Ints, last: int, sorted_count: int, priority: int) -> None:
    """Mark the move at index `last` with its priority, and insert it among the sorted moves at the front."""
    move = moves[last] | (priority << MOVE_BITS)
    place = sorted_count
    moves[last] = moves[place]
    while place > 0 and moves[place - 1] < move:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = move


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Number the moves of all pieces without regard to check, and draw among them until the move is safe."""
    seat = state[TURN]
    about_to_promote = state[KINDS + PAWN] & (RANK_7 if seat == WHITE else RANK_2)
    listed = total = 0
    for kind in range(KIND_COUNT):
        pieces = state[KINDS + kind] & state[SIDES + seat]
        while pieces:
            origin = lowest(pieces)
            pieces = without_lowest(pieces)
            squares = targets(state, seat, kind, origin)
            piece_moves = count(squares)
            if kind == PAWN and has(about_to_promote, origin):
                piece_moves *= PROMOTIONS
            moves[listed] = piece_moves
            moves[ORIGINS + listed] = origin
            moves[TARGETS + listed] = squares
            listed += 1
            total += piece_moves

    while True:
        chosen, index = nth_of_groups(moves, listed, below(number, total))
        origin = moves[ORIGINS + chosen]
        promotion = NO_PROMOTION
        if has(about_to_promote, origin):
            promotion = KNIGHT + index % PROMOTIONS
            index //= PROMOTIONS
        target = nth(moves[TARGETS + chosen], index)
        if is_safe(state, seat, origin, target):
            return encode_move(origin, target, promotion)
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target, promotion = decode_move(move)
    kind = kind_at(state, origin)
    victim = victim_square(state, origin, target)

    state[CLOCK] += 1
    if has(state[SIDES + 1 - seat], victim):
        _toggle(state, 1 - seat, kind_at(state, victim), victim)
        state[CLOCK] = 0
    _toggle(state, seat, kind, origin)
    _toggle(state, seat, kind if promotion == NO_PROMOTION else promotion, target)

    # The right to capture en passant lapses, and so does that of a rook that has moved or been taken.
    state[RIGHTS] &= END_RANKS & ~(bit(origin) | bit(target))
    crossed_square = (origin + target) // 2
    if kind == PAWN:
        state[CLOCK] = 0
        if abs(target - origin) == 16:  # two ranks
            offer_en_passant(state, 1 - seat, crossed_square)
    elif kind == KING:
        home_rank = RANK_1 if seat == WHITE else RANK_8
        state[RIGHTS] &= ~home_rank
        if abs(target - origin) == 2:  # castling
            rook_square = origin + 3 if target > origin else origin - 4
            _toggle(state, seat, ROOK, rook_square)
            _toggle(state, seat, ROOK, crossed_square)
    _start_turn(state, 1 - seat)


@inlined
def _toggle(state: Ints, seat: int, kind: int, square: int) -> None:
    """Put a piece on a square, or take it off if it is there."""
    state[SIDES + seat] ^= bit(square)
    state[KINDS + kind] ^= bit(square)
    state[KEY] ^= ZOBRIST[seat, kind, square]


@inlined
def _start_turn(state: Ints, seat: int) -> None:
    """Give the seat the move, or end the match if it is mate or a draw."""
    state[TURN] = seat
    state[CHECKED] = checking_pieces(state, seat)
    if not (_can_step_ahead(state, seat) or can_move(state, seat)):
        state[TURN] = OVER
        if state[CHECKED]:
            state[LEAD] = -1 if seat == WHITE else 1
    elif (
        state[CLOCK] >= FIFTY_MOVES
        or _too_little_material(state)
        or third_occurrence(state, HISTORY, state[CLOCK], state[KEY] ^ state[RIGHTS])
    ):
        state[TURN] = OVER


@inlined
def _can_step_ahead(state: Ints, seat: int) -> bool:
    """Tell whether a pawn, rook or queen can go one rank ahead at no risk to its king, as is usually so."""
    occupied = occupancy(state)
    pieces = state[SIDES + seat] & (state[KINDS + PAWN] | state[KINDS + ROOK] | state[KINDS + QUEEN])
    return (forwards(pieces & ~_risky_origins(state, seat, occupied), seat) & ~occupied) != 0


@inlined
def _too_little_material(state: Ints) -> bool:
    """Tell whether the kings have only one knight beside them, or only bishops on squares of one colour."""
    if state[KINDS + PAWN] | state[KINDS + ROOK] | state[KINDS + QUEEN]:
        return False
    knights = state[KINDS + KNIGHT]
    bishops = state[KINDS + BISHOP]
    if knights:
        return count(knights | bishops) == 1
    return (bishops & DARK) == 0 or (bishops & ~DARK) == 0


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Value material and king safety, with small terms for mobility, advanced pawns and cornering a beaten king."""
    lead = 0
    for side in range(2):
        strength = _strength(state, side)
        lead += strength if side == WHITE else -strength
    if abs(lead) >= DECISIVE:
        white_king = king_square(state, WHITE)
        black_king = king_square(state, BLACK)
        distance = abs(white_king // 8 - black_king // 8) + abs(white_king % 8 - black_king % 8)
        closing = CLOSING * (CORNER_TO_CORNER - distance)
        if lead > 0:
            lead += CORNERING * OFF_CENTRE[black_king] + closing
        else:
            lead -= CORNERING * OFF_CENTRE[white_king] + closing
    return prospects(lead / THREE_IN_FOUR, seat)


@kernel
def _strength(state: Ints, seat: int) -> int:
    """Add up what one side's officers, king's shelter and pawns are worth."""
    ours = state[SIDES + seat]
    around_enemy_king = KING_ATTACKS[king_square(state, 1 - seat)]
    total = 0
    enemy_officers = 0
    for kind in range(KNIGHT, QUEEN + 1):
        enemy_officers += VALUES[kind] * count(state[KINDS + kind] & ~ours)
        pieces = state[KINDS + kind] & ours
        while pieces:
            squares = targets(state, seat, kind, lowest(pieces))
            total += VALUES[kind] + MOBILITY * count(squares) + PRESSURE * count(squares & around_enemy_king)
            pieces = without_lowest(pieces)

    pawns = state[KINDS + PAWN] & ours
    in_front_of_king = forwards(KING_ATTACKS[king_square(state, seat)], seat)
    sheltering_pawns = min(count(pawns & in_front_of_king), 3)
    total += SHELTER * sheltering_pawns * min(enemy_officers, OFFICERS) // OFFICERS

    while pawns:
        rank = lowest(pawns) // 8
        own_rank = rank if seat == WHITE else 7 - rank
        total += VALUES[PAWN] + ADVANCE[own_rank]
        pawns = without_lowest(pawns)
    return total
