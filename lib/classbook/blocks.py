"""Cut work into blocks that fit the cache, and share them among threads."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from classbook.arrays import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

CACHE = 2**16  # Entries in a block: half a megabyte of float64.

serial_products = threading.Event()  # Set while numpy's own threads are switched off.
_worker = threading.local()


def thread_count() -> int:
    """One thread a core, unless the variables that limit numpy's own threads ask for fewer."""
    if sys.platform == "emscripten" or getattr(_worker, "busy", False):
        return 1
    cores = os.cpu_count()
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"
    limits = [os.environ.get(name, "") for name in names]
    return min([cores or 1, *(int(x) for x in limits if x.isdigit() and int(x) > 0)])


def blocks(n: int, width: int, budget: int = CACHE) -> list[slice]:
    """Cut n rows of `width` entries into even slices of about `budget` entries, or one row."""
    count = -(-n // max(1, budget // max(1, width)))
    return [slice(n * b // count, n * (b + 1) // count) for b in range(count)]


def shares(n: int, width: int, least: int, most: int) -> list[slice]:
    """`blocks` with a budget that gives each thread one, but is kept between these two."""
    return blocks(n, width, min(most, max(least, -(-n // thread_count()) * width)))


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], products: bool = False
) -> list[Result]:
    """[work(item) for item in items], on all cores: numpy releases Python's lock as it computes.

    A call from inside `work` starts no further threads. Pass products=True if the work is
    large matrix products: those bring threads of their own, unless `serial_products` is set.
    """
    alone = len(items) <= 1 or (products and not serial_products.is_set())
    threads = 1 if alone else min(thread_count(), len(items))
    if threads == 1:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    waiting = enumerate(items)
    stop = threading.Event()
    settings = np.geterr()

    def drain() -> None:
        _worker.busy = True
        try:
            with np.errstate(**settings):
                for position, item in waiting:
                    results[position] = work(item)
                    if stop.is_set():
                        break
        finally:
            _worker.busy = False
            stop.set()  # After an error or Ctrl-C, the others finish only the item in hand.

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(drain) for _ in range(threads - 1)]
        drain()
        for helper in helpers:
            helper.result()
    return [results[position] for position in range(len(items))]


def sweep(work: Callable[[slice], Result], A: Array) -> list[Result]:
    """work(rows) for each block of A's rows. The work is light, so few blocks get no threads."""
    parts = blocks(len(A), A[0].size)
    return in_threads(work, parts) if len(parts) >= 64 else list(map(work, parts))


def by_rows(
    work: Callable[..., Array], *arrays: Array, width: int, budget: int = CACHE
) -> Array:
    """work(*arrays), a block of rows at a time. Each row needs `width` entries of working space."""
    parts = blocks(len(arrays[0]), width, budget)
    if len(parts) <= 1:
        return work(*arrays)
    sample = work(*(a[:1] for a in arrays))
    result = np.empty((len(arrays[0]), *sample.shape[1:]), sample.dtype)

    def fill(rows: slice) -> None:
        result[rows] = work(*(a[rows] for a in arrays))

    in_threads(fill, parts)
    return result


def by_tiles(work: Callable[[Array, Array], Array], Q: Array, X: Array) -> Array:
    """The (len(Q), len(X)) table work(Q, X), from tiles whose differences fit the cache."""
    result = np.empty((len(Q), len(X)))

    def fill(columns: slice) -> None:
        samples = X[columns].astype(float, copy=False)
        for rows in blocks(len(Q), samples.size):
            result[rows, columns] = work(Q[rows].astype(float), samples)

    in_threads(fill, blocks(len(X), X.shape[1], CACHE))
    return result
