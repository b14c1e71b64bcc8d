import Lemmas.Choices
import Spec.Robot

/-! What `kernel/verdicts.py` says of a policy's choices, of a list of tied actions, and of a bias. -/
namespace Theorems.Choices
open Spec Kernel Kernel.Scaling Kernel.Verdicts
variable {m : Model} {ms : List Model} {γ : Rat} {minimize : Bool} {d : Int}

/-! ## A policy that is passed without working out what it earns -/

/-- Below discount 1, a policy that draws only optimal actions earns the optimum, however it mixes them. -/
theorem optimal_actions_earn_the_optimum {policy : List Int} {x : List Rat} {π : Policy}
    (h : Discounted.accepts (scale_model m) γ minimize policy x d = true) (legal : Legal m π)
    (among : ∀ past s, nth m s ≠ [] →
      is_among (possible (π past s)) (Discounted.optimal_actions (scale_model m) γ x d s) = true) :
    Optimal m γ minimize π (over x d) :=
  discounted_of_among h legal among

variable {c : Schedule.Stages} {π : Plan} {optimal : Nat → Nat → List Int}

/-- So does a plan for a horizon, at any discount, in a model that may change. -/
theorem optimal_actions_earn_the_best_sum {final : List Rat}
    (h : Schedule.accepts_sum (ms.map scale_model) γ minimize final c = true) (legal : LegalPlan ms (fun _ => false) π)
    (among : KeepsTo ms (fun _ => false) minimize (fun k action => Q action γ (over (nth c.x k) c.d)) optimal π) :
    BestPlan ms final.length (fun _ => false) minimize (retOver ms γ (nth final)) π fun n => over (nth c.x n) c.d :=
  have ⟨_, start, hc⟩ := Schedule.sum_certified h
  plan_of_among (optimal := optimal) hc (fun _ _ => start) (fun _ _ _ _ => by simp [retOver]) legal
    (by simpa [Q] using among)

/-- So does a plan to reach a goal in time. -/
theorem optimal_actions_earn_the_best_chance {goal avoid : List Bool}
    (h : Schedule.accepts_reach (ms.map scale_model) goal avoid minimize c = true)
    (legal : LegalPlan ms (fun s => nth goal s || nth avoid s) π)
    (among : KeepsTo ms (fun s => nth goal s || nth avoid s) minimize
      (fun k action => expect action fun o => over (nth c.x k) c.d o.1.toNat) optimal π) :
    BestPlan ms goal.length (fun s => nth goal s || nth avoid s) minimize (reachesOver ms (nth goal) (nth avoid)) π
      fun n => over (nth c.x n) c.d :=
  have ⟨_, start, hc⟩ := Schedule.reach_certified h
  plan_of_among (optimal := optimal) hc (fun _ _ => start) (fun _ _ _ _ => by simp [reachesOver, Rat.zero_add]) legal
    (by simpa [Rat.zero_add] using among)

/-- A list of tied actions passes exactly when it has the members of the kernel's own list. -/
theorem listed_ties_are_the_optimal_actions {listed best : List Int} :
    lists_the_ties listed best = true ↔ ∀ a, a ∈ listed ↔ a ∈ best := by
  simp only [lists_the_ties, Bool.and_eq_true, is_among_iff]; grind

/-! ## What is compared in place of a value -/

variable {x y : Interval} {p q : Rat} {α : Type} {bounds : α → Interval} {f : α → Rat}

/-- `plus` holds a bias or a Q-value with a constant added. That constant, added to every bias, is added to every
Q-value at discount 1, so the sums solve the same equations. -/
theorem bias_may_be_shifted (hm : Valid m) (bias : Nat → Rat) (hx : Holds x (.finite p)) (hy : Holds y (.finite q)) :
    Holds (plus x y) (.finite (p + q)) ∧ ∀ s, ∀ action ∈ nth m s, Q action 1 (bias · + q) = Q action 1 bias + q :=
  ⟨plus_holds hx hy, fun s action mem => by
    simp only [Q, Rat.one_mul, ← Rat.add_assoc]
    rw [expect_add, (hm s action mem).const]⟩

/-- `complement` holds the risk of missing a goal. -/
theorem complement_holds_the_risk (hx : Holds x (.finite p)) : Holds (complement x) (.finite (1 - p)) := by
  simp only [Holds, complement] at hx ⊢; grind

/-- `hull` holds whatever lies between two numbers. -/
theorem hull_holds_what_is_between {t : Rat} (hx : Holds x (.finite p)) (hy : Holds y (.finite q)) (low : min p q ≤ t)
    (high : t ≤ max p q) : Holds (hull x y) (.finite t) :=
  hull_holds hx hy low high

/-- Where the Q-values `f` are finite, `mean` holds that of a random choice. -/
theorem mean_holds_a_choice {draws : List (Rat × α)}
    (h : ∀ draw ∈ draws, 0 ≤ draw.1 ∧ Holds (bounds draw.2) (.finite (f draw.2))) :
    Holds (mean (draws.map fun draw => (draw.1, bounds draw.2))) (.finite (expect draws f)) :=
  mean_holds h

/-- Given bounds over one scale, `best_of` holds the best Q-value. -/
theorem best_of_holds_the_best {actions : List α} (ne : actions ≠ [])
    (h : ∀ a ∈ actions, (bounds a).d = d ∧ Holds (bounds a) (.finite (f a))) :
    Holds (best_of (actions.map bounds) minimize) (.finite (Bellman.best (actions.map f) minimize)) :=
  best_of_holds ne h

/-- With a low battery the robot may recharge, and may not mix that with delivering. A list must name every tie. -/
theorem example_is_accepted :
    let best := Discounted.optimal_actions (scale_model robot) (9/10) [1250, 1125] 34 1
    is_among (possible [(0, 0), (1, 2)]) best = true ∧ is_among (possible [(1/2, 0), (1/2, 2)]) best = false ∧
    lists_the_ties [2, 0] [0, 2] = true ∧ lists_the_ties [2] [0, 2] = false := by
  decide +kernel

end Theorems.Choices
