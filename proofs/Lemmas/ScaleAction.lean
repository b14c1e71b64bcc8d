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

theorem foldl_lcm {α : Type} (f : α → Int) (hf : ∀ x, 0 < f x) (xs : List α) (c : Int) (hc : 0 < c) :
    let l := xs.foldl (fun c x => Py.lcm c (f x)) c
    0 < l ∧ c ∣ l ∧ ∀ x ∈ xs, f x ∣ l := by
  induction xs generalizing c with
  | nil => simp [hc]
  | cons x xs ih =>
    have ⟨h₁, h₂, h₃⟩ := ih (Py.lcm c (f x)) (Int.natCast_pos.2 (Int.lcm_pos (by omega) (by have := hf x; omega)))
    exact ⟨h₁, Int.dvd_trans (Int.dvd_lcm_left ..) h₂,
      List.forall_mem_cons.2 ⟨Int.dvd_trans (Int.dvd_lcm_right ..) h₂, h₃⟩⟩

theorem floordiv_denominator (x : Rat) (k : Int) : Py.floordiv (Py.denominator x * k) (Py.denominator x) = k :=
  Int.mul_fdiv_cancel_left _ (Int.natCast_ne_zero.2 x.den_nz)

/-- `c // x.denominator * x.numerator` is `c * x`, if the division is exact. -/
theorem cast_times {x : Rat} {c : Int} (h : Py.denominator x ∣ c) :
    ((Py.floordiv c (Py.denominator x) * Py.numerator x : Int) : Rat) = c * x := by
  obtain ⟨k, rfl⟩ := h
  simp only [floordiv_denominator, Rat.intCast_mul, Py.numerator_eq]; grind

theorem foldl_reward {action : Action} {scale : Rat} {f : Rat × Int × Rat → Int}
    (h : ∀ o ∈ action, (f o : Rat) = scale * o.1 * o.2.2) (c : Int) :
    ((action.foldl (fun c o => c + f o) c : Int) : Rat) = c + scale * R action := by
  induction action generalizing c with
  | nil => simp [R, Rat.add_zero]
  | cons o action ih =>
    rw [List.forall_mem_cons] at h
    rw [List.foldl_cons, ih h.2, Rat.intCast_add, h.1, R, R, expect_cons]; grind

theorem scale_action_scales (action : Action) : Scales (scale_action action) action := by
  have ⟨pos, _, dvd⟩ := foldl_lcm (fun o : Rat × Int × Rat => Py.denominator o.1 * Py.denominator o.2.2)
    (fun o => Int.mul_pos (Int.natCast_pos.2 o.1.den_pos) (Int.natCast_pos.2 o.2.2.den_pos)) action 1 (by decide)
  have zip {α β : Type} (f : α → β) (xs : List α) : (xs.map f).zip xs = xs.map fun x => (f x, x) := by
    induction xs <;> simp [*]
  simp only [scale_action, zip, List.foldl_map]
  generalize List.foldl _ (1 : Int) action = scale at *
  have weight o (ho : o ∈ action) := cast_times (Int.dvd_trans (Int.dvd_mul_right ..) (dvd o ho))
  refine ⟨pos, ?_, _, rfl, weight⟩
  rw [foldl_reward (scale := scale), Rat.intCast_zero, Rat.zero_add]
  intro o ho
  rw [cast_times, weight o ho]
  obtain ⟨k, rfl⟩ := dvd o ho
  rw [Int.mul_assoc, floordiv_denominator, Int.mul_assoc]
  exact Int.dvd_mul_right ..

end Kernel
