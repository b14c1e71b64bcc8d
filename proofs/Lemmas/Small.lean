import Lemmas.Returns

/-! "For every small enough ε": how one constant is chosen for finitely many states and actions at once. -/
namespace Spec

/-- `p ε` holds for every small enough positive `ε`. -/
def ForSmall (p : Rat → Prop) : Prop := ∃ δ > 0, ∀ ε, 0 < ε → ε < δ → p ε

namespace ForSmall
variable {p q : Rat → Prop}

theorem of_pos (h : ∀ ε, 0 < ε → p ε) : ForSmall p := ⟨1, by decide, fun ε hε _ => h ε hε⟩

theorem lt {δ : Rat} (h : 0 < δ) : ForSmall (· < δ) := ⟨δ, h, fun _ _ h => h⟩

theorem mono (h : ForSmall p) (imp : ∀ ε, 0 < ε → p ε → q ε) : ForSmall q :=
  have ⟨δ, hδ, h⟩ := h
  ⟨δ, hδ, fun ε h₁ h₂ => imp ε h₁ (h ε h₁ h₂)⟩

theorem and (hp : ForSmall p) (hq : ForSmall q) : ForSmall fun ε => p ε ∧ q ε :=
  have ⟨a, _, hp⟩ := hp
  have ⟨b, _, hq⟩ := hq
  ⟨min a b, by grind, fun ε h _ => ⟨hp ε h (by grind), hq ε h (by grind)⟩⟩

theorem witness (h : ForSmall p) : ∃ ε, 0 < ε ∧ p ε :=
  have ⟨δ, _, h⟩ := h
  ⟨δ / 2, by grind, h _ (by grind) (by grind)⟩

theorem imp {c : Prop} (h : c → ForSmall p) : ForSmall fun ε => c → p ε := by
  by_cases hc : c
  · exact (h hc).mono fun _ _ h _ => h
  · exact of_pos fun _ _ h => absurd h hc

theorem all {α : Type} {p : α → Rat → Prop} {xs : List α} (h : ∀ x ∈ xs, ForSmall (p x)) :
    ForSmall fun ε => ∀ x ∈ xs, p x ε := by
  induction xs with
  | nil => exact of_pos (by simp)
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    exact (h.1.and (ih h.2)).mono (by simp +contextual)

theorem states {n : Nat} {p : Nat → Rat → Prop} (h : ∀ s < n, ForSmall (p s)) : ForSmall fun ε => ∀ s < n, p s ε := by
  simpa using all (xs := List.range n) (p := p) (by simpa using h)

theorem actions {m : Model} {p : Nat → Action → Rat → Prop} (h : ∀ s, ∀ action ∈ nth m s, ForSmall (p s action)) :
    ForSmall fun ε => ∀ s, ∀ action ∈ nth m s, p s action ε :=
  (states (n := m.length) fun s _ => all (h s)).mono
    fun _ _ h s action ha => h s (lt_of_nth_ne_nil (List.ne_nil_of_mem ha)) action ha

theorem mul_lt {a : Rat} (h : 0 < a) (b : Rat) : ForSmall fun ε => ε * b < a := by
  by_cases hb : 0 < b
  · exact (lt (δ := a / b) ((Rat.lt_div_iff hb).2 (by grind))).mono fun ε _ => (Rat.lt_div_iff hb).1
  · refine of_pos fun ε hε => ?_
    have := Rat.mul_le_mul_of_nonneg_left (Rat.not_lt.1 hb) (Rat.le_of_lt hε)
    grind

/-- The first coefficient that isn't 0 gives a polynomial its sign near 0. -/
theorem linear {a b : Rat} (h : a < 0 ∨ a = 0 ∧ b ≤ 0) : ForSmall fun ε => a + ε * b ≤ 0 := by
  rcases h with h | ⟨rfl, h⟩
  · exact (mul_lt (a := -a) (by grind) b).mono (by grind)
  · exact of_pos fun ε hε => by have := (mul_nonpos_pos hε).2 h; grind

theorem quadratic {a b c : Rat} (h : a < 0 ∨ a = 0 ∧ (b < 0 ∨ b = 0 ∧ c ≤ 0)) :
    ForSmall fun ε => a + ε * (b + ε * c) ≤ 0 := by
  rcases h with h | ⟨rfl, h⟩
  · refine ((linear (b := b + 1) (.inl h)).and (mul_lt (a := 1) (by decide) c)).mono fun ε hε h => ?_
    have := Rat.mul_lt_mul_of_pos_left h.2 hε
    grind
  · exact (linear h).mono fun ε hε h => by have := (mul_nonpos_pos hε).2 h; grind

end ForSmall

/-- A bound that holds up to `c / n` holds in the limit. -/
theorem noBetter_div {b : Bool} {u : Nat → Rat} {v c : Rat} (h : ∀ n : Nat, score b (u n) ≤ n * score b v + c) :
    NoBetter b (fun n => u n / n) v := by
  intro ε hε
  refine (exists_nat_ge (max 1 (c / ε))).imp fun N hN n hn => ?_
  have large := hN n hn
  have := Rat.mul_le_mul_of_nonneg_right (show c / ε ≤ n by grind) (Rat.le_of_lt hε)
  rw [Rat.div_mul_cancel (by grind)] at this
  rw [← mul_le_mul_pos (c := n) (by grind), ← score_mul, Rat.mul_comm, Rat.div_mul_cancel (by grind)]
  have := h n
  grind

end Spec
