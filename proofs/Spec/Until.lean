import Spec.Extended
import Spec.Reach

/-! # The expected sum until a goal -/
namespace Spec

/-- The expected sum that `π` collects from `s` after the history `h`, until the goal and for at most `n` steps. -/
def sumUntil (m : Model) (goal : Nat → Bool) (π : Policy) : (n : Nat) → (h : History) → (s : Nat) → Rat
  | 0, _, _ => 0
  | n + 1, h, s =>
    if goal s ∨ nth m s = [] then 0
    else expect (π h s) fun a => expect (nth (nth m s) a) fun o =>
      o.2 + sumUntil m goal π n ((s, a, o.2) :: h) o.1.toNat

/-- From `s`, `π` reaches the goal with probability 1. -/
def Finishes (m : Model) (goal : Nat → Bool) (π : Policy) (s : Nat) : Prop :=
  Tends (reaches m goal (fun _ => false) π · [] s) 1

/-- What `π` is worth from `s`: its expected sum if it finishes, and otherwise +infinity. -/
def Collects (m : Model) (goal : Nat → Bool) (π : Policy) (s : Nat) : Extended → Prop
  | .negInf => False
  | .finite v => Finishes m goal π s ∧ Tends (sumUntil m goal π · [] s) v
  | .posInf => ¬Finishes m goal π s

/-- From `s`, `σ` is worth at least the given value (when minimising) or at most that (when maximising). -/
def CollectsNoBetter (m : Model) (goal : Nat → Bool) (σ : Policy) (s : Nat) : (minimize : Bool) → Extended → Prop
  | _, .negInf => False
  | true, .finite v => Finishes m goal σ s → NoBetter true (sumUntil m goal σ · [] s) v
  | true, .posInf => ¬Finishes m goal σ s
  | false, .finite v => Finishes m goal σ s ∧ NoBetter false (sumUntil m goal σ · [] s) v
  | false, .posInf => True

/-- From every state, `π` collects `V`, and no policy does better. -/
def UntilOptimal (m : Model) (goal : Nat → Bool) (minimize : Bool) (π : Policy) (V : Nat → Extended) : Prop :=
  LegalUntil m goal π ∧ ∀ s < m.length,
    Collects m goal π s (V s) ∧ ∀ σ, LegalUntil m goal σ → CollectsNoBetter m goal σ s minimize (V s)

/-- No action outside the goal has a negative expected reward. -/
def NonnegativeRewards (m : Model) (goal : Nat → Bool) : Prop :=
  ∀ s, goal s = false → ∀ action ∈ nth m s, 0 ≤ expect action (·.2)

/-- The values `x`, but +infinity in the marked states. -/
def infiniteAt (infinite : Nat → Bool) (x : Nat → Rat) (s : Nat) : Extended :=
  if infinite s then .posInf else .finite (x s)

/-- Reward plus next value, for the values `infiniteAt infinite x`. In the goal, nothing more is counted. -/
def untilQ (goal infinite : Nat → Bool) (x : Nat → Rat) (s : Nat) (action : Action) : Extended :=
  if goal s then .finite 0
  else if ∃ o ∈ action, 0 < o.1 ∧ infinite o.2.1.toNat then .posInf
  else .finite (Q action 1 x)

end Spec
