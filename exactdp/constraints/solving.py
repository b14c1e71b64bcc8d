"""``solve_constrained``: reading its arguments, and the search for evidence."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from exactdp.chains.following import GIVE_A_START, read_start, required_start
from exactdp.chains.walk import require_affordable
from exactdp.constraints.columns import Master, generate
from exactdp.constraints.oracles import Mix, Oracle, oracle_of
from exactdp.constraints.setting import Aim, Limit, Setting, require_named
from exactdp.constraints.solution import Bound, ConstrainedCertificate, ConstrainedSolution, Infeasible
from exactdp.criteria import MAX_DIGITS, Question, read_question
from exactdp.criteria.solving import directed
from exactdp.errors import InvalidArgument, Rejected, error_context, quoted
from exactdp.kernel.model import Vector
from exactdp.memory import gc_paused
from exactdp.model import MDP
from exactdp.model.arguments import read_count
from exactdp.model.mdp import require_stationary
from exactdp.numbers import read_number

Limits = Mapping[str, object]  # by the names of rewards


def read_limits(mdp: MDP, at_most: Limits | None, at_least: Limits | None) -> tuple[Limit, ...]:
    """The limits, upper ones first."""
    limits = []
    for keyword, given in (("at_most", at_most), ("at_least", at_least)):
        with error_context(keyword):
            if not isinstance(given, Mapping | None):
                raise InvalidArgument(f"found {quoted(given)}.", "Give {name of a reward: limit}.")
            for name, bound in (given or {}).items():
                require_named(mdp, name)
                with error_context(quoted(name)):
                    limits.append(Limit(name, keyword == "at_most", read_number(bound)))
    return tuple(limits)


def read_setting(mdp: MDP, initial: object, question: Question, max_digits: int) -> Setting:
    """The question and its start. Only an average may do without one."""
    require_stationary(mdp)
    criterion, start = read_question(mdp, **question), read_start(mdp, initial)
    criterion.require_fit(mdp)
    if criterion.horizon is not None:
        require_affordable(mdp, criterion.horizon, max_digits)
    return Setting(mdp, criterion, start if criterion.has_bias else required_start(start))


def certified(
    oracle: Oracle, aim: Aim, limits: Sequence[Limit], prices: Vector, bound: Bound, mix: Mix, *unique: str
) -> ConstrainedSolution:
    """The solution that a mix stands for, once the kernel has accepted it."""
    setting, lottery = oracle.setting, tuple(oracle.lottery([pair for pair in mix if pair[0]]))
    if setting.ends and not setting.criterion.counts_rewards:
        setting.refuse_giving_up([aim, *(limit.aim for limit in limits)], bound.vectors[0])
    certificate = ConstrainedCertificate(setting.criterion, setting.given, aim, tuple(limits), prices, bound, lottery)
    try:
        return ConstrainedSolution(setting, certificate, unique)
    except Rejected:
        if setting.given is None:
            cause = "the model has several recurrent classes, so the answer may depend on where it starts."
            raise InvalidArgument(cause, GIVE_A_START) from None
        raise AssertionError("the kernel refused what the search found. This is a fault in exactdp.") from None


def best_within(setting: Setting, limits: Sequence[Limit], max_digits: int) -> ConstrainedSolution:
    """The optimum, or else ``Infeasible``."""
    aims = [Aim(None, setting.mdp.minimize), *(limit.aim for limit in limits)]
    oracle, floors = oracle_of(setting, aims, max_digits), [limit.aim.sign * limit.bound for limit in limits]
    choices = oracle.guesser.mixed(floors, oracle.usual) if oracle.guesser else [oracle.usual]
    master = Master(floors, list(map(oracle.column, choices)))
    short, best = generate(master, oracle.better)
    prices = master.prices(short)[0][1:]
    if short:
        closest = certified(oracle, aims[short], limits[: short - 1], prices[: short - 1], best.bound, master.mix)
        raise Infeasible(limits[short - 1], closest)
    # Each price above 0 takes one tie to meet its limit. Any further tie leaves a choice.
    has_choice = sum(best.ties) > sum(price > 0 for price in prices)
    unique = [] if master.is_degenerate else ["prices"] if has_choice else ["prices", "policy"]
    return certified(oracle, aims[0], limits, prices, best.bound, master.mix, *unique)


def solve_constrained(
    mdp: MDP,
    at_most: Limits | None = None,
    at_least: Limits | None = None,
    *,
    initial: object = None,
    minimize: bool | None = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Question],
) -> ConstrainedSolution:
    """The best policy from ``initial`` whose totals of named rewards keep these limits. It may draw at random.

    Totals are counted as the reward is: discounted, over a horizon, until the end or the goal, or on average.

    >>> fuel = {"fuel": {("road", "fast"): 1}}
    >>> car = MDP({"road": {"fast": (3, {"road": 1}), "slow": (1, {"road": 1})}}, rewards=fuel)
    >>> best = solve_constrained(car, at_most={"fuel": "1/4"}, average=True)
    >>> best.value, best.policy["road"]["fast"], best.prices["fuel"]
    (Fraction(3, 2), Fraction(1, 4), Fraction(2, 1))
    """
    mdp, max_digits = directed(mdp, minimize), read_count("max_digits", max_digits, 1)
    limits = read_limits(mdp, at_most, at_least)
    with gc_paused():
        return best_within(read_setting(mdp, initial, question, max_digits), limits, max_digits)
