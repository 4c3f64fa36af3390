"""Python's built-in functions, and some of `math` and `itertools`, for values that are known only in play."""

import copy
import enum
import itertools
import math
from typing import Any

from simulate.scripts.library import primitives
from simulate.scripts.library.primitives import as_float, as_list, as_tuple, head, operation, rounded
from simulate.scripts.plain.grid import SquareGrid

_NOT_GIVEN = "no default"
OPEN, CLOSE = -(2**41), -(2**41) + 1  # the tokens round the items of a sequence


def list_(items: Any = ()) -> Any:
    return [item for item in items]  # noqa: C416


def tuple_(items: Any = ()) -> Any:
    return as_tuple(items, None)


def search(items: Any, wanted: Any) -> int:
    for index, item in enumerate(items):
        if item == wanted:
            return index
    return -1


def same_items(first: Any, second: Any) -> bool:
    left, right = as_list(first), as_list(second)
    return len(left) == len(right) and all(left[index] == right[index] for index in range(len(left)))


def items_before(first: Any, second: Any, or_equal: bool) -> Any:
    left, right = as_list(first), as_list(second)
    for index in range(min(len(left), len(right))):
        if left[index] != right[index]:
            return left[index] < right[index]
    return len(left) < len(right) + or_equal


def joined(first: Any, second: Any) -> Any:
    return [*first, *second]


def repeated(items: Any, times: int) -> Any:
    for _ in range(times):
        yield from items


def slice_bound(bound: Any, length: int, default: int, backwards: bool) -> Any:
    """Return a bound of a slice as an index. Going backwards, -1 stands for the place before the first item."""
    if bound is None:
        return default
    return max(bound + length, -backwards) if bound < 0 else min(bound, length - backwards)


def sliced(items: Any, start: Any, stop: Any, step: Any) -> Any:
    stride = 1 if step is None else step
    backwards = stride < 0
    first = slice_bound(start, len(items), len(items) - 1 if backwards else 0, backwards)
    end = slice_bound(stop, len(items), -1 if backwards else len(items), backwards)
    return [items[index] for index in range(first, end, stride)]


def tokens(value: Any) -> Any:
    """Yield numbers that spell out any value."""
    if isinstance(value, (list, tuple, set)):
        yield OPEN
        yield from primitives.flat_map(tokens, value)
        yield CLOSE
    else:
        yield head(value)


def hashed(value: Any, salt: int) -> Any:
    """Return a hash of any value, of 63 bits."""
    for token in tokens(value):
        salt = operation("scramble", salt ^ token)
    return salt


def sum_(items: Any, start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


def prod(items: Any) -> Any:
    total = 1
    for item in items:
        total *= item
    return total


def _extreme(values: Any, key: Any, default: Any, highest: bool) -> Any:
    if len(values) == 2 and key is None:
        first, second = values
        return second if (second > first if highest else second < first) else first
    found = False
    for item in values[0] if len(values) == 1 else values:
        rank = item if key is None else key(item)
        if not found or (rank > best[1] if highest else rank < best[1]):  # type: ignore[has-type]  # noqa: F821
            found, best = True, (item, rank)
    if found:
        return best[0]
    if default is _NOT_GIVEN:
        raise ValueError("min or max was given nothing. Give it a default.")
    return default


def min_(*values: Any, key: Any = None, default: Any = _NOT_GIVEN) -> Any:
    return _extreme(values, key, default, False)


def max_(*values: Any, key: Any = None, default: Any = _NOT_GIVEN) -> Any:
    return _extreme(values, key, default, True)


def any_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def next_(items: Any, default: Any = _NOT_GIVEN) -> Any:
    for item in items:
        return item
    if default is _NOT_GIVEN:
        raise ValueError("next found nothing. Give it a default.")
    return default


def sort(items: Any, key: Any = None, reverse: bool = False) -> None:
    """Sort a list by insertion, which is stable, and the quickest way for short ones."""
    ranks = items if key is None else [key(item) for item in items]
    for index in range(1, len(items)):
        item, rank, place = items[index], ranks[index], index
        while place > 0 and (ranks[place - 1] < rank if reverse else rank < ranks[place - 1]):
            items[place] = items[place - 1]
            if key is not None:
                ranks[place] = ranks[place - 1]
            place -= 1
        items[place] = item
        if key is not None:
            ranks[place] = rank


def sorted_(items: Any, key: Any = None, reverse: bool = False) -> Any:
    result = list_(items)
    sort(result, key, reverse)
    return result


def enumerate_(items: Any, start: int = 0) -> Any:
    index = start
    for item in items:
        yield index, item
        index += 1


def _lists(sources: Any) -> Any:
    return (as_list(sources[0]), *_lists(sources[1:])) if len(sources) else ()


def _items_at(lists: Any, index: int) -> Any:
    return (lists[0][index], *_items_at(lists[1:], index)) if len(lists) else ()


def _shortest(lists: Any) -> Any:
    return min(len(lists[0]), _shortest(lists[1:])) if len(lists) > 1 else len(lists[0])


def zip_(*sources: Any, strict: bool = False) -> Any:
    lists = _lists(sources)
    for index in range(_shortest(lists)):
        yield _items_at(lists, index)


def columns(rows: Any) -> Any:
    """Yield the items of `zip(*rows)`."""
    lists = as_list(rows)
    for index in range(min((len(row) for row in lists), default=0)):
        yield [row[index] for row in lists]


def reversed_(source: Any) -> Any:
    items = as_list(source)
    for index in range(len(items) - 1, -1, -1):
        yield items[index]


def map_(function: Any, *sources: Any) -> Any:
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip_(*sources))


