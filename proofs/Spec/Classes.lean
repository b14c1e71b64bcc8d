import Spec.Flows

/-! # The classes of a policy's chain -/
namespace Spec
variable (m : Model) (chances : List (List Rat))

/-- From `s`, the policy steps to `t` with a positive probability. A terminal state leads to itself. -/
def MayStep (s t : Nat) : Prop :=
  if nth m s = [] then t = s
  else ∃ a < (nth m s).length, 0 < table chances s a ∧ ∃ o ∈ nth (nth m s) a, 0 < o.1 ∧ o.2.1 = t

/-- From the first state, the policy may be in the second after exactly so many steps. -/
inductive Path : Nat → Nat → Nat → Prop
  | stay (s : Nat) : Path s s 0
  | step {s t u n : Nat} : MayStep m chances s t → Path t u n → Path s u (n + 1)

/-- From `s`, the policy may get to `t`. -/
def GetsTo (s t : Nat) : Prop := ∃ n, Path m chances s t n

/-- Wherever the policy may get to from `s`, it may come back from. -/
def Recurrent (s : Nat) : Prop := ∀ t, GetsTo m chances s t → GetsTo m chances t s

/-- `p` is the greatest common divisor of the lengths of the paths from `s` back to `s`. -/
def HasPeriod (s : Nat) (p : Int) : Prop := 0 ≤ p ∧ ∀ d : Int, d ∣ p ↔ ∀ n, Path m chances s s n → d ∣ n

/-- The sequence grows beyond all bounds. -/
def Diverges (u : Nat → Rat) : Prop := ∀ bound : Rat, ∃ N, ∀ n, N ≤ n → bound ≤ u n

end Spec
