import Lemmas.Iteration
import Lemmas.LongRun

/-! Discount 1: with ε = 1 − γ, the discounted optimum is g/ε + h, up to an error that vanishes with ε. -/
namespace Kernel.LongRun
open Spec Scaling
variable {m : Model} {minimize b : Bool} {policy : List Int} {g h w : Nat → Rat} {s : Nat} {action : Action}

/-- f(1 − ε) − g/ε tends to h. -/
def Expands (f : Rat → Rat) (g h : Rat) : Prop :=
  ∀ δ > 0, ForSmall fun ε => ∀ b, score b (f (1 - ε)) ≤ score b (ε⁻¹ * g + h) + δ

theorem nearOne {p : Rat → Prop} (h : ForSmall fun ε => p (1 - ε)) : NearOne p :=
  have ⟨δ, _, h⟩ := h
  ⟨1 - δ, by grind, fun γ _ _ => (show 1 - (1 - γ) = γ by grind) ▸ h (1 - γ) (by grind) (by grind)⟩

theorem Expands.limit {f : Rat → Rat} {g h : Rat} (hf : Expands f g h) : LimitAtOne f (growing g h) := by
  have grows b (pos : 0 < score b g) bound : NearOne fun γ => score b bound ≤ score b (f γ) := by
    refine nearOne <| ((hf 1 (by decide)).and (.mul_lt pos (score b (bound - h) + 1))).mono fun ε hε ⟨near, large⟩ => ?_
    have large := (Rat.lt_div_iff' hε).2 large
    have near := near (!b)
    cases b <;> simp at near large ⊢ <;> grind
  unfold growing
  split
  · exact fun bound => by simpa using grows true (by grind [score]) bound
  split
  · exact grows false ‹_›
  · obtain rfl : g = 0 := by grind
    exact fun δ hδ => nearOne <| (hf δ hδ).mono fun ε _ near => abs_le_iff_score.2 (by simpa [Rat.zero_add] using near)

theorem Expands.Q {n : Nat} (ha : Within n action) {V : Rat → Nat → Rat} (hV : ∀ t < n, Expands (V · t) (g t) (h t)) :
    Expands (fun γ => Q action γ (V γ)) (P action g) (Q action 1 h - P action g) := by
  intro δ hδ
  have half : 0 < δ / 2 := by grind
  refine ((ForSmall.states fun t ht => hV t ht _ half).and <| (ForSmall.lt (δ := 1) (by decide)).and <|
    (ForSmall.mul_lt half (P action h)).and (.mul_lt half (-P action h))).mono fun ε pos ⟨near, _, _, _⟩ b => ?_
  refine Rat.le_trans (Q_le ha (by grind) fun t ht => near t ht b) ?_
  have := Rat.mul_pos pos half
  have : ε * ε⁻¹ * P action g = P action g := by rw [Rat.mul_inv_cancel _ (Rat.ne_of_gt pos), Rat.one_mul]
  simp only [Q_eq, P_add, P_mul]
  cases b <;> simp only [score_true, score_false] <;> grind

theorem Expands.expect {n : Nat} {start : List (Rat × Nat)} (hs : Distribution start (· < n)) {V : Rat → Nat → Rat}
    (hV : ∀ t < n, Expands (V · t) (g t) (h t)) :
    Expands (fun γ => expect start (V γ)) (expect start g) (expect start h) := fun δ hδ =>
  (ForSmall.states fun t ht => hV t ht δ hδ).mono fun ε _ near b => by
    rw [← expect_mul, ← expect_add, score_expect, score_expect, ← hs.const δ, ← expect_add]
    exact hs.mono fun t ht => near t ht b

namespace Certified
variable (hc : Certified m minimize policy g h w)
include hc

/-- For small ε, no step beats g/ε + h + ε(w + h) by more than a multiple of ε², which a small constant absorbs. -/
theorem discounted_bound (b : Bool) {δ : Rat} (hδ : 0 < δ) : ForSmall fun ε => ∀ π V, Obeys m b g h w π →
    Earns m (1 - ε) π V → ∀ s < m.length, score b (V s) ≤ score b (ε⁻¹ * g s + h s) + δ := by
  have half : 0 < δ / 2 := by grind
  have residual : ForSmall fun ε => ∀ s, ∀ action ∈ nth m s, Dominated b g h w s action →
      score b (P action g - g s) + ε * (score b (R action + P action h - (g s + h s)) - score b (P action g - g s) +
        ε * score b (P action w - (h s + w s))) ≤ 0 :=
    .actions fun _ _ _ => .imp fun _ => .quadratic (by grind [Dominated, Nested])
  have ⟨c, _, bounded⟩ := exists_bound (fun s => w s + h s) m.length
  refine (residual.and <| (ForSmall.lt (δ := 1) (by decide)).and (.mul_lt half c)).mono ?_
  intro ε pos ⟨residual, lt_one, tiny⟩ π V hπ earns s hs
  have tiny t (ht : t < m.length) : -(δ / 2) ≤ ε * (w t + h t) ∧ ε * (w t + h t) ≤ δ / 2 := by
    have := abs_le.1 (bounded t ht)
    have := And.intro ((mul_le_mul_pos pos).2 this.1) ((mul_le_mul_pos pos).2 this.2)
    grind
  refine Rat.le_trans ((earns.2 s hs).le (b := b) <| returns_noBetter hc.valid (by grind) (by grind) hπ.1
    (V := fun t => ε⁻¹ * g t + h t + ε * (w t + h t) + score b (δ / 2))
    (fun t ht e => ?_) (fun past t ne => ?_) s hs) ?_
  · have := tiny t ht
    cases b <;> simp [hc.terminal t ht e] at this ⊢ <;> grind
  · refine (hπ.2 t ne).le past (q := (Spec.Q · (1 - ε) _)) fun action ha dominated => ?_
    have within := hc.valid t _ ha
    have next : -(δ / 2) ≤ P action (fun t => ε * (w t + h t)) ∧ P action (fun t => ε * (w t + h t)) ≤ δ / 2 :=
      ⟨within.ge fun _ _ => (tiny _ (by omega)).1, within.le fun _ _ => (tiny _ (by omega)).2⟩
    have next := And.intro ((mul_le_mul_pos pos).2 next.1) ((mul_le_mul_pos pos).2 next.2)
    have residual := (mul_nonpos_pos (Rat.inv_pos.2 pos)).2 (residual t _ ha dominated)
    rw [Rat.mul_add, ← Rat.mul_assoc, Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)] at residual
    have cancel : ε * ε⁻¹ * P action g = P action g := by rw [Rat.mul_inv_cancel _ (Rat.ne_of_gt pos), Rat.one_mul]
    simp only [Q_eq, P_add, P_mul, P_const within] at next ⊢
    cases b <;> simp only [score_true, score_false] at residual ⊢ <;> grind
  · have := tiny s hs
    cases b <;> simp only [score_true, score_false] <;> grind

