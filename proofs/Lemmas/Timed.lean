import Lemmas.Durations
import Lemmas.Policies

/-! A given policy where actions take time: its mean times, and the leaking model. -/
namespace Kernel.Durations
open Spec Bellman
variable {m : Model} {s : Nat}

section Leaking
variable {kept : List (List Rat)} {sink : Nat}

theorem leaking_eq : leaking m kept sink = (List.range m.length).map (fun s => (List.range (nth m s).length).map fun a =>
    leaking_action (nth (nth m s) a) (nth (nth kept s) a) sink) ++ if sink = m.length then [[]] else [] := by
  simp only [leaking, Py.len_def, Py.eq_def, Int.natCast_inj, decide_eq_true_eq]
  simp only [Py.range, List.map_map, Function.comp_def, Py.get_nat, Int.toNat_natCast]
  split <;> simp

theorem leaking_length (hs : sink ≤ m.length) : (leaking m kept sink).length = max m.length (sink + 1) := by
  rw [leaking_eq]; split <;> simp <;> omega

theorem nth_leaking (s : Nat) : nth (leaking m kept sink) s =
    (List.range (nth m s).length).map fun a => leaking_action (nth (nth m s) a) (nth (nth kept s) a) sink := by
  rw [leaking_eq, nth, List.getD_eq_getElem?_getD]
  by_cases hs : s < m.length
  · simp [List.getElem?_append_left, hs]
  · rw [List.getElem?_append_right (by simpa using hs), nth_of_le (Nat.le_of_not_lt hs)]
    split <;> cases s - List.length _ <;> rfl

theorem expect_leaking (action : Action) (k : Rat) (f : Int × Rat → Rat) :
    expect (leaking_action action k sink) f = k * expect action f + (1 - k) * f (sink, R action) := by
  have scaled : expect (action.map fun o => (k * o.1, o.2.1, o.2.2)) f = k * expect action f := by
    induction action <;> simp <;> grind
  have reward : Py.sum (action.map fun o => o.1 * o.2.2) = R action := rfl
  simp only [leaking_action, Py.eq_def, decide_eq_true_eq]
  split
  · grind
  · simp only [expect_append, scaled, reward, expect_cons, expect_nil]; grind

theorem leaking_valid (hm : Valid m) (hs : sink ≤ m.length)
    (shares : ∀ s, ∀ a < (nth m s).length, 0 ≤ nth (nth kept s) a ∧ nth (nth kept s) a ≤ 1) :
    Valid (leaking m kept sink) := fun s action mem => by
  simp only [nth_leaking, List.mem_map, List.mem_range] at mem
  obtain ⟨a, ha, rfl⟩ := mem
  have ⟨outcomes, total⟩ := hm.within ha
  have ⟨low, high⟩ := shares s a ha
  refine ⟨fun o ho => ?_, by rw [expect_leaking, total]; grind⟩
  rw [leaking_length hs]
  unfold leaking_action at ho
  split at ho
  · have := outcomes o ho; grind
  · simp only [List.mem_append, List.mem_map, List.mem_singleton] at ho
    obtain ⟨x, hx, rfl⟩ | rfl := ho
    · have := outcomes x hx
      exact ⟨Rat.mul_nonneg low this.1, by grind⟩
    · grind

theorem ret_leaking {γ : Rat} {own : Nat → Nat → Rat} (terminal : nth m sink = [])
    (shares : ∀ s, ∀ a < (nth m s).length, own s a = nth (nth kept s) a * γ) (π : Policy) (n : Nat) (h : History) (s : Nat) :
    ret (leaking m kept sink) γ (fun _ => 0) π n h s = discountedBy m own π n h s := by
  have ended {s} (e : nth m s = []) n h : ret (leaking m kept sink) γ (fun _ => 0) π n h s = 0 := by
    rw [ret_terminal (by simp [nth_leaking, e]), Rat.mul_zero]
  have shift (k r v : Rat) : k * (r + γ * v) + (1 - k) * (r + γ * 0) = r + k * γ * v := by grind
  induction n generalizing h s with
  | zero => rfl
  | succ n ih =>
    by_cases e : nth m s = []
    · rw [ended e, discountedBy, if_pos e]
    rw [ret, discountedBy, if_neg e, if_neg (by simpa [nth_leaking])]
    refine congrArg (expect (π h s)) (funext fun a => ?_)
    by_cases ha : a < (nth m s).length
    · simp only [nth_leaking, nth_map_range ha, expect_leaking, Int.toNat_natCast, ended terminal]
      simp only [ih, shares s a ha, expect_add, expect_mul]
      exact shift ..
    · rw [nth_of_le (Nat.le_of_not_lt ha), nth_of_le (i := a) (by simpa [nth_leaking] using ha)]
      simp only [show (default : Action) = [] from rfl, expect_nil]

end Leaking

variable {chances times : List (List Rat)}

