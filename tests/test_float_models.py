"""A model that keeps its floats is the same as one that reads them at once, and lies within its stated distance."""

import pickle
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from exactdp import MDP, ExactDPError, from_arrays
from exactdp.model import mending
from exactdp.numbers.reading import reading_error
from exactdp.trusted import floats
from exactdp.trusted.rounding import held_rows

STATES, ACTIONS = 12, 3


def normalized(weights):
    return weights / weights.sum()


def nudged(rng, row):
    """A few units in the last place away, so that reading or mending has to move it back."""
    return row * (1 + rng.integers(-6, 7, len(row)) * 2.0**-53)


def with_remainder(rng, n):
    """Tenths, and then 1 less all of them, which is noise of either sign."""
    row = rng.multinomial(10, np.ones(n - 1) / (n - 1)) / 10
    return np.append(row, np.subtract.reduce([1, *row]))


def ratios(rng, n):
    return normalized(rng.integers(1, rng.choice([4, 100, 10_000]), n).astype(float))


ROWS = {
    "doubles": lambda rng, n: rng.dirichlet(np.ones(n)),
    "tiny": lambda rng, n: normalized(10.0 ** rng.uniform(-320, 0, n) + np.eye(n)[0]),
    "ratios": ratios,
    "nudged ratios": lambda rng, n: nudged(rng, ratios(rng, n)),
    "remainders": with_remainder,
    "ten digits": lambda rng, n: np.array([float(f"{p:.10g}") for p in rng.dirichlet(np.ones(n))]),
    "ten-digit ratios": lambda rng, n: ratios(rng, n).round(10),
    "widened": lambda rng, n: ratios(rng, n).astype(np.float32).astype(float),
    "dyadic": lambda rng, n: rng.multinomial(k := 2 ** rng.integers(1, 30), np.ones(n) / n) / k,
}


def drawn(kind, dtype, seed):
    """P and R in the layout SAS. With an odd seed, only a few rows are of this kind."""
    rng = np.random.default_rng(seed)
    P = np.zeros((STATES, ACTIONS, STATES))
    for k, row in enumerate(P.reshape(-1, STATES)):
        n = rng.integers(2, STATES + 1)
        row[rng.permutation(STATES)[:n]] = ROWS["doubles" if seed % 2 and k % 9 else kind](rng, n)
    shape = P.shape if seed % 4 < 2 else P.shape[:2]
    sizes = [rng.normal(size=shape) * 10.0 ** rng.integers(-44, 30, shape), nudged(rng, np.ones(1)) / 3, 0.0, -0.7]
    return P.astype(dtype), np.choose(rng.integers(4, size=shape), sizes).astype(dtype)


def read_at_once(P, R, **options):
    rewards = np.broadcast_to(R.reshape(*P.shape[:2], -1), P.shape)
    rows = {(s, a): [(p, t, rewards[s, a, t]) for t, p in enumerate(P[s, a]) if p] for s, a in np.ndindex(P.shape[:2])}
    return MDP(rows, **options)


def assert_within(actions, chances, rewards, shift):
    matrix = chances.matrix
    assert len(actions) == len(chances.distance) == len(rewards.low)
    for k, (action, (start, end)) in enumerate(zip(actions, pairwise(matrix.starts))):
        assert [t for _, t, _ in action] == matrix.columns[start:end].tolist()
        errors = [abs(p * 2**matrix.bits - int(w)) for (p, _, _), w in zip(action, matrix.weights[start:end])]
        assert sum(errors) <= int(chances.distance[k])
        assert int(rewards.low[k]) <= sum(p * r for p, _, r in action) * F(2) ** shift <= int(rewards.high[k])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", ROWS)
def test_the_exact_reading_lies_within_the_distance(kind, dtype):
    kept = 0
    for seed in range(4):
        P, R = drawn(kind, dtype, seed)
        exact, mdp = read_at_once(P, R), from_arrays(P, R, "SAS")
        actions = [exact.outcomes(s, a) for s in range(STATES) for a in range(ACTIONS)]
        model, some = mdp.numbered, [2, 9, 30]
        kept += model.nearby is not None
        for _ in ("from the floats", "from the exact form"):
            for bits, shift in ((52, 60), (30, 0), (52, 200)):
                assert_within(actions, model.all_rows.chances(bits), model.all_rows.rewards(shift), shift)
            held = held_rows(model, np.isin(np.arange(len(actions)), some))
            chances, rewards = held.chances(150), held.rewards(150)
            assert_within([actions[k] for k in some], chances, rewards, 150)
            assert max(chances.distance) <= STATES and max(rewards.high - rewards.low) <= 1
            assert mdp == exact and mdp.notes == exact.notes
        assert_within(actions, (rows := exact.numbered.all_rows).chances(90), rows.rewards(7), 7)
    assert kept >= 2