theorem own_expands {V : Rat → Nat → Rat} (hV : ∀ γ, 0 ≤ γ → γ < 1 → Earns m γ (always policy) (V γ))
    (hs : s < m.length) : Expands (V · s) (g s) (h s) := fun δ hδ =>
  ((hc.discounted_bound false hδ).and <| (hc.discounted_bound true hδ).and (.lt (δ := 1) (by decide))).mono
    fun ε _ ⟨upper, lower, _⟩ b => by
      have earns := hV (1 - ε) (by grind) (by grind)
      cases b
      · exact upper _ _ (hc.own _) earns s hs
      · exact lower _ _ (hc.own _) earns s hs

/-- The optimum is squeezed between the bound on every policy and the value of the certified one. -/
theorem best_expands {V : Rat → Nat → Rat} (hV : DiscountedOptima m minimize V) (hs : s < m.length) :
    Expands (V · s) (g s) (h s) := fun δ hδ =>
  ((hc.discounted_bound minimize hδ).and <| (hc.discounted_bound (!minimize) hδ).and (.lt (δ := 1) (by decide))).mono
    fun ε _ ⟨upper, lower, _⟩ b => by
      have ⟨π, earns, top⟩ := hV (1 - ε) (by grind) (by grind)
      have ⟨v, _, own⟩ := Bellman.exists_value (γ := 1 - ε) hc.valid (by grind) (by grind) hc.chooses
      have upper := upper _ _ (hc.any earns.1) earns s hs
      have lower := lower _ _ (hc.own _) own s hs
      have between := (own.2 s hs).le (top _ own.1 s hs)
      cases b <;> cases minimize <;> simp at upper lower between ⊢ <;> grind

