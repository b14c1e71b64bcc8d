import Kernel.Pieces
import Lemmas.Bellman
import Lemmas.Polynomials

/-! At each value of the parameter, an accepted piece solves the optimality equation. -/
namespace Kernel.Pieces
open Spec Polynomials
variable {m : List (List ParametricAction)} {top bottom p : List Rat} {minimize : Bool} {piece : Piece} {t : Rat} {s : Nat}

theorem is_zero_sound (h : is_zero p = true) : valueAt p t = 0 := by
  simp only [is_zero, Py.all_map, Py.eq_def, decide_eq_true_eq] at h
  simpa [valueAt] using valueAt_zeros (q := []) (t := t) h

theorem is_product_sound {factors : List (List Rat)} (h : is_product p factors = true) :
    valueAt p t = (factors.map (valueAt · t)).prod := by
  have := is_zero_sound (t := t) h
  simp [valueAt_plus, valueAt_times, valueAt_product, valueAt] at this
  grind

theorem valueAt_multiple {k : Rat} : valueAt (multiple k p) t = k * valueAt p t := by
  have same (c : Rat) : simplest c = c := by
    unfold simplest; split <;> simp_all [Py.numerator_eq]
  simp only [multiple, same]
  exact valueAt_scaled

theorem common_denominator_pos (polynomials : List (List Rat)) : (0 : Rat) < common_denominator polynomials := by
  suffices ∀ (ds : List Int) (k : Int), 0 < k → (∀ d ∈ ds, 0 < d) → 0 < ds.foldl Py.lcm k from
    Rat.intCast_pos.2 (this _ 1 (by decide) fun d hd => by
      simp only [List.mem_flatMap, List.mem_map] at hd
      obtain ⟨_, _, c, _, rfl⟩ := hd
      exact Rat.intCast_pos.1 (Py.denominator_pos c))
  intro ds
  induction ds with
  | nil => exact fun _ h _ => h
  | cons d ds ih =>
    intro k hk h
    rw [List.forall_mem_cons] at h
    exact ih _ (Int.natCast_pos.2 (Int.lcm_pos (by omega) (by omega))) h.2

theorem nth_map_of_default {α β : Type} [Inhabited α] [Inhabited β] (f : α → β) (xs : List α) (i : Nat) :
    nth (xs.map f) i = f (nth xs i) ∨ nth (xs.map f) i = default ∧ nth xs i = default := by
  by_cases h : i < xs.length
  · exact .inl (nth_map h)
  · exact .inr ⟨nth_of_le (by simpa using h), nth_of_le (by omega)⟩

theorem nth_map_map {α β : Type} (f : α → β) (xs : List (List α)) (i : Nat) :
    nth (xs.map (·.map f)) i = (nth xs i).map f := by
  rcases nth_map_of_default (·.map f) xs i with h | ⟨h, e⟩
  · exact h
  · rw [h, e]; rfl

theorem square_pos {b : Rat} (h : b ≠ 0) : 0 < b * b := by
  have := Rat.mul_pos (a := b) (b := b)
  have := Rat.mul_pos (a := -b) (b := -b)
  grind

/-- A gap is a positive multiple of e (Q − V). -/
theorem gap_eq {n : Nat} {action : ParametricAction} (ha : Within n (actionAt t action)) {e value : List Rat}
    {y : List (List Rat)} {γ v : Rat} {V : Nat → Rat} (hy : ∀ s, valueAt (nth y s) t = valueAt e t * (γ * V s))
    (hv : valueAt value t = valueAt e t * v) :
    ∃ c, 0 < c ∧ valueAt (gap (scale_action action) e y value) t = c * (valueAt e t * (Q (actionAt t action) γ V - v)) := by
  obtain ⟨b, outcomes⟩ := action
  have nonzero : valueAt b t ≠ 0 := fun zero => by
    have := ha.2
    clear ha
    suffices expect (actionAt t (b, outcomes)) (fun _ => 1) = 0 by grind
    clear this
    induction outcomes <;> simp_all [actionAt, Rat.div_def, Rat.add_zero]
  have targets : ∀ o ∈ outcomes, 0 ≤ o.2.1 := fun o ho => (ha.1 _ (List.mem_map_of_mem ho)).2.1
  obtain ⟨k, hk, scaled⟩ : ∃ k : Rat, 0 < k ∧ scale_action (b, outcomes) = (multiple (-k) (times b b),
      multiple k (combination (outcomes.map fun o => (o.1, o.2.2))), outcomes.map fun o => (multiple k (times b o.1), o.2.1)) :=
    ⟨_, common_denominator_pos _, rfl⟩
  refine ⟨_, Rat.mul_pos hk (square_pos nonzero), ?_⟩
  simp only [scaled, gap, List.cons_append, List.nil_append, valueAt_combination, List.map_cons, List.sum_cons,
    valueAt_multiple, valueAt_times, hv, Q, actionAt]
  clear scaled
  clear ha
  induction outcomes with
  | nil => simp; grind
  | cons o outcomes ih =>
    rw [List.forall_mem_cons] at targets
    have ih := ih targets.2
    have cancel (x : List Rat) := Rat.div_mul_cancel (a := valueAt x t) nonzero
    simp only [List.map_cons, List.sum_cons, expect_cons, valueAt_multiple, valueAt_times, Py.get_of_nonneg _ targets.1, hy]
    have hp := cancel o.1
    have hr := cancel o.2.2
    generalize valueAt o.1 t / valueAt b t = chance at hp ⊢
    generalize valueAt o.2.2 t / valueAt b t = reward at hr ⊢
    rw [← hp, ← hr]
    clear cancel hy targets
    grind

