import Kernel.Verdicts
import Spec.Extended

/-! # What it means for a figure to be right -/
namespace Spec
open Kernel.Verdicts

/-- The number lies in the interval. One with `d = 0` holds only the infinity of its sign. -/
def Holds (i : Interval) : Extended → Prop
  | .negInf => i.d = 0 ∧ i.low < 0
  | .finite v => 0 < i.d ∧ i.low ≤ v * i.d ∧ v * i.d ≤ i.high
  | .posInf => i.d = 0 ∧ 0 < i.low

/-- The interval that holds just a ratio, whose denominator is whole. -/
def exactly (ratio : Rat × Rat) : Interval := ⟨ratio.1, ratio.1, ratio.2.num⟩

/-- How far apart two numbers are. An infinity is infinitely far from all but itself. -/
def Extended.apart : Extended → Extended → Extended
  | finite x, finite v => finite (x - v).abs
  | negInf, negInf | posInf, posInf => finite 0
  | _, _ => posInf

/-- The allowance is a fraction, and doesn't shrink as the truth grows. -/
def Proper (a : Allowance) : Prop := 0 < a.d ∧ 0 ≤ a.relative

/-- The figure `x` is within the allowance of the truth `v`, or both are the same infinity. -/
def Close (a : Allowance) : (x v : Extended) → Prop
  | .finite x, .finite v => (x - v).abs * a.d ≤ a.rounding + max (a.absolute : Rat) (a.relative * v.abs)
  | .negInf, .negInf | .posInf, .posInf => True
  | _, _ => False

/-- Take a figure, or what a policy earns, that is known exactly. Against `v`, it is called right exactly when it is
close to the truth `V`, and `distance` holds its error or loss. -/
def Judges (v : Interval) (V : Extended) : Prop := ∀ a x X, Proper a → Holds x X → x.low = x.high →
  (is_right x v a = true ↔ Close a X V) ∧ Holds (distance x v) (X.apart V)

end Spec
