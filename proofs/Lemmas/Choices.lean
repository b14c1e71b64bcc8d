import Lemmas.Schedule
import Lemmas.Verdicts
import Spec.Choices

/-! Arithmetic on intervals, and policies that keep to the optimal actions. -/
namespace Kernel.Verdicts
open Spec Scaling
variable {x y : Interval} {p q : Rat} {b : Bool}

theorem plus_holds (hx : Holds x (.finite p)) (hy : Holds y (.finite q)) : Holds (plus x y) (.finite (p + q)) := by
  have dx := Rat.le_of_lt (Rat.intCast_pos.2 hx.1)
  have dy := Rat.le_of_lt (Rat.intCast_pos.2 hy.1)
  have := Rat.mul_le_mul_of_nonneg_right hx.2.1 dy
  have := Rat.mul_le_mul_of_nonneg_right hx.2.2 dy
  have := Rat.mul_le_mul_of_nonneg_right hy.2.1 dx
  have := Rat.mul_le_mul_of_nonneg_right hy.2.2 dx
  have := Int.mul_pos hx.1 hy.1
  by_cases e : x.d = y.d <;> simp [plus, e, Holds] at hx hy ⊢ <;> grind

theorem hull_holds {t : Rat} (hx : Holds x (.finite p)) (hy : Holds y (.finite q)) (low : min p q ≤ t)
    (high : t ≤ max p q) : Holds (hull x y) (.finite t) := by
  obtain ⟨l, h, d, hd, rfl, _⟩ := eq_span hx
  obtain ⟨L, H, e, he, rfl, _⟩ := eq_span hy
  have pos := Int.mul_pos hd he
  have le {u v : Rat} := mul_le_mul_pos (x := u) (y := v) (Rat.intCast_pos.2 pos)
  have same : hull (span l h d) (span L H e) = span (min l L) (max h H) (d * e) := by
    have := @le l L
    have := @le h H
    simp only [hull, span, Py.min, Py.max, List.min?, List.max?, List.foldl, Option.getD, Rat.intCast_mul] at *
    congr 1 <;> grind
  rw [same, holds_span pos]; grind

theorem mean_holds {α : Type} {draws : List (Rat × α)} {bounds : α → Interval} {f : α → Rat}
    (h : ∀ draw ∈ draws, 0 ≤ draw.1 ∧ Holds (bounds draw.2) (.finite (f draw.2))) :
    Holds (mean (draws.map fun draw => (draw.1, bounds draw.2))) (.finite (expect draws f)) := by
  suffices ∀ total t, Holds total (.finite t) → Holds ((draws.map fun draw => (draw.1, bounds draw.2)).foldl
      (fun total draw => plus total ⟨draw.1 * draw.2.low, draw.1 * draw.2.high, draw.2.d⟩) total)
      (.finite (t + expect draws f)) from Rat.zero_add (expect draws f) ▸ this ⟨0, 0, 1⟩ 0 (by simp [Holds])
  induction draws with
  | nil => simp [Rat.add_zero]
  | cons draw draws ih =>
    intro total t ht
    have ⟨chance, pos, low, high⟩ := h draw (by simp)
    have := Rat.mul_le_mul_of_nonneg_left low chance
    have := Rat.mul_le_mul_of_nonneg_left high chance
    rw [expect_cons, ← Rat.add_assoc]
    exact ih (fun _ mem => h _ (by simp [mem])) _ _ (plus_holds ht ⟨pos, by grind, by grind⟩)

theorem best_mono {α : Type} {xs : List α} {f g : α → Rat} (ne : xs ≠ []) (h : ∀ a ∈ xs, f a ≤ g a) :
    Bellman.best (xs.map f) b ≤ Bellman.best (xs.map g) b := by
  have ⟨mf, hf⟩ := best_spec (q := xs.map f) (by simpa) b
  have ⟨mg, hg⟩ := best_spec (q := xs.map g) (by simpa) b
  have ⟨i, hi, _⟩ := List.mem_map.1 mf
  have ⟨j, hj, _⟩ := List.mem_map.1 mg
  have := hf _ (List.mem_map_of_mem hj)
  have := hg _ (List.mem_map_of_mem hi)
  have := h i hi
  have := h j hj
  grind [score]

theorem best_of_holds {α : Type} {actions : List α} {bounds : α → Interval} {f : α → Rat} {d : Int} (ne : actions ≠ [])
    (h : ∀ a ∈ actions, (bounds a).d = d ∧ Holds (bounds a) (.finite (f a))) :
    Holds (best_of (actions.map bounds) b) (.finite (Bellman.best (actions.map f) b)) := by
  have first := h _ (List.head_mem ne)
  have pos : 0 < d := first.1 ▸ first.2.1
  have scale : (Py.first (actions.map bounds)).d = d := by
    cases actions
    · contradiction
    · simpa [nth] using first.1
  have times : Bellman.best (actions.map (f · * d)) b = Bellman.best (actions.map f) b * d := by
    have ⟨mem, most⟩ := best_spec (q := actions.map f) (by simpa) b
    have ⟨a, ha, e⟩ := List.mem_map.1 mem
    refine (best_eq_iff (List.mem_map.2 ⟨a, ha, by rw [e]⟩)).2 (List.forall_mem_map.2 fun c hc => ?_)
    simp only [Rat.mul_comm _ (d : Rat), score_mul, mul_le_mul_pos (Rat.intCast_pos.2 pos)]
    exact most _ (List.mem_map_of_mem hc)
  simp only [best_of, Holds, scale, ← times, List.map_map]
  exact ⟨pos, best_mono ne fun a ha => (h a ha).1 ▸ (h a ha).2.2.1,
    best_mono ne fun a ha => (h a ha).1 ▸ (h a ha).2.2.2⟩