theorem is_no_better_sound {loss : Loss} (h : is_no_better p minimize loss piece = true)
    (ht : InRange piece.low piece.high t) : score minimize (valueAt p t) ≤ 0 := by
  suffices 0 ≤ valueAt (if minimize then p else times [-1] p) t by
    cases minimize <;> simp [valueAt_times, valueAt] at this ⊢ <;> grind
  simp only [is_no_better] at h
  generalize (if minimize = true then p else times [-1] p) = lost at h ⊢
  split at h
  · exact (is_positive_sound h).1 ht
  rw [Bool.and_eq_true] at h
  have square : 0 ≤ valueAt loss.root t * valueAt loss.root t :=
    if e : valueAt loss.root t = 0 then by simp [e] else Rat.le_of_lt (square_pos e)
  simpa [is_product_sound h.1] using Rat.mul_nonneg ((is_positive_sound h.2).1 ht) square

/-- A family whose discount is as it was given. -/
def family (m : List (List ParametricAction)) (top bottom : List Rat) : Family := ⟨m.map (·.map scale_action), top, bottom⟩

theorem accepts_unfold (h : accepts (family m top bottom) minimize piece = true) :
    Positive (times bottom piece.d) piece.low piece.high t ∧ ∀ s < m.length,
      holds_at (family m top bottom) minimize piece (times bottom piece.d) (piece.x.map (times top)) s = true := by
  have length : (family m top bottom).rows.length = m.length := List.length_map _
  simp only [accepts, Bool.and_eq_true, Py.len_def, length, Py.all_range] at h
  exact ⟨is_positive_sound h.1, h.2⟩

