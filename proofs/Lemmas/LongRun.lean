import Kernel.LongRun
import Lemmas.Plays
import Spec.LongRun

/-! What an accepted long-run certificate says of the unscaled model, and the ranking of actions. -/
namespace Kernel.LongRun
open Spec Scaling

/-- The first of two gaps that isn't 0. -/
def lex (x y : Rat) : Rat := if x = 0 then y else x

/-- (x, y, z) is lexicographically no better than (0, 0, 0). -/
def Nested (b : Bool) (x y z : Rat) : Prop :=
  score b x < 0 ∨ score b x = 0 ∧ (score b y < 0 ∨ score b y = 0 ∧ score b z ≤ 0)

/-- `action` doesn't beat the three nested equations in `s`. -/
def Dominated (b : Bool) (g h w : Nat → Rat) (s : Nat) (action : Action) : Prop :=
  Nested b (P action g - g s) (R action + P action h - (g s + h s)) (P action w - (h s + w s))

/-- What an accepted certificate says, of the unscaled model. -/
structure Certified (m : Model) (minimize : Bool) (policy : List Int) (g h w : Nat → Rat) : Prop where
  valid : Valid m
  chooses : Chooses m policy
  terminal : ∀ s < m.length, nth m s = [] → g s = 0 ∧ h s = 0
  attained : ∀ s, nth m s ≠ [] → P (taken m policy s) g = g s ∧
    R (taken m policy s) + P (taken m policy s) h = g s + h s ∧ P (taken m policy s) w = h s + w s
  best : ∀ s, ∀ action ∈ nth m s, Dominated minimize g h w s action

/-- `π` draws only actions that don't beat the equations. -/
def Obeys (m : Model) (b : Bool) (g h w : Nat → Rat) (π : Policy) : Prop :=
  Legal m π ∧ ∀ s, nth m s ≠ [] → Plays m π s (Dominated b g h w s)

variable {m : Model} {minimize : Bool} {policy : List Int} {e : Expansion} {s : Nat} {action : Action}
  {g h w : Nat → Rat}

theorem Certified.own (hc : Certified m minimize policy g h w) (b : Bool) : Obeys m b g h w (always policy) :=
  ⟨hc.chooses.legal, fun s ne =>
    .always (hc.chooses s ne) (by simp [Dominated, Nested, hc.attained s ne, Rat.sub_self])⟩

theorem Certified.any (hc : Certified m minimize policy g h w) {σ : Policy} (hσ : Legal m σ) :
    Obeys m minimize g h w σ := ⟨hσ, fun s ne => .any (hσ · s ne) (hc.best s)⟩

theorem dot_over (hm : Valid m) (hd : (0 : Rat) < e.d) (ha : action ∈ nth m s) (x : List Rat) :
    dot (scale_action action).2.2 x = scaleOf action * e.d * P action (over x e.d) := by
  rw [hm.dot ha, P_over]; grind

theorem mul_over (hd : (0 : Rat) < e.d) (x : List Rat) (s : Nat) : nth x s = e.d * over x e.d s := by grind [over]