theorem is_among_iff {actions optimal : List Int} : is_among actions optimal = true ↔ ∀ a ∈ actions, a ∈ optimal := by
  simp [is_among, Py.all_map]

/-- A draw among the best actions is worth the best Q-value. -/
theorem expect_best {draws : List (Rat × Nat)} {n : Nat} {f : Nat → Rat} {optimal : List Int} {a : Nat}
    (legal : Distribution draws (· < n)) (best : Maximisers b n f optimal)
    (among : is_among (possible draws) optimal = true) (ha : a < n)
    (most : ∀ c < n, score b (f c) ≤ score b (f a)) : expect draws f = f a := by
  have same draw (mem : draw ∈ draws) (pos : 0 < draw.1) : f draw.2 = f a := by
    have ⟨c, hc, e, top⟩ := (best draw.2).1 <| is_among_iff.1 among _ <|
      List.mem_map.2 ⟨draw, List.mem_filter.2 ⟨mem, by simpa⟩, rfl⟩
    exact Int.natCast_inj.1 e ▸ score_inj.1 (Rat.le_antisymm (most c hc) (top a ha))
  have chances draw mem := (legal.1 draw mem).1
  rw [← legal.const (f a)]
  exact Rat.le_antisymm (expect_le_expect chances fun _ mem pos => same _ mem pos ▸ Rat.le_refl)
    (expect_le_expect chances fun _ mem pos => same _ mem pos ▸ Rat.le_refl)

variable {γ : Rat} {d : Int}

theorem discounted_of_among {m : Model} {policy : List Int} {v : List Rat} {π : Policy}
    (h : Discounted.accepts (scale_model m) γ b policy v d = true) (legal : Legal m π)
    (among : ∀ past s, nth m s ≠ [] →
      is_among (possible (π past s)) (Discounted.optimal_actions (scale_model m) γ v d s) = true) :
    Optimal m γ b π (over v d) := by
  have ⟨hm, h₀, h₁, hd, _, holds⟩ := Discounted.accepts_unfold.1 h
  simp only [Discounted.holds_at_iff hm hd] at holds
  refine ⟨⟨legal, fun s hs => tends_iff.2 fun c => returns_noBetter hm h₀ h₁ legal
    (fun s hs e => by simp [(holds s hs).1 e]) (fun past s ne => ?_) s hs⟩, (Discounted.sound h).2.2.2.2.2.2.2⟩
  have ⟨_, _, equal, most⟩ := (holds s (lt_of_nth_ne_nil ne)).2 ne
  rw [expect_best (a := (nth policy s).toNat) (legal past s ne) (Discounted.optimal_actions_maximise h s)
    (among past s ne) (by omega) fun _ hc => equal ▸ most _ (nth_mem hc), equal]
  exact Rat.le_refl

open Schedule in
/-- The induction that both horizons share. -/
theorem plan_of_among {ms : List Model} {size : Nat} {stop : Nat → Bool} {paid : Rat} {V : Nat → Nat → Rat} {π : Plan}
    {policies : List (List Int)} {worth : Plan → Nat → History → Nat → Rat} {optimal : Nat → Nat → List Int}
    (hc : Backward ms size stop b γ paid V policies) (start : ∀ π h, ∀ s < size, worth π 0 h s = V 0 s)
    (unfold : ∀ π n h s, worth π (n + 1) h s = if stop s = true ∨ nth (nth ms n) s = [] then γ * worth π n h s
      else expect (π n h s) fun a => expect (nth (nth (nth ms n) s) a) fun o =>
        paid * o.2 + γ * worth π n ((s, a, o.2) :: h) o.1.toNat)
    (legal : LegalPlan ms stop π) (among : KeepsTo ms stop b (fun k action =>
      expect action fun o => paid * o.2 + γ * V k o.1.toNat) optimal π) :
    BestPlan ms size stop b worth π V := by
  refine ⟨legal, fun n hn h s hs => ⟨?_, ((hc.best start unfold).2 n hn h s hs).2⟩⟩
  induction n generalizing h s with
  | zero => exact start π h s hs
  | succ n ih =>
    replace ih := ih (by omega)
    have ⟨valid, length⟩ := hc.valid n hn
    by_cases e : stop s = true ∨ nth (nth ms n) s = []
    · rw [unfold, if_pos e, hc.waits n hn s hs e, ih h s hs]
    have ⟨_, _, equal, most⟩ := hc.acts n hn s hs e
    have draws := legal n hn h s (by grind) (by grind)
    have ⟨best, among⟩ := among n hn s (by grind) (by grind)
    rw [unfold, if_neg e, ← equal]
    refine Eq.trans ?_ (expect_best (a := (nth (nth policies n) s).toNat) draws best (among h) (by omega)
      fun _ hc => Eq.mpr (by simp only [equal]) (most _ (nth_mem hc)))
    exact draws.congr fun a ha => (valid.within ha).congr fun o ho => by rw [ih _ _ (by omega)]

end Kernel.Verdicts
