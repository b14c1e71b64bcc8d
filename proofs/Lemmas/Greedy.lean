import Kernel.Questions
import Lemmas.Builtins
import Spec.Extended

/-! Comparing ratios that may be infinite, and picking the best of them. -/
namespace Kernel.Questions
open Spec
variable {b : Bool} {p r : Rat × Rat} {u v w : Extended}

/-- `u` is at least as good as `v`. -/
def NoWorse (b : Bool) (u v : Extended) : Prop := if b then u.le v else v.le u

theorem NoWorse.trans (h : NoWorse b u v) (h' : NoWorse b v w) : NoWorse b u w := by
  cases b <;> cases u <;> cases v <;> cases w <;> simp [NoWorse, Extended.le] at h h' ⊢ <;> grind

theorem NoWorse.total (h : ¬NoWorse b u v) : NoWorse b v u := by
  cases b <;> cases u <;> cases v <;> simp [NoWorse, Extended.le] at h ⊢ <;> grind

theorem is_below_iff (hp : Represents p u) (hr : Represents r v) : is_below p r = true ↔ ¬v.le u := by
  obtain ⟨p₁, p₂⟩ := p
  obtain ⟨r₁, r₂⟩ := r
  have := @Rat.mul_pos p₁ r₂
  have := @Rat.mul_pos (-p₁) r₂
  have := @Rat.mul_pos r₁ p₂
  have := @Rat.mul_pos (-r₁) p₂
  cases u <;> cases v <;> simp only [Represents, Denotes] at hp hr <;> simp [is_below, Extended.le]
  case finite.finite x y =>
    have := mul_le_mul_pos (x := y) (y := x) (Rat.mul_pos hp.1 hr.1)
    obtain rfl : p₁ = x * p₂ := by grind
    obtain rfl : r₁ = y * r₂ := by grind
    grind
  all_goals simp [hp.1, hr.1] <;> grind

/-- 0/0 is no number, so it is neither below nor above any. -/
example : is_below (0, 0) (1, 0) = false ∧ is_below (-1, 0) (0, 0) = false := by decide +kernel

theorem beats_iff (hp : Represents p u) (hr : Represents r v) : beats p r b = true ↔ ¬NoWorse b v u := by
  cases b
  · exact is_below_iff hr hp
  · exact is_below_iff hp hr

theorem mem_best_among {actions : List Int} {q : List (Rat × Rat)} {X : Int → Extended}
    (h : ∀ a ∈ actions, Represents (Py.get q a) (X a)) (i : Int) :
    i ∈ best_among actions q b ↔ i ∈ actions ∧ ∀ a ∈ actions, NoWorse b (X i) (X a) := by
  have loop top T (hT : Represents top T) :
      ∃ B, Represents (actions.foldl (fun top a => if beats (Py.get q a) top b then Py.get q a else top) top) B ∧
        ∀ Y, NoWorse b Y B ↔ NoWorse b Y T ∧ ∀ a ∈ actions, NoWorse b Y (X a) := by
    induction actions generalizing top T with
    | nil => exact ⟨T, hT, by simp⟩
    | cons a actions ih =>
      rw [List.forall_mem_cons] at h
      simp only [List.foldl_cons, List.forall_mem_cons]
      by_cases kept : NoWorse b T (X a)
      · rw [if_neg (fun beaten => (beats_iff h.1 hT).1 beaten kept)]
        exact (ih h.2 _ _ hT).imp fun B ⟨hB, iff⟩ => ⟨hB, fun Y => by have := @NoWorse.trans b Y T (X a); grind⟩
      · rw [if_pos ((beats_iff h.1 hT).2 kept)]
        exact (ih h.2 _ _ h.1).imp fun B ⟨hB, iff⟩ => ⟨hB, fun Y => by
          have := fun h => NoWorse.trans (u := Y) h (.total kept); grind⟩
  have ⟨B, hB, iff⟩ := loop (if b then (1, 0) else (-1, 0)) (if b then .posInf else .negInf)
    (by cases b <;> exact ⟨rfl, by decide⟩)
  have worst : NoWorse b (X i) (if b then .posInf else .negInf) := by
    cases b <;> cases X i <;> simp [NoWorse, Extended.le]
  simp only [best_among, List.map_id', List.mem_filter, Bool.not_eq_true', ← Bool.not_eq_true]
  refine and_congr_right fun mem => ?_
  rw [beats_iff hB (h i mem), Classical.not_not, iff, and_iff_right worst]

variable {n : Nat} {q first : List (Rat × Rat)}

theorem mem_best_of_all {X : Nat → Extended} (h : ∀ a < n, Represents (nth q a) (X a)) :
    BestBy b n (fun a a' => (X a).le (X a')) (best_among (Py.range n) q b) := fun i => by
  rw [mem_best_among (X := fun a => X a.toNat) (Py.forall_range.2 (by simpa using h)), Py.forall_range, Py.mem_range]
  exact ⟨fun ⟨⟨a, ha, e⟩, top⟩ => ⟨a, ha, e, by subst e; exact top⟩, fun ⟨a, ha, e, top⟩ => ⟨⟨a, ha, e⟩, e ▸ top⟩⟩

/-- The best by `y`, among the best by `x`. -/
theorem mem_best_of_best {x y : Nat → Rat} (hx : ∀ a < n, Denotes (nth first a) (x a))
    (hy : ∀ a < n, Denotes (nth q a) (y a)) :
    BestBy b n (fun a a' => x a < x a' ∨ x a = x a' ∧ y a ≤ y a') (best_among (best_among (Py.range n) first b) q b) := by
  have inner := mem_best_of_all (b := b) (X := fun a => .finite (x a)) hx
  intro i
  rw [mem_best_among (X := fun a => .finite (y a.toNat)) fun a mem => by
    obtain ⟨a, ha, rfl, _⟩ := (inner a).1 mem; simpa [Represents] using hy a ha]
  simp only [inner _, NoWorse, Extended.le]
  constructor
  · rintro ⟨⟨a, ha, rfl, top⟩, best⟩
    refine ⟨a, ha, rfl, fun a' ha' => ?_⟩
    by_cases tie : x a = x a'
    · have := best a' ⟨a', ha', rfl, tie ▸ top⟩
      grind
    · have := top a' ha'
      grind
  · rintro ⟨a, ha, rfl, top⟩
    refine ⟨⟨a, ha, rfl, fun a' ha' => by have := top a' ha'; grind⟩, ?_⟩
    rintro _ ⟨a', ha', rfl, other⟩
    have := top a' ha'
    have := other a ha
    grind

end Kernel.Questions
