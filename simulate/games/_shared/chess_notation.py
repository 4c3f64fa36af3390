"""Chess as text: FEN, UCI move names and a picture."""

import re

from simulate.compiler.bits import bit, count, has, lowest
from simulate.compiler.jit import Ints
from simulate.core.game import MOVES, TURN, new_state
from simulate.games._shared.chess_board import (
    BISHOP,
    BLACK,
    CLOCK,
    DARK,
    END_RANKS,
    FIRST_PLY,
    KIND_COUNT,
    KINDS,
    KING,
    KNIGHT,
    NO_PROMOTION,
    PAWN,
    QUEEN,
    RIGHTS,
    ROOK,
    SIDES,
    SIZE,
    WHITE,
    checking_pieces,
    decode_move,
    kind_at,
    occupancy,
    offer_en_passant,
)
from simulate.games._shared.text import FILES, grid, square_name

LETTERS = "PNBRQKpnbrqk"  # by kind, White's and then Black's
EMPTY = "."
COLOURS = ("White", "Black")
COLOUR_LETTERS = ("w", "b")
CASTLES = {"K": (4, 7), "Q": (4, 0), "k": (60, 63), "q": (60, 56)}  # the squares where the king and the rook must stand


def read_fen(text: str) -> Ints:
    """Read the pieces, rights and counters of a FEN, with or without its last two fields.

    Raises ValueError, with the reason, if the text is no FEN or the position is impossible.
    """
    fields = text.split()
    if len(fields) == 4:
        fields += ["0", "1"]
    if len(fields) != 6:
        raise ValueError(f"a FEN has 4 or 6 fields, not {len(fields)}")
    placement, colour, castling, en_passant, clock, move_number = fields
    if colour not in COLOUR_LETTERS:
        raise ValueError(f"the side to move must be w or b, not '{colour}'")
    if not all(re.fullmatch("[0-9]{1,9}", counter) for counter in (clock, move_number)):
        raise ValueError(f"the move counters must be whole numbers from 0 up, not '{clock}' and '{move_number}'")

    seat = COLOUR_LETTERS.index(colour)
    state = new_state(SIZE, seat)
    state[CLOCK] = int(clock)
    state[FIRST_PLY] = 2 * max(int(move_number) - 1, 0) + seat
    _read_placement(state, placement)

    for side in (WHITE, BLACK):
        _check_army(state, side)
    if checking_pieces(state, 1 - seat):
        raise ValueError(f"{COLOURS[1 - seat]} is in check, but it is {COLOURS[seat]}'s move")
    if count(checking_pieces(state, seat)) > 2:
        raise ValueError(f"{COLOURS[seat]} is in check from more than two pieces")

    if castling != "-":
        _read_castling(state, castling)
    if en_passant != "-":
        _read_en_passant(state, en_passant)
    return state


def _read_placement(state: Ints, placement: str) -> None:
    """Put the pieces of a FEN's first field on the board."""
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise ValueError(f"the board must have 8 ranks, not {len(ranks)}")
    for rank, text in enumerate(reversed(ranks)):
        stray = re.search(f"[^1-8{LETTERS}]", text)
        if stray:
            raise ValueError(f"'{stray[0]}' is neither a piece nor a number of empty squares")
        letters = re.sub("[1-8]", lambda gap: EMPTY * int(gap[0]), text)
        if len(letters) != 8:
            raise ValueError(f"rank {rank + 1} has {len(letters)} squares, not 8")
        for file, letter in enumerate(letters):
            if letter != EMPTY:
                seat, kind = divmod(LETTERS.index(letter), KIND_COUNT)
                state[SIDES + seat] |= bit(8 * rank + file)
                state[KINDS + kind] |= bit(8 * rank + file)


