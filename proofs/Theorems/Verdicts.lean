import Lemmas.Evaluation
import Lemmas.Unique
import Lemmas.Verdicts

/-! The comparisons in `kernel/verdicts.py`. `V` is the truth, and `X` is a figure or what a policy earns. -/
namespace Theorems.Verdicts
open Spec Kernel.Questions Kernel.Verdicts
variable {x v : Interval} {a : Allowance} {X V : Extended}

/-- What is called right is within the allowance of the truth, wherever in their intervals the two lie. -/
theorem right_is_close (ha : Proper a) (hx : Holds x X) (hv : Holds v V) (h : is_right x v a = true) : Close a X V :=
  close_of_right ha hx hv h

/-- What is called wrong is not. So bounds never give another verdict than the exact answer does. -/
theorem wrong_is_not_close (ha : Proper a) (hx : Holds x X) (hv : Holds v V) (h : is_wrong x v a = true) :
    ¬Close a X V :=
  far_of_wrong ha hx hv h

/-- Where both are known exactly, there is a verdict. -/
theorem exact_figures_are_decided (hx : Holds x X) (hv : Holds v V) (px : x.low = x.high) (pv : v.low = v.high) :
    is_right x v a = !is_wrong x v a :=
  points_decide hx hv px pv

/-- `distance` encloses the error, or the loss. -/
theorem distance_holds_the_error (hx : Holds x X) (hv : Holds v V) : Holds (distance x v) (X.apart V) :=
  distance_holds hx hv

/-- A value or a Q-value as any criterion's checker reports it, finite or not, is such an interval. -/
theorem reported_value_is_held {top : Rat} {d : Int} (h : Represents (top, d) V) : Holds ⟨top, top, d⟩ V :=
  holds_of_represents h

variable {q f : Question} {c own : Claim} {π : Plan} {U : Nat → Nat → Extended} {k s : Nat}

/-- Against an accepted claim, a figure is called right exactly when it is close to the true optimum `U`. -/
theorem figure_is_judged_by_the_optimum (h : accepts q.problem c = true) (hU : q.Optimum π U) (hk : k ≤ q.horizon)
    (hs : s < q.size) : Judges (exactly (value q.problem c k s)) (U k s) := by
  have ⟨top, d, e⟩ := value_whole (c := c) q.problem k s
  rw [hU.unique (optimum h) hk hs, e]
  exact judges (holds_of_represents (e ▸ value_sound h k s)) rfl

/-- With a second claim, for the question that evaluates a policy, `distance` is what that policy's true value `W` loses
against the true optimum, and the policy is called right exactly when that loss is allowed. -/
theorem policy_is_judged_by_its_loss {chances : Nat → List (List Rat)} (h : accepts q.problem c = true)
    (hf : q.Followed chances f) (evaluated : accepts f.problem own = true) (hU : q.Optimum π U) (ha : Proper a) :
    ∃ W, q.Earned (fun k => randomly (chances k)) W ∧ ∀ k ≤ q.horizon, ∀ s < q.size,
      let earned := exactly (value f.problem own k s)
      let best := exactly (value q.problem c k s)
      (is_right earned best a = true ↔ Close a (W k s) (U k s)) ∧ Holds (distance earned best) ((W k s).apart (U k s)) := by
  refine ⟨_, earned hf evaluated, fun k hk s hs => figure_is_judged_by_the_optimum h hU hk hs _ _ _ ha ?_ rfl⟩
  have ⟨top, d, e⟩ := value_whole (c := own) f.problem k s
  exact e ▸ holds_of_represents (e ▸ value_sound evaluated k s)

/-- For 625/17 to two places, 36.76 is right and 36.77 is wrong. Bounds of 36.76 and 36.77 settle neither. -/
theorem example_is_accepted :
    let places : Allowance := ⟨5, 0, 0, 1000⟩
    is_right ⟨3676, 3676, 100⟩ ⟨625, 625, 17⟩ places = true ∧
    is_right ⟨3677, 3677, 100⟩ ⟨625, 625, 17⟩ places = false ∧
    is_wrong ⟨3677, 3677, 100⟩ ⟨625, 625, 17⟩ places = true ∧
    is_right ⟨3676, 3676, 100⟩ ⟨3676, 3677, 100⟩ places = false ∧
    is_wrong ⟨3677, 3677, 100⟩ ⟨3676, 3677, 100⟩ places = false := by
  decide +kernel

end Theorems.Verdicts
