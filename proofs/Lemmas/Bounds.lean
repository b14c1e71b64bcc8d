import Kernel.Bounds
import Lemmas.Rounded
import Spec.LongRun

/-! The bounds on returns: discounted, and on average. -/
namespace Kernel.Bounds
open Spec Py.Arrays Kernel.Rounded
variable {m : Model} {r : Rounded} {v w : Bounds} {b : Bool} {s : Nat} {k γ : Rat} {π : Policy}
variable {states x : Ints} {c d : Int}

@[simp] theorem size_constant : (constant r c).size = r.acting.size := size_affine
@[simp] theorem size_except : (except_in r states x).size = x.size := size_where
@[simp] theorem side_zeros : side (zeros r) b = constant r 0 := by cases b <;> rfl
@[simp] theorem side_same : side ⟨x, x⟩ b = x := by cases b <;> rfl

theorem at_constant (h : Near k m r) (hs : s < m.length) : (constant r c).at s = c := by
  rw [constant, at_affine (h.states.1 ▸ hs)]; omega

theorem at_except (h : Near k m r) (hs : s < m.length) (size : x.size = m.length) :
    (except_in r states x).at s = if flagged states s then 0 else x.at s := by
  rw [except_in, at_where (size ▸ hs), at_constant h hs]

theorem bounded_zero (h : Near k m r) (hs : s < m.length) : Bounded d (zeros r) b s 0 := by
  simp [Bounded, edge, h.states.1, hs, at_constant h hs, Rat.div_def]

theorem idle (h : Near k m r) (e : nth m s = []) : flagged r.acting s = false := by
  have := h.acting s; grind

/-- A sequence can't end up both no better than `v` and no worse than something better. -/
theorem squeeze {u : Nat → Rat} {v w : Rat} (hv : NoBetter b u v) (hw : NoBetter (!b) u w) : score b w ≤ score b v := by
  refine Rat.not_lt.1 fun lt => ?_
  have ⟨M, hM⟩ := hv ((score b w - score b v) / 3) (by grind)
  have ⟨N, hN⟩ := hw ((score b w - score b v) / 3) (by grind)
  have := hM (M + N) (by omega)
  have := hN (M + N) (by omega)
  simp only [score_not] at this; grind

theorem between_of_sides {y : Rat} (size : ∀ b, s < (side v b).size) (best : score b y ≤ score b (edge d v b s))
    (worst : score b (edge d v (!b) s) ≤ score b y) : Between d v s y :=
  fun c => ⟨size c, by cases b <;> cases c <;> simp_all⟩

/-- The optimum is the limit for a policy that keeps one bound, and no worse than a policy that keeps the other. -/
theorem optimum_between {best own : Nat → Rat} {y : Rat} (size : ∀ b, s < (side v b).size) (limit : Tends best y)
    (beats : NoBetter b own y) (every : NoBetter b best (edge d v b s)) (one : NoBetter (!b) own (edge d v (!b) s)) :
    Between d v s y := between_of_sides size (limit.le every) (squeeze beats one)

theorem discounted_size (h : Near k m r) (accepted : accepts_discounted r γ v w = true) (b : Bool) :
    (side v b).size = m.length := by
  simp only [accepts_discounted, Bool.and_eq_true] at accepted
  simp [contains_size accepted.2, h.states.1]

theorem discounted_sound (h : Near 1 m r) (hd : 0 < d) (accepted : accepts_discounted r γ v w = true)
    (hπ : Legal m π) (steps : Steps 1 γ m d v w b π) : ∀ s < m.length, NoBetter b (returns m γ π s) (edge d v b s) := by
  have inside := inside_edge (d := d) (discounted_size h accepted b)
  simp only [accepts_discounted, Bool.and_eq_true, decide_eq_true_eq] at accepted
  have ⟨⟨h₀, h₁⟩, within⟩ := accepted
  refine returns_noBetter h.valid h₀ h₁ hπ (fun s hs e => ?_) fun past s ne => ?_
  · simpa using (((bounded_zero (b := b) h hs).outside hd (idle h e)).widen hd within).2
  · simpa only [worth_one] using (((steps _ inside past s ne (hπ past s ne)).inside hd ((h.acting s).2 ne)
      (bounded_zero (d := d) h (lt_of_nth_ne_nil ne)).1).widen hd within).2

/-! ## Average reward -/