theorem family_sound (h : accepts (family m top bottom) minimize piece = true) (ht : InRange piece.low piece.high t)
    (nonzero : valueAt bottom t * valueAt piece.d t ≠ 0) (hm : Valid (modelAt m t))
    (h₀ : 0 ≤ valueAt top t / valueAt bottom t) (h₁ : valueAt top t / valueAt bottom t < 1) :
    Chooses (modelAt m t) piece.policy ∧ Optimal (modelAt m t) (valueAt top t / valueAt bottom t) minimize
      (always piece.policy) fun s => valueAt (nth piece.x s) t / valueAt piece.d t := by
  have ⟨positive, holds⟩ := accepts_unfold (t := t) h
  have pos : 0 < valueAt (times bottom piece.d) t := by have := positive.1 ht; rw [valueAt_times] at *; grind
  generalize hγ : valueAt top t / valueAt bottom t = γ at h₀ h₁ ⊢
  generalize hV : (fun s => valueAt (nth piece.x s) t / valueAt piece.d t) = V
  have hx s : valueAt (nth piece.x s) t = V s * valueAt piece.d t := hV ▸ (Rat.div_mul_cancel (by grind)).symm
  have htop : valueAt top t = γ * valueAt bottom t := hγ ▸ (Rat.div_mul_cancel (by grind)).symm
  have hy s : valueAt (nth (piece.x.map (times top)) s) t = valueAt (times bottom piece.d) t * (γ * V s) := by
    have : valueAt (nth (piece.x.map (times top)) s) t = valueAt top t * valueAt (nth piece.x s) t := by
      rcases nth_map_of_default (times top) piece.x s with h | ⟨h, e⟩
      · rw [h, valueAt_times]
      · rw [h, e]; exact (Rat.mul_zero _).symm
    rw [this, hx, htop, valueAt_times]; grind
  have actions s : nth (modelAt m t) s = (nth m s).map (actionAt t) := nth_map_map ..
  have rows s : nth (family m top bottom).rows s = (nth m s).map scale_action := nth_map_map ..
  have length : (modelAt m t).length = m.length := List.length_map _
  have terminal s (hs : s < m.length) (e : nth (modelAt m t) s = []) : V s = 0 := by
    have e : nth m s = [] := by simpa [actions] using e
    have := hx s ▸ is_zero_sound (t := t) (p := nth piece.x s) (by simpa [holds_at, rows, e] using holds s hs)
    grind
  have acting s (e : nth (modelAt m t) s ≠ []) : 0 ≤ nth piece.policy s ∧ nth piece.policy s < (nth (modelAt m t) s).length ∧
      Bellman.Tπ (modelAt m t) γ piece.policy V s = V s ∧
      ∀ action ∈ nth (modelAt m t) s, score minimize (Q action γ V) ≤ score minimize (V s) := by
    have holds := holds s (length ▸ lt_of_nth_ne_nil e)
    rw [holds_at, if_neg (by simpa [rows, actions] using e)] at holds
    simp only [Py.get_nat, rows, Py.len_def, List.length_map, Py.all_range, Bool.and_eq_true, Bool.or_eq_true,
      decide_eq_true_eq, List.map_map, show (family m top bottom).bottom = bottom from rfl] at holds
    obtain ⟨⟨⟨nonneg, lt⟩, own⟩, others⟩ := holds
    have gaps a (ha : a < (nth m s).length) := gap_eq (action := nth (nth m s) a) (value := times bottom (nth piece.x s))
      (v := V s) (hm s _ (actions s ▸ List.mem_map_of_mem (nth_mem ha))) hy (by simp only [valueAt_times, hx]; grind)
    rw [Bellman.Tπ, actions, List.length_map, List.forall_mem_map, forall_mem_iff_nth]
    refine ⟨nonneg, lt, ?_, fun a ha => ?_⟩
    · have ha : (nth piece.policy s).toNat < (nth m s).length := by omega
      have ⟨c, hc, same⟩ := gaps _ ha
      rw [Py.get_of_nonneg _ nonneg, nth_map ha] at own
      have zero := same.symm.trans (is_zero_sound own)
      rw [mul_eq_zero_pos hc, mul_eq_zero_pos pos] at zero
      rw [nth_map ha, ← Rat.zero_add (V s), ← zero, Rat.sub_add_cancel]
    · have ⟨c, hc, same⟩ := gaps a ha
      have le := (others a ha).elim (fun zero => by simp [is_zero_sound zero]) (is_no_better_sound · ht)
      rw [nth_map ha, Function.comp, same, score_mul, mul_nonpos_pos hc, score_mul, mul_nonpos_pos pos, score_sub] at le
      exact (Rat.le_iff_sub_nonneg ..).2 (by simpa [Rat.neg_sub] using Rat.neg_le_neg le)
  have chooses : Chooses (modelAt m t) piece.policy := fun s e => ⟨(acting s e).1, (acting s e).2.1⟩
  have earns := Bellman.earns_of_fixed (V := V) hm h₀ h₁ chooses fun s hs => by
    by_cases e : nth (modelAt m t) s = []
    · rw [Bellman.Tπ_terminal e, terminal s (length ▸ hs) e]
    · exact (acting s e).2.2.1
  exact ⟨chooses, earns, fun σ hσ => returns_noBetter hm h₀ h₁ hσ (fun s hs e => by simp [terminal s (length ▸ hs) e])
    fun _ s e => hσ.le e fun _ ha => (acting s e).2.2.2 _ (nth_mem ha)⟩

theorem defined (h : accepts (scale_family m top bottom) minimize piece = true)
    (ht : StrictlyInRange piece.low piece.high t) : valueAt bottom t * valueAt piece.d t ≠ 0 := by
  have := (accepts_unfold (m := m) h).1.2 ht
  rw [valueAt_times, valueAt_multiple, Rat.mul_assoc] at this
  exact fun zero => by simp [zero] at this

theorem sound (h : accepts (scale_family m top bottom) minimize piece = true) (ht : InRange piece.low piece.high t)
    (nonzero : valueAt bottom t * valueAt piece.d t ≠ 0) (hm : Valid (modelAt m t))
    (h₀ : 0 ≤ valueAt top t / valueAt bottom t) (h₁ : valueAt top t / valueAt bottom t < 1) :
    Chooses (modelAt m t) piece.policy ∧ Optimal (modelAt m t) (valueAt top t / valueAt bottom t) minimize
      (always piece.policy) fun s => valueAt (nth piece.x s) t / valueAt piece.d t := by
  obtain ⟨k, hk, scaled⟩ : ∃ k : Rat, 0 < k ∧ scale_family m top bottom = family m (multiple k top) (multiple k bottom) :=
    ⟨_, common_denominator_pos _, rfl⟩
  have sound := family_sound (scaled ▸ h) ht
  have same : k * valueAt top t / (k * valueAt bottom t) = valueAt top t / valueAt bottom t := by
    have : k ≠ 0 := Rat.ne_of_gt hk
    clear sound h scaled hm h₀ h₁ hk ht; grind
  simp only [valueAt_multiple, same] at sound
  exact sound (by rwa [Rat.mul_assoc, Ne, mul_eq_zero_pos hk]) hm h₀ h₁

end Kernel.Pieces