theorem lex_scale {c x y x' y' : Rat} (hc : 0 < c) (hx : x' = c * x) (hy : y' = c * y) :
    (if (!Py.eq x' 0) = true then x' else y') = c * lex x y := by
  by_cases zero : x = 0 <;> simp [lex, hx, hy, mul_eq_zero_pos hc, zero]

theorem gap_eq (hm : Valid m) (hd : (0 : Rat) < e.d) (ha : action ∈ nth m s) :
    gap (scale_action action) e s = scaleOf action * e.d * lex (P action (over e.g e.d) - over e.g e.d s)
      (R action + P action (over e.h e.d) - (over e.g e.d s + over e.h e.d s)) := by
  simp only [gap, dot_over hm hd ha, scale_eq, reward_eq, Py.get_nat, mul_over hd]
  exact lex_scale (Rat.mul_pos (scaleOf_pos action) hd) (by grind) (by grind)

theorem finer_gap_eq (hm : Valid m) (hd : (0 : Rat) < e.d) (ha : action ∈ nth m s) :
    finer_gap (scale_action action) e s = scaleOf action * e.d * lex (lex (P action (over e.g e.d) - over e.g e.d s)
      (R action + P action (over e.h e.d) - (over e.g e.d s + over e.h e.d s)))
      (P action (over e.w e.d) - (over e.h e.d s + over e.w e.d s)) := by
  simp only [finer_gap, dot_over hm hd ha, scale_eq, Py.get_nat, mul_over hd]
  exact lex_scale (Rat.mul_pos (scaleOf_pos action) hd) (gap_eq hm hd ha) (by grind)

theorem certified (h : accepts (scale_model m) minimize policy e = true) :
    (0 : Rat) < e.d ∧ Certified m minimize policy (over e.g e.d) (over e.h e.d) (over e.w e.d) := by
  simp only [accepts, Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length, Py.all_range] at h
  obtain ⟨⟨hm, hd⟩, h⟩ := h
  have hd : (0 : Rat) < e.d := Rat.intCast_pos.2 hd
  have pos action := Rat.mul_pos (scaleOf_pos action) hd
  have on s (ne : nth m s ≠ []) := attains_map (xs := nth m s) (a := nth policy s) (minimize := minimize)
    (gap := fun action => finer_gap (scale_action action) e s) |>.1 <| by
      simpa [holds_at, ne, Function.comp_def] using h s (lt_of_nth_ne_nil ne)
  have chooses : Chooses m policy := fun s ne => ⟨(on s ne).1, (on s ne).2.1⟩
  refine ⟨hd, hm, chooses, fun s hs empty => ?_, fun s ne => ?_, fun s action ha => ?_⟩
  · have : nth e.g s = 0 ∧ nth e.h s = 0 := by simpa [holds_at, empty] using h s hs
    grind [over]
  · have := (on s ne).2.2.1
    rw [finer_gap_eq hm hd (taken_mem (chooses s ne)), mul_eq_zero_pos (pos _)] at this
    grind [lex]
  · have nested (x y z : Rat) : score minimize (lex (lex x y) z) ≤ 0 → Nested minimize x y z := by
      cases minimize <;> simp only [Nested, score_true, score_false] <;> grind [lex]
    have := (on s (List.ne_nil_of_mem ha)).2.2.2 _ ha
    rw [finer_gap_eq hm hd ha, score_mul, mul_nonpos_pos (pos _)] at this
    exact nested _ _ _ this

theorem relative_q_value_sound (hm : Valid m) (hd : (0 : Rat) < e.d) (ha : action ∈ nth m s) :
    Denotes (relative_q_value (scale_action action) e) (Q action 1 (over e.h e.d)) := by
  have pos := Rat.mul_pos (scaleOf_pos action) hd
  simp only [Denotes, relative_q_value, dot_over hm hd ha, scale_eq, reward_eq, Q_eq]
  refine ⟨pos, .trans ?_ (Rat.mul_div_cancel (Rat.ne_of_gt pos))⟩
  congr 1; grind

theorem lex_eq_zero {x y u v : Rat} : lex (x - u) (y - v) = 0 ↔ x = u ∧ y = v := by grind [lex]

/-- (x, y) ranks no better than (u, v), and if it ranks no worse either, they are equal. -/
theorem Nested.ranks {b : Bool} {x y z u v : Rat} (h : Nested b (x - u) (y - v) z) :
    (if b then u < x ∨ u = x ∧ v ≤ y else x < u ∨ x = u ∧ y ≤ v) ∧
    ((if b then x < u ∨ x = u ∧ y ≤ v else u < x ∨ u = x ∧ v ≤ y) → x = u ∧ y = v) := by
  cases b <;> simp only [Nested, score_true, score_false] at h <;> grind

theorem optimal_actions_sound (h : accepts (scale_model m) minimize policy e = true) (s : Nat) :
    BestBy minimize (nth m s).length
      (fun a b => RanksAtMost (over e.g e.d) (over e.h e.d) (nth (nth m s) a) (nth (nth m s) b))
      (optimal_actions (scale_model m) e s) := by
  have ⟨hd, hc⟩ := certified h
  intro i
  simp only [optimal_actions, Py.get_nat, nth_rows, List.map_map, mem_ties_map, Function.comp]
  refine exists_congr fun a => and_congr_right fun ha => and_congr_right fun _ => ?_
  have ne := List.ne_nil_of_mem (nth_mem ha)
  have next (action : Action) (g : Nat → Rat) : nextGain action g = P action g := rfl
  rw [gap_eq hc.valid hd (nth_mem ha), mul_eq_zero_pos (Rat.mul_pos (scaleOf_pos _) hd)]
  simp only [RanksAtMost, next, Q_eq]
  refine ⟨fun tie b hb => ?_, fun top => ?_⟩
  · have ⟨gain, bias⟩ := lex_eq_zero.1 tie
    simpa only [gain, bias, Rat.one_mul] using (hc.best s _ (nth_mem hb)).ranks.1
  · refine lex_eq_zero.2 ((hc.best s _ (nth_mem ha)).ranks.2 ?_)
    simpa only [hc.attained s ne, Rat.one_mul] using top _ (hc.chooses.lt ne)

end Kernel.LongRun
