import Lemmas.UntilChecker

/-! The check in `kernel/until.py`. Each claim is about the unscaled model. -/
namespace Theorems.Until
open Spec Kernel.Scaling Kernel.Until
variable {m : Model} {goal : List Bool} {minimize : Bool} {policy : List Int} {c : Sums} {s : Nat} {action : Action}

/-- If the checker accepts, the policy collects `x/d` until the goal, or +infinity in the marked states, and no policy
does better, even one that randomises or remembers its history. The input is well formed too. -/
theorem accepted_is_optimal (h : accepts (scale_model m) goal minimize policy c = true) :
    Valid m ∧ 0 < c.d ∧ NonnegativeRewards m (nth goal) ∧ ChoosesUntil m (nth goal) policy ∧
      UntilOptimal m (nth goal) minimize (always policy) (infiniteAt (nth c.infinite) (over c.x c.d)) :=
  sound h

/-- `value` reports that optimum. -/
theorem value_is_the_optimum (h : accepts (scale_model m) goal minimize policy c = true) (s : Nat) :
    Represents (value c s) (infiniteAt (nth c.infinite) (over c.x c.d) s) :=
  value_sound h s

/-- `q_value` is the reward plus the next value, finite or not. -/
theorem q_value_is_Q (h : accepts (scale_model m) goal minimize policy c = true) (ha : action ∈ nth m s) :
    Represents (q_value (scale_action action) goal c s) (untilQ (nth goal) (nth c.infinite) (over c.x c.d) s action) :=
  q_value_sound h ha

/-- The reported optimal actions are exactly those with the best Q-value, finite or not. -/
theorem optimal_actions_are_best (h : accepts (scale_model m) goal minimize policy c = true) (s : Nat) :
    let q a := untilQ (nth goal) (nth c.infinite) (over c.x c.d) s (nth (nth m s) a)
    BestBy minimize (nth m s).length (fun a b => (q a).le (q b)) (optimal_actions (scale_model m) goal c s) :=
  optimal_actions_sound h s

/-- State 0 has a free loop, and an exit to the goal that costs 5. The minimum 5 and the maximum +infinity are
accepted. Looping for a minimum of 0 is refused. -/
theorem example_is_accepted :
    let check := accepts (scale_model [[[(1, 0, 0)], [(1, 1, 5)]], []]) [false, true]
    check true [1, 0] ⟨[5, 0], 1, [false, false], [1, 0]⟩ = true ∧
    check false [0, 0] ⟨[0, 0], 1, [true, false], [0, 0]⟩ = true ∧
    check true [0, 0] ⟨[0, 0], 1, [false, false], [1, 0]⟩ = false := by
  decide +kernel

end Theorems.Until
