"""The whole discount analysis of a model, beside ``sympy.solve`` on the equations of just one of its policies."""

import multiprocessing
from unittest import mock

import sympy

import exactdp
from exactdp.symbolic import sensitivity
from exactdp.symbolic.intervals import Splitter
from tests.benchmarks.shapes import controlled_queue, corridor, ring
from tests.benchmarks.timing import best_of, heading, on_fresh_model, ratio, row, seconds, timed
from tests.benchmarks.workloads import dense, garnet

TIME_OUT = 60
SIZES = (10, 20, 40)
POINT = sympy.Rational(1234, 5677)  # closed forms are compared here


def _analysed(mdp):
    """Every breakpoint, and every piece's closed forms, as SymPy objects."""
    result = sensitivity(mdp, "discount")
    return result, result.breakpoints, [dict(piece.values) for piece in result.pieces]


def _sympy(table, policy):
    """The seconds that ``sympy.solve`` takes, and its closed forms at ``POINT``."""
    sympy.solve([sympy.Symbol("x") - 1])  # its lazy imports are not part of the work
    discount, v = sympy.Symbol("discount"), sympy.symbols(f"v:{len(table)}")
    chosen = {s: table[s][a] for s, a in policy.items()}
    equations = [r + discount * sum(p * v[t] for t, p in to.items()) - v[s] for s, (r, to) in chosen.items()]
    took, solution = timed(lambda: sympy.solve(equations, v))
    return took, [solution[value].subs(discount, POINT) for value in v]


def _peer(table, policy):
    """The same in a process of its own, or None for both if it runs out of time."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(_sympy, (table, policy)).get(TIME_OUT)
        except multiprocessing.TimeoutError:
            return None, None


def _cost_of_the_proof(seed):
    heading("The kernel's check of whole pieces", "model", "finding the pieces", "with the check", "ratio")
    models = {f"garnet({size})": exactdp.MDP(*garnet(size, seed)) for size in SIZES}
    models |= {"garnet(20), 20 actions": exactdp.MDP(*garnet(20, seed, 20)), "dense(15)": exactdp.MDP(*dense(15, seed))}
    shapes = (controlled_queue, 30), (corridor, 40), (ring, 200)
    models |= {f"{shape.__name__}({size})": exactdp.MDP(shape(size)) for shape, size in shapes}
    for name, mdp in models.items():
        checked, _ = best_of(3, lambda mdp=mdp: lambda: sensitivity(mdp))
        with mock.patch.object(Splitter, "_checked", lambda _self, interval, _first: interval):
            unchecked, _ = best_of(3, lambda mdp=mdp: lambda: sensitivity(mdp))
        row(name, unchecked, checked, ratio(checked / unchecked))


def main(seed=0):
    heading("Sensitivity to the discount", "model", "pieces", "`sensitivity`", "`sympy.solve`, one policy", "speed-up")
    _analysed(exactdp.MDP(*garnet(5, seed)))  # nor are these
    for size in SIZES:
        table, discount = garnet(size, seed)
        # A repeat would hit SymPy's cache.
        ours, _, (result, _, pieces) = on_fresh_model(table, discount, _analysed, repeats=1, scaled=False)
        piece = result.piece_at(discount)
        theirs, their_values = _peer(table, dict(piece.policy))
        assert theirs is None or their_values == [form.subs(result.symbol, POINT) for form in piece.values.values()]
        over = "over " * (theirs is None)
        theirs = theirs or TIME_OUT
        row(f"garnet({size})", len(pieces), ours, over + seconds(theirs), over + ratio(theirs / ours))
    _cost_of_the_proof(seed)


if __name__ == "__main__":
    main()
