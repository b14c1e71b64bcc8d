import Spec.Model

/-! # Values that may be infinite -/
namespace Spec

inductive Extended
  | negInf
  | finite (v : Rat)
  | posInf

/-- The usual order. -/
def Extended.le : Extended → Extended → Prop
  | finite u, finite v => u ≤ v
  | u, v => u = negInf ∨ v = posInf

/-- The pair (a, b) stands for a/b or, with b = 0, for an infinity of a's sign. -/
def Represents (ratio : Rat × Rat) : Extended → Prop
  | .negInf => ratio.2 = 0 ∧ ratio.1 < 0
  | .finite v => Denotes ratio v
  | .posInf => ratio.2 = 0 ∧ 0 < ratio.1

/-- `Maximisers` for any order: `chosen` holds exactly the positions, among the first `n`, that are best by `le`. -/
def BestBy (minimize : Bool) (n : Nat) (le : Nat → Nat → Prop) (chosen : List Int) : Prop :=
  ∀ i : Int, i ∈ chosen ↔ ∃ a < n, i = (a : Nat) ∧ ∀ b < n, if minimize then le a b else le b a

end Spec
