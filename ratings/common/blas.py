"""The threads of the linear algebra libraries."""

import functools
from contextlib import AbstractContextManager
from typing import cast

from threadpoolctl import ThreadpoolController


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Keeps linear algebra to the calling thread. Its own threads would only spin against ours."""
    return cast(AbstractContextManager[object], _libraries().limit(limits=1, user_api="blas"))