theorem nth_policy_times (hs : s < chances.length) (ne : nth times s ≠ []) :
    nth (nth (policy_times times chances) s) 0 = expect (nth chances s).zipIdx (nth (nth times s)) := by
  have ht := lt_of_nth_ne_nil ne
  have row : nth (policy_times times chances) s = [Py.sum (((nth chances s).zip (nth times s)).map fun x => x.1 * x.2)] := by
    rw [nth_eq_getElem (by simp [policy_times]; omega)]
    simp [policy_times, ← nth_eq_getElem hs, ← nth_eq_getElem ht, ne]
  rw [row]
  show Py.sum _ = _
  generalize nth chances s = cs
  generalize nth times s = own
  induction cs generalizing own with
  | nil => rfl
  | cons c cs ih =>
    have shift (g : Nat → Rat) : expect (cs.zipIdx (0 + 1)) g = expect cs.zipIdx fun a => g (a + 1) := by
      rw [List.zipIdx_succ]; simp only [expect, List.map_map]; rfl
    rw [List.zipIdx_cons, expect_cons, shift]
    cases own with
    | nil =>
      rw [show (expect cs.zipIdx fun a => nth [] (a + 1)) = _ from (ih []).symm]
      simp [Py.sum, nth, Rat.add_zero, show (default : Rat) = 0 from rfl]
    | cons t own => exact congrArg (c * t + ·) (ih own)

/-- The equations need only hold on average over the draw. Time and next gain may then be correlated, but only in a
step that changes the gain, and a multiple of g² in the potential pays for that. -/
theorem rate_of_mixture {time : Nat → Nat → Rat} {g h : Nat → Rat} {π : Policy} (hm : Valid m)
    (takes : ∀ s, ∀ a < (nth m s).length, 0 < time s a) (terminal : ∀ s < m.length, nth m s = [] → g s = 0) (hπ : Legal m π)
    (equations : ∀ past s, nth m s ≠ [] → expect (π past s) (fun a => P (nth (nth m s) a) g) = g s ∧
      expect (π past s) (fun a => R (nth (nth m s) a)) + expect (π past s) (fun a => P (nth (nth m s) a) h) =
        expect (π past s) (time s) * g s + h s)
    (hs : s < m.length) (b : Bool) : RateNoBetter m time b π s (g s) := by
  have ⟨ε, pos, small⟩ := (small_for_all (m := m) (p := fun s a ε => ∀ t < m.length,
      ε * score b (time s a * (g s - g t)) ≤ (g t - g s) * (g t - g s)) fun s a _ => .states fun t _ => by
    by_cases same : g t = g s
    · exact .of_pos (by simp [same, Rat.sub_self])
    have := @Rat.mul_pos (g t - g s) (g t - g s)
    have := @Rat.mul_pos (g s - g t) (g s - g t)
    exact (ForSmall.mul_lt (by grind) _).mono fun _ _ => Rat.le_of_lt).witness
  refine rate_of_potential hm takes terminal hπ (fun t => h t - score b (ε⁻¹ * (g t * g t))) (fun past s ne T _ => ?_) hs
  have draw := hπ past s ne
  refine Rat.le_trans (b := score b (expect (π past s) fun a => Q (nth (nth m s) a) 1 fun t =>
    h t + (T - score b (2 * ε⁻¹ * g s)) * g t + (score b (ε⁻¹ * (g s * g s)) - g s * time s a))) ?_ ?_
  · rw [score_expect, score_expect]
    refine draw.mono fun a ha => ?_
    refine Rat.le_trans (Q_le (c := 0) (hm.within ha) (by decide) fun t ht => ?_) (by rw [Rat.mul_zero, Rat.add_zero]; exact Rat.le_refl)
    have := Rat.mul_le_mul_of_nonneg_left (small s a ha t ht) (Rat.le_of_lt (Rat.inv_pos.2 pos))
    rw [← Rat.mul_assoc, Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)] at this
    cases b <;> simp only [score_true, score_false] at this ⊢ <;> grind
  · rw [draw.congr fun a ha => by rw [Q_eq, P_add, P_add, P_mul, P_const (hm.within ha)]]
    have ⟨gain, bias⟩ := equations past s ne
    simp only [expect_add, expect_sub, expect_mul, draw.const, gain]
    cases b <;> simp only [score_true, score_false] <;> grind

theorem Rated.of_policy_model {b : Bool} {policy : List Int} {g h : Nat → Rat} (hm : Valid m) (hc : Draws m chances)
    (takes : ∀ s, ∀ a < (nth m s).length, 0 < nth (nth times s) a)
    (rated : Rated (policy_model m chances) (fun s => nth (nth (policy_times times chances) s)) b policy g h)
    (hs : s < m.length) (side : Bool) : RateNoBetter m (fun s => nth (nth times s)) side (randomly chances) s (g s) := by
  refine rate_of_mixture (h := h) hm takes (fun s hs e =>
    (rated.terminal s (policy_model_length hc ▸ hs) ((policy_model_terminal hc hs).2 e)).1) hc.2 (fun _ s ne => ?_) hs side
  have hs := lt_of_nth_ne_nil ne
  have row := (nth_policy_model hc hs).trans (if_neg ne)
  have only : (nth policy s).toNat = 0 := by simpa [row] using rated.chooses.lt (s := s) (by simp [row])
  have timed : nth times s ≠ [] := fun e => absurd (takes s 0 (List.length_pos_iff.2 ne)) (by rw [e]; decide)
  have := rated.attained s (by simp [row])
  rw [taken, only, row, show nth [mixture (nth m s) _] 0 = mixture _ _ from rfl, nth_policy_times (hc.1 ▸ hs) timed] at this
  simpa only [P, R, randomly, ← expect_mixture] using this

end Kernel.Durations