theorem q_limit {V : Rat → Nat → Rat} (hV : DiscountedOptima m minimize V) (ha : Within m.length action) :
    LimitAtOne (fun γ => Q action γ (V γ)) (growing (P action g) (Q action 1 h)) := by
  have : growing (P action g) (Q action 1 h) = growing (P action g) (Q action 1 h - P action g) :=
    ite_congr rfl (fun _ => rfl) fun _ => ite_congr rfl (fun _ => rfl) fun _ => congrArg _ (by grind)
  exact this ▸ (Expands.Q ha fun _ => hc.best_expands hV).limit

theorem total : TotalOptimal m minimize (always policy) fun s => growing (g s) (h s) := by
  have choose {p : Rat → (Nat → Rat) → Prop} (h : ∀ γ, 0 ≤ γ → γ < 1 → ∃ V, p γ V) :
      ∃ V : Rat → Nat → Rat, ∀ γ, 0 ≤ γ → γ < 1 → p γ (V γ) :=
    ⟨fun γ => Classical.epsilon (p γ), fun γ h₀ h₁ => Classical.epsilon_spec (h γ h₀ h₁)⟩
  have ⟨best, hb⟩ := choose (p := fun γ V => ∃ π, Optimal m γ minimize π V) fun γ h₀ h₁ =>
    have ⟨_, _, _, _, optimal⟩ := Bellman.exists_optimal hc.valid h₀ h₁ minimize
    ⟨_, _, optimal⟩
  have ⟨own, ho⟩ := choose (p := fun γ => Earns m γ (always policy)) fun γ h₀ h₁ =>
    have ⟨_, _, earns⟩ := Bellman.exists_value hc.valid h₀ h₁ hc.chooses
    ⟨_, earns⟩
  exact ⟨best, own, hb, ho, fun s hs => ⟨(hc.best_expands hb hs).limit, (hc.own_expands ho hs).limit⟩⟩

end Certified

theorem represents_limit {c g h x : Rat} {ratio : Rat × Rat} (hc : 0 < c) (hx : x = c * g)
    (finite : g = 0 → Denotes ratio h) :
    Represents (if (!Py.eq x 0) = true then (x, 0) else ratio) (growing g h) := by
  subst hx
  by_cases zero : g = 0
  · simpa [zero, growing, Represents] using finite zero
  have := Rat.mul_pos_iff_of_pos_left (b := g) hc
  have := Rat.mul_neg_iff_of_pos_left (b := g) hc
  rw [if_pos (by simpa [mul_eq_zero_pos hc])]
  grind [growing, Represents]

variable {e : Expansion}

theorem total_value_sound (hd : (0 : Rat) < e.d) (s : Nat) :
    Represents (total_value e s) (growing (over e.g e.d s) (over e.h e.d s)) :=
  represents_limit hd (by rw [Py.get_nat, mul_over hd]) fun _ => ⟨hd, by simp [over]⟩

theorem total_q_value_sound (hm : Valid m) (hd : (0 : Rat) < e.d) (ha : action ∈ nth m s) :
    Represents (total_q_value (scale_action action) e) (growing (P action (over e.g e.d)) (Q action 1 (over e.h e.d))) :=
  represents_limit (Rat.mul_pos (scaleOf_pos action) hd) (dot_over hm hd ha _) fun _ => relative_q_value_sound hm hd ha

end Kernel.LongRun
