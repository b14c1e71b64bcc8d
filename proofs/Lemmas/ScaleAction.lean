import Kernel.Scaling
import Lemmas.Builtins

/-! The only proof that looks inside `scale_action`. -/
namespace Kernel
open Spec Scaling

/-- `row` is `action` times a positive scale. -/
structure Scales (row : Int × Int × List (Int × Int)) (action : Action) : Prop where
  pos : 0 < row.1
  reward : (row.2.1 : Rat) = row.1 * R action
  terms : ∃ weight : Rat × Int × Rat → Int,
    row.2.2 = action.map (fun o => (weight o, o.2.1)) ∧ ∀ o ∈ action, (weight o : Rat) = row.1 * o.1

theorem cast_floordiv {c d : Int} (h : d ∣ c) : (Py.floordiv c d : Rat) * d = c := by
  rw [← Rat.intCast_mul, Py.floordiv, Int.fdiv_mul_cancel h]

/-- `c // x.denominator * x.numerator` is `c * x`, if the division is exact. -/
theorem cast_times {x : Rat} {c : Int} (h : Py.denominator x ∣ c) :
    ((Py.floordiv c (Py.denominator x) * Py.numerator x : Int) : Rat) = c * x := by
  rw [Rat.intCast_mul, Py.numerator_eq, ← cast_floordiv h]; grind

/-- The loop's invariant: reward/scale grows by each `p * r`, and the scale stays a multiple of each denominator. -/
theorem foldl_outcomes {step : Int × Int → Rat × Int × Rat → Int × Int}
    (h : ∀ c o (x : Rat), 0 < c.2 → c.1 = c.2 * x → 0 < (step c o).2 ∧ c.2 ∣ (step c o).2 ∧
      Py.denominator o.1 ∣ (step c o).2 ∧ (step c o).1 = (step c o).2 * (x + o.1 * o.2.2))
    (action : Action) (c : Int × Int) (x : Rat) (pos : 0 < c.2) (sum : c.1 = c.2 * x) :
    let l := action.foldl step c
    0 < l.2 ∧ c.2 ∣ l.2 ∧ (∀ o ∈ action, Py.denominator o.1 ∣ l.2) ∧ l.1 = l.2 * (x + R action) := by
  induction action generalizing c x with
  | nil => simp [R, Rat.add_zero, pos, sum]
  | cons o action ih =>
    have ⟨pos, old, new, sum⟩ := h c o x pos sum
    have ⟨h₁, h₂, h₃, h₄⟩ := ih _ _ pos sum
    refine ⟨h₁, Int.dvd_trans old h₂, List.forall_mem_cons.2 ⟨Int.dvd_trans new h₂, h₃⟩, ?_⟩
    rw [List.foldl_cons, h₄, R, R, expect_cons, Rat.add_assoc]

theorem scale_action_scales (action : Action) : Scales (scale_action action) action := by
  simp only [scale_action]
  generalize hl : List.foldl _ ((0, 1) : Int × Int) action = l
  have ⟨pos, _, dvd, sum⟩ : 0 < l.2 ∧ 1 ∣ l.2 ∧ (∀ o ∈ action, Py.denominator o.1 ∣ l.2) ∧
      l.1 = l.2 * (0 + R action) := by
    subst hl
    refine foldl_outcomes ?_ action (0, 1) 0 (by decide) (by simp)
    intro (reward, scale) (p, _, r) x pos sum
    dsimp only at *
    have : 0 < Py.denominator p * Py.denominator r :=
      Int.mul_pos (Int.natCast_pos.2 p.den_pos) (Int.natCast_pos.2 r.den_pos)
    have old : scale ∣ Py.lcm scale (Py.denominator p * Py.denominator r) := Int.dvd_lcm_left ..
    have new : _ ∣ Py.lcm scale (Py.denominator p * Py.denominator r) := Int.dvd_lcm_right ..
    refine ⟨Int.natCast_pos.2 (Int.lcm_pos (by omega) (by omega)), old, Int.dvd_trans (Int.dvd_mul_right ..) new, ?_⟩
    have old := cast_floordiv old
    have new := cast_floordiv new
    simp only [Rat.intCast_add, Rat.intCast_mul, Py.numerator_eq] at *
    grind
  exact ⟨pos, by rw [sum, Rat.zero_add], _, rfl, fun o ho => cast_times (dvd o ho)⟩

end Kernel
