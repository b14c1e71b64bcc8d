"""What average reward and discount 1 share: the first three terms of the discounted optimum's expansion around 1."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactdp.criteria.criterion import Criterion
from exactdp.criteria.result import Solution
from exactdp.document import working
from exactdp.document.blocks import Block, Equation, Table, Working
from exactdp.document.working import applied, equal, expectation, factor, known, lookahead, q_equations, successors
from exactdp.engine.evidence import Evidence
from exactdp.engine.long_run import VECTORS, candidates
from exactdp.model import END, MDP, State


class LongRun(Criterion):
    """The evidence is a gain, a bias, and a third vector that pins the bias down."""

    greedy_is_optimal = False

    def vector_names(self) -> Sequence[str]:
        return VECTORS

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        return candidates(model, self.minimize, max_digits)


class LongRunSolution(Solution):
    """A policy that is optimal both on average and at discount 1."""

    def nested_equations(self) -> Iterator[Block]:
        """Three nested equations. Each is over the actions that were best in the one before."""
        mdp, pick = self.model, min if self.criterion.minimize else max
        numbered = mdp.numbered
        g, h, w = ({numbered.state_name(s): x(s) for s in range(numbered.size)} for x in map(self.quotients, VECTORS))
        one_gain = len(set(g.values())) == 1

        def equations(state: State) -> Iterator[Equation]:
            actions = list(mdp.actions(state))
            levels = [("G", g, {"g": g}), ("Q", h, {"g": g, "h": h}), ("W", w, {"h": h, "w": w})]
            for symbol, vector, summands in levels[one_gain:]:
                results, worked = {}, {}
                for action in actions:
                    chances = successors(mdp, state, action)
                    results[action] = sum((p * vector[t] for t, p in chances.items()), Fraction(0))
                    worked[action] = expectation(chances, known(vector, vector.get(END, 0)))
                    if symbol == "Q":
                        results[action] += working.expected_reward(mdp, state, action)
                        worked[action] = lookahead(mdp, state, action, Fraction(1), known(vector, vector.get(END, 0)))
                best = pick(results.values())
                actions = [action for action in actions if results[action] == best]
                yield from q_equations(state, results, actions, worked.__getitem__, symbol)
                sides = [working.joined(" + ", (applied(name, state) for name in summands))]
                if len(summands) > 1:
                    sides.append(working.joined(" + ", (factor(summand[state]) for summand in summands.values())))
                yield equal(*sides, [sum(summand[state] for summand in summands.values())])

        yield "The evidence is a gain g, a bias h and a third vector w, which pins h down."
        yield Table(["state", "g", "h", "w"], ((str(state), g[state], h[state], w[state]) for state in mdp.states))
        yield "Actions are ranked by G = Σ p g, then by Q = r + Σ p h, then by W = Σ p w."
        if one_gain:
            yield "Here the gain is the same everywhere, so every action ties on G."
        yield from working.expected_rewards(mdp)
        yield from (Working(equations(state)) for state in mdp.numbered.acting)
        yield "In every state, the best G is g, the best Q is g + h, and the best W is h + w."
