"""What the translator supplies to the library. For each function here it has a method `primitive_<name>`."""

from typing import Any

from simulate.core.game import BODY

# The first cells of a script's position.
PLACE = BODY  # the number of the stop at which the script stands, from 1
VIEWER = PLACE + 1  # in a view, 1 + the seat whose view it is
TOLD = VIEWER + 1  # a hash of all that `table.show` has told
ACTING = TOLD + 1  # within `table.together`, 1 + the seat whose part it is, or GATHERING
RESULTS = ACTING + 1  # at the end, each seat's payoff, as the bits of a float
GATHERING = -1  # the seats are about to act together

TABLE: Any = object()  # the script's table


def length(items: Any) -> Any:
    """Python's `len`."""


def span(*bounds: Any) -> Any:
    """Python's `range`."""


def is_instance(value: Any, kinds: Any) -> Any:
    """Python's `isinstance`, except that tuples and lists may pass for each other."""


def is_constant(value: Any) -> Any:
    """Return whether a value is known before play."""


def rounded(number: Any, way: str) -> Any:
    """Return a whole number. `way` is trunc, floor, ceil or roundeven."""


def operation(name: str, *operands: Any) -> Any:
    """Return the result of one of the operations of `translator.llvm`, as a whole number."""


def head(value: Any) -> Any:
    """Return the 64 bits that stand for a number or a word."""


def as_float(bits: Any) -> Any:
    """Return the float that has these 64 bits."""


def as_list(items: Any) -> Any:
    """Return a list to read the items from, without copying one that is a list already."""


def as_tuple(items: Any, size: Any) -> Any:
    """Return the items as a tuple if `size` is known before play and small, and else as a new list."""


def flat_map(function: Any, items: Any) -> Any:
    """Go through what a generator function yields for each item. The items of a tuple may differ in kind."""


def field(record: Any, name: str, *value: Any) -> Any:
    """Return a field of an object, or set it if a value is given."""


def position(items: Any, item: Any) -> Any:
    """Return the first index of an item in a list, or -1."""


def append(items: Any, item: Any) -> Any:
    """Add an item to a list."""


def drop_last(items: Any) -> Any:
    """Shorten a list by one item, and clear its cells."""


def peek(address: Any, cell: Any) -> Any:
    """Return the cell that lies so many after an address."""


def poke(address: Any, cell: Any, value: Any) -> Any:
    """Set the cell that lies so many after an address."""


def scratch(cells: Any) -> Any:
    """Return the address of so many cells of scratch memory."""


def argument(number: int) -> Any:
    """Return an argument of the running function of machine code. Number 0 is the address of the position."""


def size(name: str) -> Any:
    """Return an entry of the table of sizes."""


def need(amount: Any, name: str) -> Any:
    """Stop with an error if an entry of the table of sizes is below an amount."""


def native(name: str, *arguments: Any) -> Any:
    """Call a function of the machine code. An error in it ends the caller too."""


def stop(turn: Any, options: Any, weighted: bool) -> Any:
    """Stop until a seat or CHANCE has picked an option, and return it. `weighted` options are pairs with a weight."""


def evaluation(lead: Any) -> Any:
    """Note the function that guesses at a seat's lead."""


def instances(kind: type) -> Any:
    """Go through all the objects of a class that a position holds."""


def address(value: Any) -> Any:
    """Return the address of an object."""
