import Lemmas.Expect

/-! Operators on value functions that shrink every shift by γ. No model appears here. -/
namespace Spec
variable {n : Nat} {γ : Rat} {b : Bool} {F : (Nat → Rat) → Nat → Rat} {U V : Nat → Rat}

/-- U ≤ V + c gives F U ≤ F V + γc, and likewise downwards. -/
def Shrinks (n : Nat) (γ : Rat) (F : (Nat → Rat) → Nat → Rat) : Prop :=
  ∀ (b : Bool) (U V : Nat → Rat) (c : Rat), 0 ≤ c → (∀ t < n, score b (U t) ≤ score b (V t) + c) →
    ∀ s, score b (F U s) ≤ score b (F V s) + γ * c

theorem Shrinks.mono (hF : Shrinks n γ F) (h : ∀ t < n, score b (U t) ≤ score b (V t)) (s : Nat) :
    score b (F U s) ≤ score b (F V s) := by
  simpa [Rat.add_zero] using hF b U V 0 Rat.le_refl (by simpa [Rat.add_zero] using h) s

theorem Shrinks.congr (hF : Shrinks n γ F) (h : ∀ t < n, U t = V t) (s : Nat) : F U s = F V s :=
  Rat.le_antisymm (hF.mono (b := false) (by grind) s) (hF.mono (b := false) (by grind) s)

theorem Shrinks.abs (hF : Shrinks n γ F) {c : Rat} (hc : 0 ≤ c) (h : ∀ t < n, (U t - V t).abs ≤ c) (s : Nat) :
    (F U s - F V s).abs ≤ γ * c :=
  abs_le_iff_score.2 fun b => hF b U V c hc (fun t ht => abs_le_iff_score.1 (h t ht) b) s

/-- If every bound c on `f` improves to γc + (1 − γ)e, then e is a bound. -/
theorem le_of_improves (hγ : γ < 1) {f : Nat → Rat} {e : Rat} (he : 0 ≤ e)
    (h : ∀ c, 0 ≤ c → (∀ s < n, f s ≤ c) → ∀ s < n, f s ≤ γ * c + (1 - γ) * e) : ∀ s < n, f s ≤ e := by
  have least : ∀ n, ∃ c, 0 ≤ c ∧ (∀ s < n, f s ≤ c) ∧ (c = 0 ∨ ∃ s < n, f s = c) := by
    intro n
    induction n with
    | zero => exact ⟨0, by simp⟩
    | succ n ih =>
      obtain ⟨c, _, _, _⟩ := ih
      by_cases f n ≤ c
      · exact ⟨c, by grind, by grind, by grind⟩
      · exact ⟨f n, by grind, by grind, .inr ⟨n, by omega, rfl⟩⟩
  obtain ⟨c, hc, bound, rfl | ⟨t, ht, rfl⟩⟩ := least n
  · grind
  · have := h _ hc bound t ht
    have : f t ≤ e := Rat.le_of_mul_le_mul_left (c := 1 - γ) (by grind) (by grind)
    grind

/-- A residual of (1 − γ)e keeps `V` within e of the fixed point `U`. -/
theorem Shrinks.fixed_le (hF : Shrinks n γ F) (hγ : γ < 1) (hU : ∀ s < n, F U s = U s) {e : Rat} (he : 0 ≤ e)
    (hV : ∀ s < n, score b (F V s) ≤ score b (V s) + (1 - γ) * e) : ∀ s < n, score b (U s) ≤ score b (V s) + e := by
  have := le_of_improves (n := n) (f := fun s => score b (U s) - score b (V s)) hγ he fun c hc h s hs => by
    have := hF b U V c hc (by grind) s
    have := hV s hs
    rw [hU s hs] at *; grind
  grind

theorem Shrinks.fixed_near (hF : Shrinks n γ F) (hγ : γ < 1) (hU : ∀ s < n, F U s = U s) {e : Rat} (he : 0 ≤ e)
    (hV : ∀ s < n, (F V s - V s).abs ≤ (1 - γ) * e) : ∀ s < n, (U s - V s).abs ≤ e := fun s hs =>
  abs_le_iff_score.2 fun b => hF.fixed_le hγ hU he (fun t ht => abs_le_iff_score.1 (hV t ht) b) s hs

theorem Shrinks.le_fixed (hF : Shrinks n γ F) (hγ : γ < 1) (hU : ∀ s < n, F U s = U s)
    (hV : ∀ s < n, score b (V s) ≤ score b (F V s)) : ∀ s < n, score b (V s) ≤ score b (U s) := by
  have := hF.fixed_le (b := !b) (V := V) hγ hU Rat.le_refl (by simp only [score_not]; grind)
  simp only [score_not] at this; grind

