import Lemmas.ScaleAction

/-! From the integer rows that the checkers read, back to the unscaled model. -/
namespace Kernel
open Spec Scaling

/-- The positive number that `scale_action` multiplies an action by. -/
def scaleOf (action : Action) : Rat := (scale_action action).1

theorem scaleOf_pos (action : Action) : 0 < scaleOf action := Rat.intCast_pos.2 (scale_action_scales action).pos

@[simp] theorem scale_eq (action : Action) : ((scale_action action).1 : Rat) = scaleOf action := (rfl)

@[simp] theorem reward_eq (action : Action) : ((scale_action action).2.1 : Rat) = scaleOf action * R action :=
  (scale_action_scales action).reward

/-- The terms are the outcomes, with weights of the same sign as the probabilities. -/
theorem terms_eq (action : Action) : ∃ weight : Rat × Int × Rat → Int,
    (scale_action action).2.2 = action.map (fun o => (weight o, o.2.1)) ∧
    ∀ o ∈ action, (0 < weight o ↔ 0 < o.1) ∧ (0 ≤ weight o ↔ 0 ≤ o.1) := by
  have ⟨weight, h₁, h₂⟩ := (scale_action_scales action).terms
  refine ⟨weight, h₁, fun o ho => ?_⟩
  have pos := scaleOf_pos action
  rw [← Rat.intCast_pos, ← Rat.intCast_nonneg, h₂ o ho, scale_eq]
  exact ⟨Rat.mul_pos_iff_of_pos_left pos, by simpa using mul_le_mul_pos (x := 0) (y := o.1) pos⟩

theorem _root_.Spec.Valid.dot {m : Model} (hm : Valid m) {s : Nat} {action : Action} (h : action ∈ nth m s)
    (x : List Rat) : dot (scale_action action).2.2 x = scaleOf action * P action (nth x) := by
  replace h := (hm s action h).1
  have ⟨weight, h₁, h₂⟩ := (scale_action_scales action).terms
  rw [scale_eq] at h₂
  simp only [h₁, Scaling.dot, List.foldl_map]
  generalize scaleOf action = scale at h₂
  suffices ∀ c : Rat, action.foldl (fun c o => c + weight o * Py.get x o.2.1) c = c + scale * P action (nth x) by
    rw [this, Rat.zero_add]
  clear h₁
  induction action with
  | nil => simp [P, Rat.add_zero]
  | cons o action ih =>
    rw [List.forall_mem_cons] at h h₂
    intro c
    rw [List.foldl_cons, ih h.2 h₂.2, h₂.1, Py.get_of_nonneg _ h.1.2.1, P, P, expect_cons]; grind

@[simp] theorem rows_length (m : Model) : (scale_model m).rows.length = m.length := by simp [scale_model]

@[simp] theorem nth_rows (m : Model) (s : Nat) : nth (scale_model m).rows s = (nth m s).map scale_action := by
  simp only [scale_model, nth, List.getD_eq_getElem?_getD, List.getElem?_map]
  cases m[s]? <;> rfl

theorem is_distribution_iff (terms : List (Int × Int)) (scale n : Int) : is_distribution terms scale n = true ↔
    (∀ x ∈ terms, 0 ≤ x.1 ∧ 0 ≤ x.2 ∧ x.2 < n) ∧ (terms.map (·.1)).sum = scale := by
  simp only [is_distribution]
  generalize hl : List.foldl _ ((0, true) : Int × Bool) terms = l
  generalize hc : ((0, true) : Int × Bool) = c at hl
  suffices l.1 = c.1 + (terms.map (·.1)).sum ∧ (l.2 ↔ c.2 ∧ ∀ x ∈ terms, 0 ≤ x.1 ∧ 0 ≤ x.2 ∧ x.2 < n) by
    subst hc; simp [this.1, this.2]
  clear hc
  induction terms generalizing c with
  | nil => simp [← hl]
  | cons x terms ih => have := ih _ hl; grind

theorem valid_action (n : Nat) (action : Action) :
    is_distribution (scale_action action).2.2 (scale_action action).1 n = true ↔ Within n action := by
  have signs : (∀ x ∈ (scale_action action).2.2, 0 ≤ x.1 ∧ 0 ≤ x.2 ∧ x.2 < n) ↔
      ∀ o ∈ action, 0 ≤ o.1 ∧ 0 ≤ o.2.1 ∧ o.2.1 < n := by
    have ⟨weight, h₁, h₂⟩ := terms_eq action
    rw [h₁, List.forall_mem_map]
    exact forall_congr' fun o => forall_congr' fun ho => by rw [(h₂ o ho).2]
  have total : (((scale_action action).2.2.map (·.1)).sum : Int) = scaleOf action * expect action fun _ => 1 := by
    have ⟨weight, h₁, h₂⟩ := (scale_action_scales action).terms
    rw [scale_eq] at h₂
    rw [h₁]
    generalize scaleOf action = scale at h₂
    clear h₁ signs
    induction action with
    | nil => simp
    | cons o action ih =>
      rw [List.forall_mem_cons] at h₂
      simp only [List.map_cons, List.sum_cons, Rat.intCast_add, ih h₂.2, h₂.1, expect_cons]; grind
  rw [is_distribution_iff, signs, ← Rat.intCast_inj, total, scale_eq]
  have := scaleOf_pos action
  exact and_congr_right fun _ => by grind

@[simp] theorem valid_iff (m : Model) : (scale_model m).valid = true ↔ Valid m := by
  have : Valid m ↔ ∀ actions ∈ m, ∀ action ∈ actions, Within m.length action := by
    rw [forall_mem_iff_nth]
    exact ⟨fun h s _ => h s, fun h s action ha => h s (lt_of_nth_ne_nil (List.ne_nil_of_mem ha)) action ha⟩
  simp only [this, ← valid_action, scale_model, Py.all_flatMap, Py.all_map, List.forall_mem_map, Py.len_def,
    List.length_map]

end Kernel