theorem gain_sound {low high : Int} (h : Near 1 m r) (hd : 0 < d)
    (accepted : contains ⟨plus x (constant r low), plus x (constant r high)⟩ (among r.acting w ⟨x, x⟩) = true)
    (hπ : Legal m π) (steps : Steps 1 1 m d ⟨x, x⟩ w b π) (hs : s < m.length) :
    NoBetter b (perStep m π s) ((if b then low else high : Int) / d) := by
  have pos := Rat.intCast_pos.2 hd
  have size : m.length ≤ x.size := by
    have := contains_size accepted true
    rw [size_among] at this
    simp [side, h.states.1] at this; omega
  let H := edge d ⟨x, x⟩ b
  generalize hg : ((if b then low else high : Int) / d : Rat) = g
  have inside : Inside m d ⟨x, x⟩ b H := fun t ht => ⟨by simp; omega, Rat.le_refl⟩
  have ahead t (ht : t < m.length) : edge d ⟨plus x (constant r low), plus x (constant r high)⟩ b t = H t + g := by
    subst hg
    cases b <;> simp [H, edge, side, at_constant h ht] <;> grind
  have ⟨c, _, bounded⟩ := exists_bound H m.length
  have bound := ret_le (b := b) (γ := 1) (final := fun _ => 0) h.valid (by decide) hπ
    (fun n t => H t + (n * g + score b c))
    (fun t ht => by have := abs_le.1 (bounded t ht); cases b <;> simp <;> grind)
    (fun n t ht e => by
      have := (((inside t ht).outside hd (idle h e)).widen hd accepted).2
      rw [ahead t ht] at this
      simp only [Rat.natCast_add]; grind [score])
    (fun n past t ne => by
      have ht := lt_of_nth_ne_nil ne
      have := (((steps H inside past t ne (hπ past t ne)).inside hd ((h.acting t).2 ne) (inside t ht).1).widen
        hd accepted).2
      simp only [ahead t ht, worth_one] at this
      rw [(hπ past t ne).congr (g := fun a => Q (nth (nth m t) a) 1 H + (n * g + score b c)) fun a ha => by
        rw [Q_eq, Q_eq, P_add, P_const (h.valid.within ha)]; grind, expect_add, (hπ past t ne).const]
      simp only [Rat.natCast_add]; grind [score])
  refine noBetter_div (c := 2 * c) fun n => Rat.le_trans (bound n [] s hs) ?_
  have := abs_le.1 (bounded s hs)
  cases b <;> simp <;> grind

theorem average_size (h : Near k m r) (accepted : accepts_average r v x w = true) (b : Bool) :
    (side v b).size = m.length := by
  simp only [accepts_average, Bool.and_eq_true] at accepted
  rw [contains_size accepted.1]; cases b <;> simp [side, h.states.1]

theorem average_sound (h : Near 1 m r) (hd : 0 < d) (accepted : accepts_average r v x w = true) (hπ : Legal m π)
    (steps : Steps 1 1 m d ⟨x, x⟩ w b π) (hs : s < m.length) : NoBetter b (perStep m π s) (edge d v b s) := by
  simp only [accepts_average, Bool.and_eq_true] at accepted
  have gain := gain_sound h hd accepted.2 hπ steps hs
  generalize greatest v.low = low, -greatest (affine v.high (-1) 0 1) = high at accepted gain
  have inner : Bounded d ⟨constant r low, constant r high⟩ b s ((if b then low else high : Int) / d) := by
    cases b <;> simp [Bounded, edge, side, h.states.1, hs, at_constant h hs]
  have := (inner.widen hd accepted.1).2
  exact fun ε pos => (gain ε pos).imp fun _ hN n hn => by have := hN n hn; grind

/-- One step of `π`, when what follows keeps the bounds `v`. -/
theorem advance_le (hm : Valid m) {past : History} (draw : Distribution (π past s) (· < (nth m s).length)) {k : Rat}
    {f : History → Nat → Rat} {V : Nat → Rat} (next : ∀ step, ∀ t < m.length, score b (f (step :: past) t) ≤ score b (V t)) :
    score b (advance m π k f past s) ≤
      score b (expect (π past s) fun a => k * R (nth (nth m s) a) + P (nth (nth m s) a) V) := by
  rw [advance, score_expect, score_expect]
  refine draw.mono fun a ha => ?_
  rw [R, P, ← expect_mul, ← expect_add, score_expect, score_expect]
  refine (hm.within ha).mono fun o ho => ?_
  rw [score_add, score_add]
  exact Rat.add_le_add_left.2 (next _ _ (by omega))

end Kernel.Bounds
