import Spec.Model

/-! # The variance of a chain's return -/
namespace Spec

/-- `nth chain s` is the one action of state `s`. -/
abbrev Chain := List Action

/-- The chain has `n` states, and each action is a distribution over them. -/
def ValidChain (n : Nat) (chain : Chain) : Prop :=
  chain.length = n ∧ ∀ action ∈ chain, Distribution action fun o => 0 ≤ o.1 ∧ o.1 < n

/-- The expectation of `f` of the return from `s`: the discounted sum over these steps, in the order of play, plus
`final` of the state where they end. -/
def ofReturn (γ : Rat) (final : Nat → Rat) : List Chain → (s : Nat) → (f : Rat → Rat) → Rat
  | [], s, f => f (final s)
  | chain :: later, s, f => expect (nth chain s) fun o => ofReturn γ final later o.1.toNat fun g => f (o.2 + γ * g)

/-- The mean of that return. -/
def meanOf (γ : Rat) (final : Nat → Rat) (steps : List Chain) (s : Nat) : Rat := ofReturn γ final steps s id

/-- The expected square of its distance from its mean. -/
def varianceOf (γ : Rat) (final : Nat → Rat) (steps : List Chain) (s : Nat) : Rat :=
  ofReturn γ final steps s fun g => (g - meanOf γ final steps s) * (g - meanOf γ final steps s)

end Spec