def test_the_distance_allows_for_what_the_readers_promise():
    assert floats.MENDING_UNITS == mending.MENDING_UNITS
    assert {bits: reading_error(bits) * 2**bits for bits in (52, 23)} == floats.READING_UNITS


def test_the_distance_of_doubles_is_a_few_units_of_their_precision():
    model = from_arrays(*drawn("doubles", float, 2), "SAS").numbered
    assert max(model.all_rows.chances(52).distance) < 64


def test_bounds_and_printing_leave_the_floats_unread(monkeypatch):
    monkeypatch.setattr("exactdp.model.numbered.mend", None)
    P = np.random.default_rng(0).dirichlet(np.ones(60), (60, 2))
    mdp = from_arrays(P, np.arange(120.0).reshape(60, 2), "SAS").replace(discount=0.9, minimize=True)
    model = pickle.loads(pickle.dumps(mdp)).numbered
    assert model.all_rows.chances(52).matrix.width == 60 and model.all_rows.rewards(0).high[-1] == 120
    assert model.largest_reward == 119 and "7,200 outcomes" in repr(mdp) and "mended" in model.quick_notes[0]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("array", "change"),
    [(0, 1e-4), (0, -2), (0, np.nan), (0, np.inf), (0, 99), (1, np.nan), (1, np.inf)],
)
def test_bad_floats_are_refused_at_once_in_the_same_words(array, change, dtype):
    for seed in (0, 2):
        arrays = drawn("doubles", dtype, seed)
        arrays[array][(7, 1, arrays[0][7, 1].argmax())[: arrays[array].ndim]] += change
        with pytest.raises(ExactDPError, match="state 7, action 1") as expected:
            read_at_once(*arrays)
        with pytest.raises(ExactDPError) as found:
            from_arrays(*arrays, "SAS")
        assert str(found.value) == str(expected.value)


def test_rescaled_rows_lie_within_the_distance():
    P, R = drawn("doubles", float, 0)
    P[3, 1] *= 1.01
    exact, model = read_at_once(P, R, normalize=True), from_arrays(P, R, "SAS", normalize=True).numbered
    actions = [exact.outcomes(s, a) for s in range(STATES) for a in range(ACTIONS)]
    assert_within(actions, model.all_rows.chances(52), model.all_rows.rewards(52), 52)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_model_keeps_its_own_copy_of_the_arrays(form):
    P, R = form([[0.25, 0.75], [0.5, 0.5]]), np.array([1.0, 2.0])
    mdp = from_arrays(P, R)
    for array in (R, *([P] if form is np.array else [P.data, P.indices])):
        array[...] = 0
    assert mdp.outcomes(0, "step") == ((F(1, 4), 0, 1), (F(3, 4), 1, 1))


def test_many_doubles_are_read_as_each_would_be_alone():
    from exactdp.numbers import read_number
    from exactdp.numbers.floats import read_doubles

    rng = np.random.default_rng(0)
    tops, bottoms = (rng.integers(1, 10 ** rng.integers(1, 9, 6000)) for _ in range(2))
    doubles = [*nudged(rng, nudged(rng, tops / bottoms)), *-(tops / bottoms), *10 ** rng.uniform(-12, 12, 2000), 0.0]
    assert read_doubles([float(x) for x in doubles]) == list(map(read_number, doubles))


@pytest.mark.parametrize("P", [np.eye(2), np.zeros((2, 2)), [["1/3", "2/3"], [0, 1]]])
def test_no_rows_have_no_bounds(P):
    model = from_arrays(P).numbered
    none = held_rows(model, np.zeros(model.first_row[-1], bool))
    assert len(none.chances(80).distance) == len(none.rewards(80).low) == 0
    assert len(model.all_rows.chances(52).distance) == len(model.all_rows.rewards(0).low) == model.first_row[-1]
