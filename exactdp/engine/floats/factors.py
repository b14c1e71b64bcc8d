"""Solving one sparse system in floats, many times over. A system that floats can't solve gives NaN."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import bicgstab, splu

from exactdp.engine.floats.lapack import SINGULAR, Factors, lapack_factors, log2_product, thread_pools
from exactdp.engine.floats.sparse import Sparse
from exactdp.engine.graph.strong import component_numbers, ordered
from exactdp.engine.graph.transitions import Array

_ALWAYS_LU = 800  # up to this size, no graph fills in enough to matter
_OWN_FACTORS = 200  # a component of this size is worth an ordering of its own
_HUB = 500  # a state with more neighbours than this, and than ten times the average, is a hub
_WIDE = 150  # from this width on, the factors have dense parts that are worth handling in panels
_WIDEST_LU = 3000  # past this, LU is out of the question even where iteration stalls
_ITERATIONS = 3000
_NUDGE = 2.0**-50


def factor(a: Sparse, solves: float = 1, on_iteration: Callable[[Array], None] | None = None) -> Factors:
    """Factor the matrix of one component, or prepare to iterate, whichever is cheaper for this many solves.

    Where only iteration can solve it, each step calls ``on_iteration``, which may raise to end the work.
    """
    if dense_or_banded := lapack_factors(a, solves):
        return dense_or_banded
    n, matrix = a.height, a.csr
    # LU fills in a dense square about as wide as the graph. In a random graph, that is a fifth of the states.
    width = min(_width(matrix), _width(matrix.T.tocsr())) if n > _ALWAYS_LU else 0
    neighbours = np.bincount(matrix.indices, minlength=n) + np.diff(matrix.indptr)
    hubs = neighbours > max(_HUB, 10 * neighbours.mean())
    direct = partial(_direct, matrix, hubs, wide=width > _WIDE)
    if width**3 + solves * width**2 < solves * 200 * (matrix.nnz + 20_000):  # both roughly in nanoseconds
        return direct()
    if width > _WIDEST_LU:
        return _iterative(matrix, on_iteration)
    iterative, fallback = _iterative(matrix, None), cache(direct)

    def solve(b: Array) -> Array:
        stalled = fallback.cache_info().currsize or np.isnan(x := iterative.solve(b)).any()
        return fallback().solve(b) if stalled else x

    return iterative._replace(solve=solve)


def factor_chain(graph: Sparse, solves: float = 1) -> tuple[Callable[[Array], Array], bool]:
    """Prepare to solve x = b + graph·x so many times, and say whether that takes direct methods alone."""
    n = graph.height
    if n <= _ALWAYS_LU:
        return factor(_identity_minus(graph), solves).solve, True
    order, starts, ends = ordered(component_numbers(graph.csr))
    position = np.empty(n, np.int32)
    position[order] = np.arange(n)
    system = _identity_minus(graph[order].renumbered(position, n)).csr
    large = ends - starts >= _OWN_FACTORS
    parts = []
    for start, end in pairwise(sorted({0, n, *starts[large], *ends[large]})):
        band = system if end - start == n else system[start:end]
        square = band if end - start == n else band[:, start:end]
        # Small components in this order are already triangular, block by block.
        factors = factor(Sparse.of(square), solves) if start in starts[large] else _factors(_superlu(square, "NATURAL"))
        parts.append((slice(start, end), band, factors))

    def solve(b: Array) -> Array:
        b, x = b[order], np.zeros(n)
        for span, band, factors in parts:
            x[span] = factors.solve(b[span] - band @ x)
        return x[position]

    return solve, all(factors.direct for _, _, factors in parts)


def _identity_minus(graph: Sparse) -> Sparse:
    """Each row gets a 1 on the diagonal as its first entry."""
    n, count = graph.height, graph.height + len(graph.entries)
    starts, moved = graph.starts + np.arange(n + 1), np.arange(len(graph.entries)) + graph.rows + 1
    columns, entries = np.empty(count, int), np.ones(count)
    columns[starts[:-1]], columns[moved], entries[moved] = np.arange(n), graph.columns, -graph.entries
    return Sparse(starts, columns, entries, n)


def _width(graph: csr_array) -> int:
    """The largest layer of a breadth-first search."""
    order, parents = breadth_first_order(graph, 0)
    place = np.zeros(graph.shape[0], int)
    place[order] = np.arange(len(order))
    parent_places = place[parents[order[1:]]]  # they never fall, since a queue is served in order
    widest, end = 1, 1
    for _ in range(100):  # a graph that is deeper than this is not wide for its size
        end, start = int(np.searchsorted(parent_places, end)) + 1, end
        widest = max(widest, end - start)
    return widest


def _superlu(matrix: csr_array, ordering: str, *, wide: bool = False, threshold: float = 0.01) -> Any:
    """SuperLU's factors of the transpose, which seldom pivots, or None if it is singular."""
    options = {"Equil": False, "SymmetricMode": True}
    try:
        with thread_pools().limit(limits=1) if wide else nullcontext():
            return splu(matrix.T, ordering, threshold, relax=1, panel_size=10 if wide else 1, options=options)
    except RuntimeError:
        return None


def _factors(lu: Any) -> Factors:
    return Factors(lambda b: lu.solve(b, "T"), lambda: log2_product(lu.U.diagonal())) if lu else SINGULAR


def _direct(matrix: csr_array, hubs: Array, *, wide: bool) -> Factors:
    """Sparse LU, in an order of minimum degree."""
    if not hubs.any():
        return _factors(_superlu(matrix, "MMD_AT_PLUS_A", wide=wide))
    # Ordering takes quadratic time on a hub, and a pivot in its row fills in all the others. So hubs go last, and
    # nothing pivots. The rest may then be nearly singular. A nudge to the diagonal keeps its inverse finite, and one
    # step of refinement restores the accuracy (Govaerts and Pryce's block elimination).
    nudged, rest = matrix + _NUDGE * eye_array(len(hubs), format="csr"), np.flatnonzero(~hubs)
    if not (inner := _superlu(nudged[rest][:, rest], "MMD_AT_PLUS_A", wide=wide, threshold=0)):
        return SINGULAR
    order = np.append(rest[np.argsort(inner.perm_c)], np.flatnonzero(hubs))
    factors = _factors(_superlu(nudged[order][:, order], "NATURAL", wide=wide, threshold=0))
    position = np.argsort(order)

    def solve(b: Array) -> Array:
        x: Array = factors.solve(b[order])[position]
        x += factors.solve((b - matrix @ x)[order])[position]
        return x

    return factors._replace(solve=solve)


def _iterative(matrix: csr_array, on_iteration: Callable[[Array], None] | None) -> Factors:
    threads, tolerance = thread_pools(), 1e-15 * matrix.shape[0] ** 0.5

    def solve(b: Array) -> Array:
        size = np.abs(b).max()
        x = np.zeros(len(b))
        if size == 0:
            return x
        residual = b / size
        for _ in range(3):  # the method can break down, or drift from its true residual, so start it afresh
            with threads.limit(limits=1):
                x += bicgstab(
                    matrix, residual, rtol=0, atol=tolerance, maxiter=_ITERATIONS // 3, callback=on_iteration
                )[0]
            residual = b / size - matrix @ x
            if np.abs(residual).max() < 1e-13 * np.abs(x).max():
                return x * size  # type: ignore[no-any-return]
        return np.full(len(b), np.nan)

    return Factors(solve, lambda: 0, direct=False)
