"""Limiting the threads that the linear algebra (BLAS) libraries start."""

import functools
from contextlib import AbstractContextManager
from typing import cast

from threadpoolctl import ThreadpoolController


@functools.cache
def _libraries() -> ThreadpoolController:
    """Find the loaded libraries once, as the search is slow."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Keep linear algebra on the calling thread, since the libraries' own threads would only compete with ours.

    The limit applies from this call on. Used in a `with` statement, it is lifted at the end of the block.
    """
    return cast(AbstractContextManager[object], _libraries().limit(limits=1, user_api="blas"))