def filter_(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


def abs_(number: Any) -> Any:
    return -number if number < 0 else number


def divmod_(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


def pow_(base: Any, exponent: Any) -> Any:
    return base**exponent


def bool_(value: Any = False) -> bool:
    return True if value else False  # noqa: SIM210


def int_(value: Any = 0) -> Any:
    return rounded(value, "trunc")


def float_(number: Any) -> Any:
    return number * 1.0


def round_(number: Any, digits: Any = None) -> Any:
    if digits is None:
        return rounded(number, "roundeven")
    return rounded(number * 10.0**digits, "roundeven") / 10.0**digits


def floor(number: Any) -> Any:
    return rounded(number, "floor")


def ceil(number: Any) -> Any:
    return rounded(number, "ceil")


def sqrt(number: Any) -> Any:
    return number**0.5


def exp(number: Any) -> Any:
    return math.e**number


def tanh(number: Any) -> Any:
    return 1 - 2 / (exp(2 * number) + 1)


def log(number: Any) -> Any:
    return as_float(operation("log", head(number * 1.0)))


def comb(count: int, chosen: int) -> int:
    ways = 1
    for taken in range(chosen):
        ways = ways * (count - taken) // (taken + 1)
    return ways


def bit_count(number: int) -> Any:
    return operation("ctpop", abs(number))


def bit_length(number: int) -> int:
    bits = 0
    while abs(number) >> bits:
        bits += 1
    return bits


def count(start: int = 0, step: int = 1) -> Any:
    number = start
    while True:
        yield number
        number += step


def cycle(source: Any) -> Any:
    items = as_list(source)
    while items:
        yield from items


def chain(*sources: Any) -> Any:
    if len(sources):
        yield from sources[0]
        yield from chain(*sources[1:])


def pairwise(source: Any) -> Any:
    items = as_list(source)
    for index in range(1, len(items)):
        yield items[index - 1], items[index]


def _product(lists: Any) -> Any:
    if len(lists):
        for item in lists[0]:
            for rest in _product(lists[1:]):
                yield (item, *rest)
    else:
        yield ()


def product(*sources: Any, repeat: Any = None) -> Any:
    if repeat is None:
        return _product(_lists(sources))
    if len(sources) > 1:
        raise ValueError("product with repeat takes one sequence in a script.")
    return _selections(as_list(sources[0]), repeat, None)


def _selections(items: Any, size: int, gap: Any) -> Any:
    """Yield tuples of items, ordered by their indices. With a `gap`, each index exceeds the last by so much or more."""
    indices = [place * (gap or 0) for place in range(size)]
    place = 0 if size == 0 or indices[-1] < len(items) else -1
    while place >= 0:
        yield as_tuple((items[index] for index in indices), size)
        place = size - 1
        while place >= 0 and indices[place] == len(items) - 1 - (size - 1 - place) * (gap or 0):
            place -= 1
        if place >= 0:
            indices[place] += 1
            for later in range(place + 1, size):
                indices[later] = 0 if gap is None else indices[later - 1] + gap


def combinations(items: Any, r: int) -> Any:
    return _selections(as_list(items), r, 1)


def combinations_with_replacement(items: Any, r: int) -> Any:
    return _selections(as_list(items), r, 0)


def permutations(source: Any, r: Any = None) -> Any:
    items = as_list(source)
    size = len(items) if r is None else r
    for indices in _selections(list_(range(len(items))), size, None):
        if all(indices.count(index) == 1 for index in indices):
            yield as_tuple((items[index] for index in indices), size)


def shallow_copy(value: Any) -> Any:
    if isinstance(value, list):
        return list(value)
    return value if value is None or isinstance(value, (int, float, str, tuple, enum.Enum)) else value.copy()


def deepcopy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: deepcopy(item) for key, item in value.items()}
    if isinstance(value, SquareGrid):
        grid = value.copy()
        grid.cells = deepcopy(value.cells)
        return grid
    return [deepcopy(item) for item in value] if isinstance(value, list) else shallow_copy(value)


REPLACED: dict[Any, Any] = {
    abs: abs_,
    all: all_,
    any: any_,
    bool: bool_,
    divmod: divmod_,
    enumerate: enumerate_,
    filter: filter_,
    float: float_,
    int: int_,
    isinstance: primitives.is_instance,
    len: primitives.length,
    list: list_,
    map: map_,
    max: max_,
    min: min_,
    next: next_,
    pow: pow_,
    range: primitives.span,
    reversed: reversed_,
    round: round_,
    sorted: sorted_,
    sum: sum_,
    tuple: tuple_,
    zip: zip_,
    copy.copy: shallow_copy,
    copy.deepcopy: deepcopy,
    itertools.chain: chain,
    itertools.combinations: combinations,
    itertools.combinations_with_replacement: combinations_with_replacement,
    itertools.count: count,
    itertools.cycle: cycle,
    itertools.pairwise: pairwise,
    itertools.permutations: permutations,
    itertools.product: product,
    math.ceil: ceil,
    math.comb: comb,
    math.exp: exp,
    math.floor: floor,
    math.log: log,
    math.prod: prod,
    math.sqrt: sqrt,
    math.tanh: tanh,
}
