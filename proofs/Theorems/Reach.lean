import Lemmas.Reach

/-! The check in `kernel/reach.py`. Each claim is about the unscaled model. -/
namespace Theorems.Reach
open Spec Kernel.Scaling Kernel.Reach
variable {m : Model} {goal avoid : List Bool} {minimize : Bool} {policy : List Int} {c : Chances}

/-- If the checker accepts, the policy reaches the goal with probability `x/d`, and no policy does better,
even one that randomises or remembers its history. The input is well formed too. -/
theorem accepted_is_optimal (h : accepts (scale_model m) goal avoid minimize policy c = true) :
    Valid m ∧ 0 < c.d ∧ ChoosesUntil m (fun s => nth goal s || nth avoid s) policy ∧
      ReachOptimal m (nth goal) (nth avoid) minimize (always policy) (over c.x c.d) :=
  sound h

/-- `q_values` gives the optimal probability after each action. -/
theorem q_values_are_Q (h : accepts (scale_model m) goal avoid minimize policy c = true) (s : Nat) :
    (q_values (scale_model m) goal avoid c s).length = (nth m s).length ∧
    ∀ a < (nth m s).length, Denotes (nth (q_values (scale_model m) goal avoid c s) a)
      (reachQ (nth goal) (nth avoid) (over c.x c.d) s (nth (nth m s) a)) :=
  q_values_sound (certified h).2.valid (certified h).1 s

/-- The reported optimal actions are exactly those with the best Q-value. -/
theorem optimal_actions_are_maximisers (h : accepts (scale_model m) goal avoid minimize policy c = true) (s : Nat) :
    Maximisers minimize (nth m s).length (fun a => reachQ (nth goal) (nth avoid) (over c.x c.d) s (nth (nth m s) a))
      (optimal_actions (scale_model m) goal avoid c s) :=
  optimal_actions_sound h s

/-- State 0 waits, or gambles on the goal 1 against the avoided state 2. The maximum 1/3 and the minimum 0 are
accepted. Waiting is greedy for the maximum too, and is refused. -/
theorem example_is_accepted :
    let m := scale_model [[[(1, 0, 0)], [(1/3, 1, 0), (2/3, 2, 0)]], [], [[(1, 1, 0)]]]
    let check := accepts m [false, true, false] [false, false, true]
    check false [1, 0, 0] ⟨[1, 3, 0], 3, [1, 0, 0]⟩ = true ∧
    check true [0, 0, 0] ⟨[0, 1, 0], 1, [1, 0, 0]⟩ = true ∧
    check false [0, 0, 0] ⟨[1, 3, 0], 3, [1, 0, 0]⟩ = false := by
  decide +kernel

end Theorems.Reach