def _check_army(state: Ints, seat: int) -> None:
    """Raise ValueError if no match could have left the seat with these pieces."""
    army = state[KINDS : KINDS + KIND_COUNT] & state[SIDES + seat]
    if count(army[KING]) != 1:
        raise ValueError(f"{COLOURS[seat]} must have one king, not {count(army[KING])}")
    if army[PAWN] & END_RANKS:
        raise ValueError(f"{COLOURS[seat]} has a pawn on the first or last rank")
    pieces_and_starting_numbers = [
        (army[KNIGHT], 2),
        (army[BISHOP] & DARK, 1),
        (army[BISHOP] & ~DARK, 1),
        (army[ROOK], 2),
        (army[QUEEN], 1),
    ]
    promoted = sum(max(count(pieces) - at_start, 0) for pieces, at_start in pieces_and_starting_numbers)
    if count(army[PAWN]) + promoted > 8:
        raise ValueError(f"{COLOURS[seat]} has more than 8 pawns and promoted pieces")


def _read_castling(state: Ints, castling: str) -> None:
    """Grant the castling rights of a FEN's third field."""
    letters = set(castling)
    if not letters <= set(CASTLES) or len(letters) < len(castling):
        raise ValueError(f"the castling rights must be - or some of KQkq, not '{castling}'")
    for letter in castling:
        king, rook = CASTLES[letter]
        expected = "KR" if letter.isupper() else "kr"
        if _letter(state, king) + _letter(state, rook) != expected:
            raise ValueError(f"castling right {letter} needs its king on {_name(king)} and its rook on {_name(rook)}")
        state[RIGHTS] |= bit(rook)


def _read_en_passant(state: Ints, skipped: str) -> None:
    """Grant the capture en passant on the square that a FEN's fourth field names, if that capture is legal."""
    seat = int(state[TURN])
    if seat == WHITE:
        rank, enemy_step, enemy_pawn = 5, -8, "p"
    else:
        rank, enemy_step, enemy_pawn = 2, 8, "P"
    if not re.fullmatch(f"[a-h]{rank + 1}", skipped):
        raise ValueError(f"the en passant square must be - or on rank {rank + 1}, not '{skipped}'")
    square = 8 * rank + FILES.index(skipped[0])
    path_is_empty = _letter(state, square - enemy_step) == _letter(state, square) == EMPTY
    if not path_is_empty or _letter(state, square + enemy_step) != enemy_pawn:
        raise ValueError(f"no pawn can just have passed over {skipped}")
    offer_en_passant(state, seat, square)


def fen(state: Ints) -> str:
    """Write a position as FEN. It names an en passant square only where the capture is legal."""
    ranks = []
    for rank in reversed(range(8)):
        letters = "".join(_letter(state, 8 * rank + file) for file in range(8))
        ranks.append(re.sub(f"[{EMPTY}]+", lambda gap: str(len(gap[0])), letters))
    placement = "/".join(ranks)

    castling = "".join(letter for letter, (_, rook) in CASTLES.items() if has(state[RIGHTS], rook)) or "-"
    skipped = state[RIGHTS] & ~END_RANKS
    en_passant = _name(lowest(skipped)) if skipped else "-"
    full_moves, seat = divmod(int(state[FIRST_PLY] + state[MOVES]), 2)
    return f"{placement} {COLOUR_LETTERS[seat]} {castling} {en_passant} {state[CLOCK]} {full_moves + 1}"


def picture(state: Ints) -> str:
    """Draw the board, with the position's FEN below it."""
    board = grid(8, 8, lambda rank, file: _letter(state, 8 * rank + file))
    return f"{board}\n{fen(state)}"


def move_name(state: Ints, move: int) -> str:
    """Name a move as UCI does, such as `e2e4` or `e7e8q`."""
    origin, target, promotion = decode_move(move)
    name = _name(origin) + _name(target)
    if promotion != NO_PROMOTION:
        name += LETTERS[promotion].lower()
    return name


def _name(square: int) -> str:
    return square_name(*divmod(square, 8))


def _letter(state: Ints, square: int) -> str:
    """Return the FEN letter of the piece on a square, or EMPTY."""
    if not has(occupancy(state), square):
        return EMPTY
    letter = LETTERS[kind_at(state, square)]
    return letter.lower() if has(state[SIDES + BLACK], square) else letter