theorem Shrinks.unique (hF : Shrinks n γ F) (hγ : γ < 1) (hU : ∀ s < n, F U s = U s) (hV : ∀ s < n, F V s = V s) :
    ∀ s < n, U s = V s := fun s hs =>
  Rat.le_antisymm (hF.le_fixed (b := false) hγ hV (by grind) s hs) (hF.le_fixed (b := false) hγ hU (by grind) s hs)

/-- An affine operator has a rational fixed point, by eliminating one state at a time. -/
theorem Shrinks.exists_fixed (hF : Shrinks n γ F) (h₀ : 0 ≤ γ) (h₁ : γ < 1)
    (affine : ∀ (U V : Nat → Rat) (t : Rat) s, F (fun s => U s + t * (V s - U s)) s = F U s + t * (F V s - F U s)) :
    ∃ V, ∀ s < n, F V s = V s := by
  suffices ∀ k ≤ n, ∀ W : Nat → Rat, ∃ V, (∀ s < k, F V s = V s) ∧ ∀ s, k ≤ s → V s = W s from
    (this n (Nat.le_refl n) fun _ => 0).imp fun _ h => h.1
  intro k
  induction k with
  | zero => exact fun _ W => ⟨W, by simp⟩
  | succ k ih =>
    intro hk W
    have ⟨U, hU, atU⟩ := ih (by omega) fun s => if s = k then 0 else W s
    have ⟨V, hV, atV⟩ := ih (by omega) fun s => if s = k then 1 else W s
    have hUk : U k = 0 := by simp [atU]
    have hVk : V k = 1 := by simp [atV]
    have slope : F V k - F U k ≠ 1 := fun e => by
      have := le_of_improves (n := n) (f := fun s => V s - U s) h₁ Rat.le_refl (fun c hc h s _ => by
        have := hF false V U c hc (by simp; grind) s
        have := Rat.mul_nonneg h₀ hc
        simp only [score_false] at *
        rcases Nat.lt_trichotomy s k with lt | rfl | gt
        · rw [← hU s lt, ← hV s lt]; grind
        · grind
        · rw [atU s (by omega), atV s (by omega)]; grind) k hk
      grind
    have ⟨t, ht⟩ : ∃ t, F U k + t * (F V k - F U k) = t := ⟨F U k / (1 - (F V k - F U k)), by grind⟩
    refine ⟨fun s => U s + t * (V s - U s), fun s hs => ?_, fun s hs => ?_⟩
    · rw [affine]
      by_cases e : s = k
      · simp only [e, ht, hUk, hVk]; grind
      · rw [hU s (by omega), hV s (by omega)]
    · simp only [atU s (by omega), atV s (by omega)]; grind

/-- Pigeonhole: a sequence of bounded choices in `n` states repeats itself. -/
theorem exists_repeat (f : Nat → Nat → Nat) (bound : Nat → Nat) (hf : ∀ k s, s < n → f k s < bound s) :
    ∃ i j, i < j ∧ ∀ s < n, f i s = f j s := by
  let Often (p : Nat → Prop) := ∀ N, ∃ k, N ≤ k ∧ p k
  have split (p : Nat → Prop) (g : Nat → Nat) (B : Nat) :
      Often (fun k => p k ∧ g k < B) → ∃ a, Often fun k => p k ∧ g k = a := by
    induction B with
    | zero => exact fun h => have ⟨_, _, _, h⟩ := h 0; by omega
    | succ B ih =>
      intro h
      by_cases often : Often fun k => p k ∧ g k = B
      · exact ⟨B, often⟩
      · have ⟨M, hM⟩ := Classical.not_forall.1 often
        refine ih fun N => (h (M + N)).imp fun k ⟨hk, hp, _⟩ => ⟨by omega, hp, ?_⟩
        have : g k ≠ B := fun e => hM ⟨k, by omega, hp, e⟩
        omega
  have agree : ∀ l ≤ n, ∃ g : Nat → Nat, Often fun k => ∀ s < l, f k s = g s := by
    intro l
    induction l with
    | zero => exact fun _ => ⟨id, fun N => ⟨N, by simp⟩⟩
    | succ l ih =>
      intro hl
      have ⟨g, hg⟩ := ih (by omega)
      have ⟨a, ha⟩ := split _ (f · l) (bound l) fun N => (hg N).imp fun k h => ⟨h.1, h.2, hf k l hl⟩
      exact ⟨fun s => if s = l then a else g s, fun N => (ha N).imp fun k h => ⟨h.1, by grind⟩⟩
  have ⟨g, hg⟩ := agree n (Nat.le_refl n)
  have ⟨i, _, hi⟩ := hg 0
  have ⟨j, lt, hj⟩ := hg (i + 1)
  exact ⟨i, j, lt, fun s hs => by rw [hi s hs, hj s hs]⟩

end Spec
