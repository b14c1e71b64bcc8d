import Kernel.Constrained
import Spec.Flows

/-! # The best policy within limits -/
namespace Spec
open Kernel.Constrained

/-- Policies with their probabilities. One is drawn at the start, and followed from then on. -/
abbrev Lottery := List (Rat × Policy)

/-- A criterion: which policies compete, and a sequence whose limit is what each earns, or spends of a cost. -/
structure Contest where
  allowed : Policy → Prop
  earns : Policy → Nat → Rat
  spends : Table → Policy → Nat → Rat

/-- The discounted sum, over all policies. -/
def discountedSum (m : Model) (μ : Nat → Rat) (γ : Rat) (reward : Table) : Contest :=
  ⟨Legal m, amount m μ γ reward fun _ => 0, fun c => amount m μ γ c fun _ => 0⟩

/-- The chance that, after `n` steps, the process is in none of the `ends`. -/
def unfinished (m : Model) (ends : Nat → Bool) (μ : Nat → Rat) (π : Policy) (n : Nat) : Rat :=
  amount m μ 1 (fun _ _ => 0) (fun s => if ends s then 0 else 1) π n

/-- The plain sum, over the policies that are sure to come to one of the `ends`. -/
def sumToEnd (m : Model) (ends : Nat → Bool) (μ : Nat → Rat) (reward : Table) : Contest :=
  { discountedSum m μ 1 reward with allowed := fun π => Legal m π ∧ Tends (unfinished m ends μ π) 0 }

/-- The sum of `N` steps, over all policies. The reward is followed by `final`, and the costs by nothing. -/
def sumOfSteps (m : Model) (μ : Nat → Rat) (γ : Rat) (reward : Table) (final : Nat → Rat) (N : Nat) : Contest :=
  ⟨Legal m, fun π _ => amount m μ γ reward final π N, fun c π _ => amount m μ γ c (fun _ => 0) π N⟩

/-- The amount per step, over all policies. -/
def sumPerStep (m : Model) (μ : Nat → Rat) (reward : Table) : Contest :=
  ⟨Legal m, fun π n => amount m μ 1 reward (fun _ => 0) π n / n, fun c π n => amount m μ 1 c (fun _ => 0) π n / n⟩

/-- A lottery's sequence is the expectation of its policies'. -/
def drawn (lottery : Lottery) (u : Policy → Nat → Rat) (n : Nat) : Rat := expect lottery (u · n)

/-- The lottery's policies are allowed, and it ends up spending at most `limits k` of each cost, or else at least that. -/
def Keeps (c : Contest) (costs : List (List (List Rat))) (atLeast : Nat → Bool) (limits : Nat → Rat) (lottery : Lottery) :
    Prop :=
  Distribution lottery c.allowed ∧
    ∀ k < costs.length, NoBetter (atLeast k) (drawn lottery (c.spends (table (nth costs k)))) (limits k)

/-- The lottery earns `value`, spends `totals` of any cost at all, and keeps the limits. None that keeps them does better.
Under any other limits, none beats `value` by more than the slack in each limit times its price. -/
structure BestWithin (c : Contest) (minimize : Bool) (costs : List (List (List Rat))) (atLeast : Nat → Bool)
    (limits : Nat → Rat) (lottery : Lottery) (value : Rat) (totals : List (List Rat) → Rat) (prices : Nat → Rat) : Prop where
  earns : Tends (drawn lottery c.earns) value
  spends : ∀ cost, Tends (drawn lottery (c.spends (table cost))) (totals cost)
  keeps : Keeps c costs atLeast limits lottery
  best : ∀ rival, Keeps c costs atLeast limits rival → NoBetter minimize (drawn rival c.earns) value
  priced : ∀ others rival, Keeps c costs atLeast others rival → NoBetter minimize (drawn rival c.earns)
    (value + score minimize (sumTo costs.length fun k => prices k * score (atLeast k) (others k - limits k)))

/-- What the kernel's figures say of a problem: `lottery` is its optimum, with the value and the visits in `t`. -/
abbrev Solves (p : Problem) (contest : Contest) (c : Claim) (lottery : Lottery) (t : Totals) : Prop :=
  Valid p.model ∧ BestWithin contest p.minimize p.costs (nth p.at_least) (nth p.limits) lottery (t.value / c.e)
    (fun cost => total (walked p c) t.visits cost / c.e) (nth c.prices)

/-- A claim's lottery. -/
def tickets (c : Claim) : Lottery := c.lottery.map fun each => (each.chance, randomly each.policy)

end Spec
