import Spec.Extended

/-! # Average reward and discount 1 -/
namespace Spec

/-- The expected reward per step, over the first `n` steps from `s`. -/
def perStep (m : Model) (π : Policy) (s n : Nat) : Rat := returns m 1 π s n / n

/-- From every state, the reward per step of `π` converges to `gain`, and no policy does better. -/
def AverageOptimal (m : Model) (minimize : Bool) (π : Policy) (gain : Nat → Rat) : Prop :=
  Legal m π ∧ ∀ s < m.length,
    Tends (perStep m π s) (gain s) ∧ ∀ σ, Legal m σ → NoBetter minimize (perStep m σ s) (gain s)

/-- The mean of the first `n` terms. -/
def mean (u : Nat → Rat) (n : Nat) : Rat := ((List.range n).map u).sum / n

/-- `bias` is the long-run mean of what `π` earns in `n` steps beyond `n` times the gain. -/
def HasBias (m : Model) (π : Policy) (gain bias : Nat → Rat) : Prop :=
  ∀ s < m.length, Tends (mean fun n => returns m 1 π s n - n * gain s) (bias s)

/-- The expected gain of the next state. -/
def nextGain (action : Action) (gain : Nat → Rat) : Rat := expect action fun o => gain o.1.toNat

/-- Actions are ranked by their next gain, and then by reward plus next bias. -/
def RanksAtMost (gain bias : Nat → Rat) (a b : Action) : Prop :=
  nextGain a gain < nextGain b gain ∨ nextGain a gain = nextGain b gain ∧ Q a 1 bias ≤ Q b 1 bias

/-- `p` holds for every discount that is close enough below 1. -/
def NearOne (p : Rat → Prop) : Prop := ∃ γ₀ < 1, ∀ γ, γ₀ < γ → γ < 1 → p γ

/-- The limit of `f γ` as γ rises to 1. -/
def LimitAtOne (f : Rat → Rat) : Extended → Prop
  | .negInf => ∀ bound, NearOne fun γ => f γ ≤ bound
  | .finite v => ∀ ε : Rat, 0 < ε → NearOne fun γ => (f γ - v).abs ≤ ε
  | .posInf => ∀ bound, NearOne fun γ => bound ≤ f γ

/-- That limit, for g/(1 − γ) + h. -/
def growing (g h : Rat) : Extended := if g < 0 then .negInf else if 0 < g then .posInf else .finite h

/-- `V γ` is the discounted optimum, for each discount below 1. -/
def DiscountedOptima (m : Model) (minimize : Bool) (V : Rat → Nat → Rat) : Prop :=
  ∀ γ, 0 ≤ γ → γ < 1 → ∃ π, Optimal m γ minimize π (V γ)

/-- As γ rises to 1, the discounted optimum tends to `V`, and so does the discounted value of `π`. -/
def TotalOptimal (m : Model) (minimize : Bool) (π : Policy) (V : Nat → Extended) : Prop :=
  ∃ best own : Rat → Nat → Rat,
    DiscountedOptima m minimize best ∧ (∀ γ, 0 ≤ γ → γ < 1 → Earns m γ π (own γ)) ∧
    ∀ s < m.length, LimitAtOne (best · s) (V s) ∧ LimitAtOne (own · s) (V s)

end Spec
