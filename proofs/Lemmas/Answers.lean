import Lemmas.Greedy
import Lemmas.Questions

/-! Q-values and the best actions, for every kind of question. -/
namespace Kernel.Questions
open Spec Scaling
variable {q : Question} {c : Claim} {k : Nat}

/-- `ratios` stands for `X 0`, …, `X (n - 1)`. -/
def Lists (ratios : List (Rat × Rat)) (n : Nat) (X : Nat → Extended) : Prop :=
  ratios.length = n ∧ ∀ a < n, Represents (nth ratios a) (X a)

theorem Lists.rows {m : Model} {s : Nat} {f : Int × Int × List (Int × Int) → Rat × Rat} {X : Nat → Extended}
    (h : ∀ a < (nth m s).length, Represents (f (scale_action (nth (nth m s) a))) (X a)) :
    Lists ((Py.get (scale_model m).rows s).map f) (nth m s).length X := by
  rw [Py.get_nat, nth_rows, List.map_map]
  exact ⟨List.length_map _, fun a ha => nth_map (β := Rat × Rat) ha ▸ h a ha⟩

theorem Lists.timed {m : Model} {s : Nat} {own : List (List Rat)} {X : Nat → Extended}
    (f : Int × Int × List (Int × Int) → Rat → Rat × Rat)
    (h : ∀ a < (nth m s).length, Represents (f (scale_action (nth (nth m s) a)) (nth (nth own s) a)) (X a)) :
    Lists ((Py.range (Py.len (Py.get (scale_model m).rows s))).map fun a =>
      f (Py.get (Py.get (scale_model m).rows s) a) (Py.get (Py.get own s) a)) (nth m s).length X := by
  simp only [Py.get_nat, nth_rows, Py.len_def, List.length_map]
  rw [Py.map_range fun _ _ => rfl]
  exact ⟨by simp, fun a ha => by simpa only [nth_map_range ha, Py.get_nat, nth_map ha] using h a ha⟩

theorem get_pred {α : Type} [Inhabited α] (xs : List α) (pos : 0 < k) : Py.get xs (k + -1) = nth xs (k - 1) := by
  rw [← Py.get_nat]; congr 1; omega

theorem get_step {ms : List Model} (hk : 0 < k ∧ k ≤ ms.length) :
    Py.get (ms.map scale_model) (k + -1) = scale_model (nth ms (k - 1)) := by
  rw [get_pred _ hk.1, nth_map (by omega)]

theorem sub_zero (x : Rat) : x - 0 = x := by grind

theorem relative_q_values_sound (hm : Valid q.model) (hd : (0 : Rat) < c.d) (s : Nat) :
    Lists (relative_q_values q.problem c s) (nth q.model s).length fun a => .finite (q.relativeQ c s a) := by
  obtain ⟨kind⟩ := q
  cases kind
  case averageOverTime =>
    exact .timed (Durations.relative_q_value · · (rates c) s) fun _ ha =>
      Durations.relative_q_value_sound (c := rates c) hm hd (nth_mem ha)
  all_goals
    simp only [Question.relativeQ, sub_zero]
    exact .rows fun _ ha => LongRun.relative_q_value_sound (e := expansion c) hm hd (nth_mem ha)

theorem q_values_sound (hk : q.Acts k) (hm : Valid (q.modelAt k)) (positive : 0 < c.d) (s : Nat) :
    Lists (q_values q.problem c k s) (nth (q.modelAt k) s).length (q.Q c k s) := by
  have hd := Rat.intCast_pos.2 positive
  obtain ⟨kind, _, _, ms, γ, _, goal, avoid⟩ := q
  cases kind
  case horizon =>
    show Lists (Discounted.q_values (Py.get (ms.map scale_model) _) γ (Py.get c.x _) c.d s) _ _
    rw [get_step hk, get_pred _ hk.1]
    exact Discounted.q_values_denote hm positive
  case reachWithin =>
    show Lists (Reach.q_values (Py.get (ms.map scale_model) _) goal avoid ⟨Py.get c.x _, c.d, c.rank⟩ s) _ _
    rw [get_step hk, get_pred _ hk.1]
    exact Reach.q_values_sound (c := ⟨_, c.d, c.rank⟩) hm hd s
  all_goals obtain rfl : k = 0 := hk
  case discounted => exact Discounted.q_values_denote (x := nth c.x 0) hm positive
  case reach => exact Reach.q_values_sound (c := chances c 0) hm hd s
  case «until» => exact .rows fun _ ha => Until.q_value_sound (c := sums c) hm hd (nth_mem ha)
  case total =>
    refine .rows fun _ ha => ?_
    simp only [Question.Q, Question.relativeQ, sub_zero]
    exact LongRun.total_q_value_sound (e := expansion c) hm hd (nth_mem ha)
  case discountedByAction =>
    exact .timed (Durations.q_value · · (nth c.x 0) c.d) fun _ ha => Durations.q_value_sound hm hd (nth_mem ha)
  all_goals exact relative_q_values_sound (by exact hm) hd s

