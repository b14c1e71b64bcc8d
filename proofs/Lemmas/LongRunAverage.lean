import Lemmas.LongRun

/-! The gain and the bias. -/
namespace Kernel.LongRun
open Spec Scaling
variable {m : Model} {minimize b : Bool} {policy : List Int} {g h w : Nat → Rat} {π : Policy} {s : Nat}

/-- The expected `V` after `n` steps of `policy`. -/
def drift (m : Model) (policy : List Int) (V : Nat → Rat) : Nat → Nat → Rat
  | 0, s => V s
  | n + 1, s => if nth m s = [] then drift m policy V n s else P (taken m policy s) (drift m policy V n)

namespace Certified
variable (hc : Certified m minimize policy g h w)
include hc

/-- With a large multiple of `g` added to `h`, every action obeys r + Ph ≤ g + h, whatever its next gain. -/
theorem gain_bound (hπ : Obeys m b g h w π) (hs : s < m.length) : NoBetter b (perStep m π s) (g s) := by
  have small : ForSmall fun ε => ∀ s, ∀ action ∈ nth m s, Dominated b g h w s action →
      score b (P action g - g s) + ε * score b (R action + P action h - (g s + h s)) ≤ 0 :=
    .actions fun _ _ _ => .imp fun _ => .linear (by grind [Dominated, Nested])
  have ⟨ε, pos, small⟩ := small.witness
  have ⟨c, _, bounded⟩ := exists_bound (fun s => ε⁻¹ * g s + h s) m.length
  have bound := ret_le (b := b) (γ := 1) (final := fun _ => 0) hc.valid (by decide) hπ.1
    (fun n s => n * g s + (ε⁻¹ * g s + h s) + score b c)
    (fun s hs => by have := abs_le.1 (bounded s hs); cases b <;> simp <;> grind)
    (fun n s hs e => by simp [hc.terminal s hs e])
    (fun n past s ne => (hπ.2 s ne).le past (q := (Q · 1 _)) fun action ha dominated => by
      have large := (mul_nonpos_pos (Rat.inv_pos.2 pos)).2 (small s _ ha dominated)
      rw [Rat.mul_add, ← Rat.mul_assoc, Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)] at large
      have falls := Rat.mul_le_mul_of_nonneg_left (show score b (P action g - g s) ≤ 0 by grind [Dominated, Nested])
        (Rat.natCast_nonneg (a := n))
      simp only [Q_eq, P_add, P_mul, P_const (hc.valid s _ ha), Rat.natCast_add]
      cases b <;> simp only [score_true, score_false] at large falls ⊢ <;> grind)
  refine noBetter_div (c := 2 * c) fun n => Rat.le_trans (bound n [] s hs) ?_
  have := abs_le.1 (bounded s hs)
  cases b <;> simp <;> grind

theorem average : AverageOptimal m minimize (always policy) g :=
  ⟨hc.chooses.legal, fun _ hs =>
    ⟨tends_iff.2 fun b => hc.gain_bound (hc.own b) hs, fun _ hσ => hc.gain_bound (hc.any hσ) hs⟩⟩

theorem within (ne : nth m s ≠ []) : Within m.length (taken m policy s) := hc.valid.within (hc.chooses.lt ne)

/-- The return is ng + h − Pⁿh, and Pⁿh is the difference Pⁿ⁺¹w − Pⁿw. -/
theorem ret_eq (n : Nat) (past : History) (hs : s < m.length) : ret m 1 (fun _ => 0) (always policy) n past s =
    n * g s + h s - (drift m policy w (n + 1) s - drift m policy w n s) := by
  induction n generalizing past s with
  | zero =>
    have := hc.terminal s hs
    have := hc.attained s
    simp only [ret, drift]; grind
  | succ n ih =>
    by_cases e : nth m s = []
    · simp [ret_terminal e, hc.terminal s hs e, drift, e]; grind
    have step : ret m 1 (fun _ => 0) (always policy) (n + 1) past s =
        Q (taken m policy s) 1 fun t => n * g t + h t - (drift m policy w (n + 1) t - drift m policy w n t) := by
      rw [ret, if_neg e, always, expect_single]
      exact (hc.within e).congr fun o ho => by rw [ih _ (by omega)]
    have next k : drift m policy w (k + 1) s = P (taken m policy s) (drift m policy w k) := by rw [drift, if_neg e]
    have := hc.attained s e
    rw [step, next, next, Q_eq, P_sub, P_sub, P_add, P_mul, Rat.natCast_add, this.1]; grind

theorem bias : HasBias m (always policy) g h := by
  have ⟨c, _, hw⟩ := exists_bound w m.length
  have bounded n : ∀ s < m.length, -c ≤ drift m policy w n s ∧ drift m policy w n s ≤ c := by
    induction n with
    | zero => exact fun s hs => abs_le.1 (hw s hs)
    | succ n ih =>
      intro s hs
      rw [drift]; split
      · exact ih s hs
      · next ne =>
        exact ⟨(hc.within ne).ge fun _ _ => (ih _ (by omega)).1, (hc.within ne).le fun _ _ => (ih _ (by omega)).2⟩
  intro s hs
  have telescope n : ((List.range n).map fun k => returns m 1 (always policy) s k - k * g s).sum =
      n * h s - (drift m policy w n s - drift m policy w 0 s) := by
    induction n with
    | zero => simp; grind
    | succ n ih =>
      rw [List.range_succ, List.map_append, List.sum_append, ih, List.map_singleton, returns, hc.ret_eq _ _ hs]
      simp; grind
  refine tends_iff.2 fun b => noBetter_div (c := 2 * c) fun n => ?_
  have := bounded n s hs
  have := bounded 0 s hs
  rw [telescope]; cases b <;> simp <;> grind

end Certified

theorem average_sound {e : Expansion} (h : accepts (scale_model m) minimize policy e = true) :
    Valid m ∧ 0 < e.d ∧ Chooses m policy ∧ AverageOptimal m minimize (always policy) (over e.g e.d) :=
  have ⟨hd, hc⟩ := certified h
  ⟨hc.valid, Rat.intCast_pos.1 hd, hc.chooses, hc.average⟩

end Kernel.LongRun
