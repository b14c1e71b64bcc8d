import Spec.Model

/-! # The probability of reaching a goal -/
namespace Spec

/-- The probability that `π`, from `s` after the history `h`, reaches the goal within `n` steps without passing an
avoided state. A state that is both counts as a goal. -/
def reaches (m : Model) (goal avoid : Nat → Bool) (π : Policy) : (n : Nat) → (h : History) → (s : Nat) → Rat
  | 0, _, s => if goal s then 1 else 0
  | n + 1, h, s =>
    if goal s then 1
    else if avoid s ∨ nth m s = [] then 0
    else expect (π h s) fun a => expect (nth (nth m s) a) fun o =>
      reaches m goal avoid π n ((s, a, o.2) :: h) o.1.toNat

/-- `π` draws an action wherever there is one, except in the states where the run stops. -/
def LegalUntil (m : Model) (stop : Nat → Bool) (π : Policy) : Prop :=
  ∀ h s, stop s = false → nth m s ≠ [] → Distribution (π h s) (· < (nth m s).length)

/-- `policy[s]` is an action of `s`, unless `s` is terminal or the run stops there. -/
def ChoosesUntil (m : Model) (stop : Nat → Bool) (policy : List Int) : Prop :=
  ∀ s, stop s = false → nth m s ≠ [] → 0 ≤ nth policy s ∧ nth policy s < (nth m s).length

/-- From every state, `π` reaches the goal with probability `V`, and no policy does better. -/
def ReachOptimal (m : Model) (goal avoid : Nat → Bool) (minimize : Bool) (π : Policy) (V : Nat → Rat) : Prop :=
  let legal := LegalUntil m fun s => goal s || avoid s
  legal π ∧ ∀ s < m.length,
    Tends (reaches m goal avoid π · [] s) (V s) ∧
    ∀ σ, legal σ → NoBetter minimize (reaches m goal avoid σ · [] s) (V s)

/-- The probability after taking an action in `s`. In a goal or an avoided state, it is already settled. -/
def reachQ (goal avoid : Nat → Bool) (V : Nat → Rat) (s : Nat) (action : Action) : Rat :=
  if goal s then 1 else if avoid s then 0 else expect action fun o => V o.1.toNat

end Spec