theorem greedy_in_the_long_run (hm : Valid q.model) (hd : (0 : Rat) < c.d) (s : Nat) :
    let gains : List (Rat × Rat) := (Py.get (scale_model q.model).rows s).map fun row => (dot row.2.2 (nth c.x 0), row.1)
    let gain a := P (nth (nth q.model s) a) (over (nth c.x 0) c.d)
    BestBy q.minimize (nth q.model s).length
      (fun a b => gain a < gain b ∨ gain a = gain b ∧ q.relativeQ c s a ≤ q.relativeQ c s b)
      (best_among (best_among (Py.range (Py.len gains)) gains q.minimize) (relative_q_values q.problem c s) q.minimize) := by
  intro gains gain
  have ⟨length, first⟩ : Lists gains (nth q.model s).length fun a => .finite (c.d * gain a) := .rows fun a ha => by
    have pos := scaleOf_pos (nth (nth q.model s) a)
    simp only [Represents, Denotes, hm.dot (nth_mem ha), scale_eq, gain, P_over]
    exact ⟨pos, by grind⟩
  have same (x y : Rat) : c.d * x = c.d * y ↔ x = y := by simp only [Rat.le_antisymm_iff, mul_le_mul_pos hd]
  have := mem_best_of_best (b := q.minimize) first (relative_q_values_sound hm hd s).2
  rw [Py.len_def, show gains.length = _ from length]
  simpa only [Rat.mul_lt_mul_left hd, same] using this

theorem greedy_actions_sound (hk : q.Acts k) (hm : Valid (q.modelAt k)) (hd : 0 < c.d) (s : Nat) :
    BestBy q.minimize (nth (q.modelAt k) s).length (q.AtMost c k s) (greedy_actions q.problem c k s) := by
  have ⟨length, each⟩ := q_values_sound hk hm hd s
  have plain := mem_best_of_all (b := q.minimize) each
  conv at plain => arg 4; rw [← length]
  have long hm := greedy_in_the_long_run (q := q) hm (Rat.intCast_pos.2 hd) s
  obtain ⟨kind⟩ := q
  cases kind
  case total | average | averageOverTime => exact long hm
  all_goals exact plain

theorem _root_.Spec.Maximisers.bestBy {b : Bool} {n : Nat} {x : Nat → Rat} {chosen : List Int} (h : Maximisers b n x chosen) :
    BestBy b n (fun a a' => Extended.le (.finite (x a)) (.finite (x a'))) chosen := fun i => by
  cases b <;> simp [h i, Extended.le]

theorem optimal_actions_sound (h : accepts q.problem c = true) (hk : q.Acts k) (s : Nat) :
    BestBy q.minimize (nth (q.modelAt k) s).length (q.AtMost c k s) (optimal_actions q.problem c k s) := by
  have hd := (well_formed h).1
  have greedy hm := greedy_actions_sound hk hm hd s
  rw [accepts_eq] at h
  obtain ⟨kind, b, _, ms, γ⟩ := q
  cases kind <;> dsimp only at h
  case horizon =>
    have pos := hk.1
    have lt : k - 1 < ms.length := Nat.sub_one_lt_of_le pos hk.2
    have ⟨fit, _, _, stage⟩ := Schedule.accepts_sum_iff.1 h
    have ⟨hm, size⟩ := (Schedule.fits_iff.1 fit).2 _ lt
    show BestBy b _ _ (Horizon.optimal_actions (Py.get (ms.map scale_model) _) γ (Py.get c.x k) (Py.get c.x _) c.d s)
    simp only [get_step hk, get_pred c.x pos, Horizon.optimal_actions, Py.get_nat, nth_rows]
    refine (Discounted.ties_gaps (a := nth (nth c.policies (k - 1)) s) hm hd fun e => ?_).bestBy
    have := (stage _ lt s (size ▸ lt_of_nth_ne_nil e)).2 e
    rwa [Nat.sub_add_cancel pos] at this
  case reachWithin =>
    exact greedy ((Schedule.reach_sound h).1 _ (Nat.sub_one_lt_of_le hk.1 hk.2)).1
  all_goals obtain rfl : k = 0 := hk
  case discounted => exact (Discounted.optimal_actions_maximise h s).bestBy
  case reach => exact (Reach.optimal_actions_sound h s).bestBy
  case «until» => exact Until.optimal_actions_sound h s
  case averageOverTime => exact Durations.rate_ties h s
  case discountedByAction => exact (Durations.discounted_ties h s).bestBy
  all_goals
    unfold Question.AtMost
    simp only [Question.relativeQ, sub_zero]
    exact LongRun.optimal_actions_sound h s

end Kernel.Questions
