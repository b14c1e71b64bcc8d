"""Column generation in floats, which guesses the few policies that the exact optimum mixes."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

import numpy as np
from gmpy2 import mpq
from scipy.sparse import csr_array

from exactdp.constraints.columns import Choice, Column, Master, generate
from exactdp.constraints.setting import Setting
from exactdp.engine.floats.factors import factor_chain
from exactdp.engine.floats.model import NOISE, FloatModel
from exactdp.engine.graph.transitions import Array
from exactdp.engine.limits import FARTHEST, NEARLY_ONE
from exactdp.errors import InvalidArgument
from exactdp.kernel.flows import Table
from exactdp.kernel.model import Rational, Vector

_GAIN = 1e-12  # a column that gains less than this, relatively, may only be rounding
_COLUMNS_PER_TOTAL = 100
_SWEEPS = 20


class Guesser:
    """A setting in floats. A terminal state has one row, which leads nowhere, or at a horizon waits."""

    def __init__(self, setting: Setting, tables: Sequence[Table], finals: Sequence[Vector]) -> None:
        """It raises ``OverflowError`` if a reward is past the range of floats."""
        model, self.horizon = setting.model, setting.horizon
        waits = self.horizon is not None
        rows = [action for s, own in enumerate(model) for action in own or [[(1, s, 0)] * waits]]
        discount = float(setting.discount if setting.ends or waits or setting.discount <= FARTHEST else NEARLY_ONE)
        outcomes = [(float(p) * discount, t) for action in rows for p, t, _ in action if p]
        first = [0, *accumulate(sum([p != 0 for p, _, _ in action]) for action in rows)]
        entries = np.array([p for p, _ in outcomes]), np.array([t for _, t in outcomes], np.int32)
        steps = csr_array((*entries, np.array(first, np.int32)), (len(rows), len(model)))
        owner = np.arange(len(model)).repeat([len(own) or 1 for own in model])
        self.model = FloatModel(steps, owner, np.diff(first) == 0 if setting.ends else None)
        self.rewards = np.array([[float(x) for own in table for x in own or [0]] for table in tables])
        self.final, self.start = np.array(finals, float), np.array(setting.start, float)
        self._known: deque[Array] = deque(maxlen=2 * len(tables))  # the values of the latest columns
        if setting.criterion.has_bias:
            self.start *= 1 - discount

    def choice(self, weights: Vector, start: Choice, *, roughly: bool = False) -> Choice:
        """What floats take for the best policy under these weights, or ``roughly`` a good one that costs no solve."""
        largest = mpq(max(weights))
        w, model = np.array([float(x / largest) for x in weights]), self.model
        rewards, v = w @ self.rewards, w @ self.final
        if self.horizon is not None:
            policy, plan = model.first_row, []
            for _ in range(self.horizon):
                policy = model.improved(policy, q := rewards + model.steps @ v, 0)
                v = q[policy]
                plan.append((policy - model.first_row).tolist())
            return plan[::-1]
        if not roughly:
            guess = model.optimize(rewards, model.first_row + start)
            return start if guess is None else (guess.policy - model.first_row).tolist()
        v = np.max([w @ values for values in self._known], axis=0)
        for _ in range(_SWEEPS):
            v = model.best(q := rewards + model.steps @ v)
        return (model.improved(model.first_row + start, q, NOISE * np.abs(v).max()) - model.first_row).tolist()

    def _values(self, choice: Choice) -> Array:
        """For each aim, the policy's value in each state."""
        policy = self.model.first_row + np.array(choice, int).reshape(-1, self.model.size)
        if self.horizon is None:
            solve, _ = factor_chain(self.model.graph(policy[0]))
            return np.array([solve(rewards[policy[0]]) for rewards in self.rewards])
        v = self.final.T
        for rows in policy[::-1]:
            v = self.rewards.T[rows] + (self.model.steps @ v)[rows]
        return v.T

    def _column(self, choice: Choice) -> Column:
        self._known.append(values := self._values(choice))
        if not np.isfinite(totals := values @ self.start).all():
            raise OverflowError
        return Column(choice, list(map(mpq, totals.tolist())))

    def mixed(self, floors: Vector, start: Choice) -> list[Choice]:
        """The policies that the optimum seems to mix."""

        def better(weights: Vector, level: Rational, start: Choice) -> Column | None:
            for roughly in (True, False) if len(master.columns) < _COLUMNS_PER_TOTAL * master.size else ():
                column = self._column(self.choice(weights, start, roughly=roughly))
                terms = [mpq(w) * total for w, total in zip(weights, column.totals)]
                if sum(terms) - level > mpq(_GAIN) * sum(map(abs, terms)):
                    return column
            return None

        with suppress(OverflowError, InvalidArgument), np.errstate(all="ignore"):
            master = Master(floors, [self._column(start)])
            generate(master, better)
            return [column.choice for _, column in master.mix]
        return [start]
