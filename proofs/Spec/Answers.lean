import Spec.Questions

/-! # What else is read from a claim: Q-values, the best actions, and the value from a start -/
namespace Spec
open Kernel.Questions

/-- `start` lists (probability, state). -/
def asStart (start : List (Rat × Nat)) : List (Rat × Int) := start.map fun x => (x.1, x.2)

namespace Question
variable (q : Question) (c : Claim)

def hasHorizon : Bool := match q.kind with
  | .horizon | .reachWithin => true
  | _ => false

/-- The greatest `k`. -/
def horizon : Nat := if q.hasHorizon then q.steps.length else 0

/-- An action is to be taken at this `k`. -/
def Acts (k : Nat) : Prop := if q.hasHorizon then 0 < k ∧ k ≤ q.steps.length else k = 0

/-- The model in which it is taken. -/
def modelAt (k : Nat) : Model := if q.hasHorizon then nth q.steps (k - 1) else q.model

/-- What is checked of the input as a whole: valid models of one size, the discount's range, and the claim's shape. -/
def Fits : Prop :=
  0 < c.d ∧ (∀ k, q.Acts k → Valid (q.modelAt k) ∧ (q.modelAt k).length = q.size) ∧ match q.kind with
  | .discounted => 0 ≤ q.discount ∧ q.discount < 1 ∧ (nth c.x 0).length = q.size
  | .horizon => 0 ≤ q.discount ∧ c.x.length = q.steps.length + 1
  | .reachWithin => c.x.length = q.steps.length + 1
  | _ => True

/-- What some kinds ask of each action. -/
def ActionsFit : Prop := match q.kind with
  | .until => NonnegativeRewards q.model (nth q.goal)
  | .averageOverTime => ∀ s, ∀ a < (nth q.model s).length, 0 < q.own s a
  | .discountedByAction => ∀ s, ∀ a < (nth q.model s).length, 0 ≤ q.own s a ∧ q.own s a < 1
  | _ => True

/-- The values that the claim states. -/
def V (k s : Nat) : Extended := match q.kind with
  | .total => growing (over (nth c.x 0) c.d s) (over c.bias c.d s)
  | .until => infiniteAt (nth c.infinite) (over (nth c.x 0) c.d) s
  | _ => .finite (over (nth c.x k) c.d s)

/-- Reward plus next bias. Where actions take time, the gain for that time is taken off. -/
def relativeQ (s a : Nat) : Rat := Q (nth (nth q.model s) a) 1 (over c.bias c.d) - match q.kind with
  | .averageOverTime => q.own s a * over (nth c.x 0) c.d s
  | _ => 0

/-- The worth of taking `a` in `s`, after which the claim's values follow. -/
def Q (k s a : Nat) : Extended :=
  let action := nth (nth (q.modelAt k) s) a
  let next := over (nth c.x (k - 1)) c.d
  match q.kind with
  | .discounted | .horizon => .finite (Spec.Q action q.discount next)
  | .discountedByAction => .finite (Spec.Q action (q.own s a) next)
  | .reach | .reachWithin => .finite (reachQ (nth q.goal) (nth q.avoid) next s action)
  | .until => untilQ (nth q.goal) (nth c.infinite) next s action
  | .total => growing (nextGain action next) (q.relativeQ c s a)
  | .average | .averageOverTime => .finite (q.relativeQ c s a)

/-- Actions are ranked by `Q`. In the long run they are ranked by their next gain, and then by `relativeQ`. -/
def AtMost (k s a b : Nat) : Prop := match q.kind with
  | .total | .average | .averageOverTime =>
    let gain a := nextGain (nth (nth q.model s) a) (over (nth c.x 0) c.d)
    gain a < gain b ∨ gain a = gain b ∧ q.relativeQ c s a ≤ q.relativeQ c s b
  | _ => (q.Q c k s a).le (q.Q c k s b)

/-- `x` is the expectation of the values `V` over a start. At discount 1 it is the limit of the discounted optimum's
expectation, in which unbounded gains and losses may cancel. -/
def Mean (V : Nat → Extended) (start : List (Rat × Nat)) (x : Extended) : Prop := match q.kind with
  | .total => ∀ W, DiscountedOptima q.model q.minimize W → LimitAtOne (fun γ => expect start (W γ)) x
  | _ => (∃ y ∈ start, 0 < y.1 ∧ V y.2 = .posInf) ∧ x = .posInf ∨
    ∃ v, (∀ y ∈ start, 0 < y.1 → V y.2 = .finite (v y.2)) ∧ x = .finite (expect start v)

end Question
end Spec
