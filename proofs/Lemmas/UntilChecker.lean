import Kernel.Until
import Lemmas.Until

/-! From `kernel/until.py`'s integer arithmetic to what it says of the unscaled model. -/
namespace Kernel.Until
open Spec Scaling
variable {m : Model} {goal : List Bool} {minimize : Bool} {policy : List Int} {c : Sums} {n s : Nat} {action : Action}

theorem stays_finite_iff (ha : Within n action) :
    stays_finite (scale_action action) c = true ↔ StaysFinite (nth c.infinite) action := by
  have := not_congr (exists_term ha (p := fun t => Py.get c.infinite t = true))
  simp only [stays_finite, Py.foldl_or, Bool.false_or, Bool.not_eq_true', ← Bool.not_eq_true, Py.any_map,
    Bool.and_eq_true, decide_eq_true_eq]
  exact this.trans (by simp [StaysFinite])

theorem may_miss_sound (ha : Within n action) (h : may_miss (scale_action action) c s = true) :
    MayMiss (nth c.infinite) (nth c.rank) s action := by
  simp [may_miss, Py.any_map, Py.all_map, -Prod.forall, -Prod.exists, and_assoc] at h
  refine h.imp (fun h => ?_) fun h t leads => ?_
  · simpa using (exists_term ha (p := fun t => Py.get c.infinite t = true ∧ Py.get c.rank t < nth c.rank s)).1 h
  · have ⟨term, mem, pos, e⟩ := (exists_term ha (p := (· = (t : Int)))).2 ⟨t, leads, rfl⟩
    simpa [e] using h term mem pos

theorem gap_sign (hm : Valid m) (hd : (0 : Rat) < c.d) (ha : action ∈ nth m s) :
    (StaysFinite (nth c.infinite) action →
      gap (scale_action action) c s = scaleOf action * c.d * (Q action 1 (over c.x c.d) - over c.x c.d s)) ∧
    (¬StaysFinite (nth c.infinite) action → gap (scale_action action) c s = 1) := by
  simp only [← stays_finite_iff (hm s _ ha), gap, hm.dot ha, reward_eq, scale_eq, Py.get_nat, Q_eq, P_over, over]
  grind

theorem continues (hm : Valid m) (hd : (0 : Rat) < c.d)
    (h : Gaps.attains ((nth m s).map fun action => gap (scale_action action) c s) (nth policy s) minimize = true)
    (falls : ∀ action ∈ nth m s, minimize = false ∨ action = taken m policy s →
      Reach.descends (scale_action action) c.rank s = true) :
    Continues m (nth c.infinite) minimize policy (over c.x c.d) (nth c.rank) s := by
  have ⟨a₀, a₁, zero, best⟩ := attains_map.1 h
  have pos action := Rat.mul_pos (scaleOf_pos action) hd
  have ⟨finite, leaves⟩ := gap_sign hm hd (taken_mem ⟨a₀, a₁⟩)
  have stays := Classical.byContradiction (mt leaves (by rw [zero]; decide))
  refine ⟨?_, fun action ha stays => ?_, fun action ha which => ⟨?_, ?_⟩⟩
  · rw [finite stays, mul_eq_zero_pos (pos _)] at zero; grind
  · have := best _ ha
    rw [(gap_sign hm hd ha).1 stays, score_mul, mul_nonpos_pos (pos _), score_sub] at this; grind
  · rcases which with rfl | rfl
    · exact Classical.byContradiction fun leaves => absurd ((gap_sign hm hd ha).2 leaves ▸ best _ ha) (by decide)
    · exact stays
  · exact (Reach.descends_iff (hm s _ ha) _).1 (falls _ ha which)

theorem certified (h : accepts (scale_model m) goal minimize policy c = true) :
    (0 : Rat) < c.d ∧ Certified m (nth goal) (nth c.infinite) minimize policy (over c.x c.d) (nth c.rank) := by
  simp only [accepts, Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length, Py.all_range] at h
  obtain ⟨⟨hm, hd⟩, h⟩ := h
  have hd : (0 : Rat) < c.d := Rat.intCast_pos.2 hd
  have on s (hg : nth goal s = false) (ne : nth m s ≠ []) := by
    have := h s (lt_of_nth_ne_nil ne)
    simp [holds_at, never_negative, Py.foldl_and, hg, ne, Py.all_map, -Prod.forall, Function.comp_def] at this
    exact this
  have row s (hg : nth goal s = false) (ne : nth m s ≠ []) :
      Py.get ((nth m s).map scale_action) (nth policy s) = scale_action (taken m policy s) := by
    have := (on s hg ne).1.1
    rw [Py.get_of_nonneg _ this.1, nth_map (by omega)]
  refine ⟨hd, hm, fun s hg ne => (on s hg ne).1.1, fun s hg action ha => ?_, fun s hs hg => ?_, fun s hs hg e => ?_,
    fun s hg hi action ha which => ?_, fun s hg ne hi => ?_⟩
  · have := Rat.intCast_nonneg.2 ((on s hg (List.ne_nil_of_mem ha)).1.2 _ ha)
    exact (mul_le_mul_pos (scaleOf_pos action)).1 (by simpa [R] using this)
  · have : nth c.infinite s = false ∧ nth c.x s = 0 := by simpa [holds_at, hg] using h s hs
    grind [over]
  · simpa [holds_at, hg, e] using h s hs
  · have ne := List.ne_nil_of_mem ha
    have := (on s hg ne).2
    rw [if_pos hi, row s hg ne] at this
    exact may_miss_sound (hm s _ ha) (this _ (by grind))
  · have := (on s hg ne).2
    rw [if_neg (by simp [hi]), row s hg ne] at this
    exact continues hm hd this.1 fun action ha which => this.2 _ (by grind)

open Classical in
theorem untilQ_eq {goal infinite : Nat → Bool} {x : Nat → Rat} : untilQ goal infinite x s action =
    if goal s then .finite 0 else if StaysFinite infinite action then .finite (Q action 1 x) else .posInf := by
  have : StaysFinite infinite action ↔ ¬∃ o ∈ action, 0 < o.1 ∧ infinite o.2.1.toNat = true :=
    ⟨fun h ⟨o, ho, pos, inf⟩ => by simp [h _ ⟨o, ho, pos, rfl⟩] at inf,
      fun h t ⟨o, ho, pos, e⟩ => Bool.eq_false_iff.2 fun inf => h ⟨o, ho, pos, e ▸ inf⟩⟩
  simp only [untilQ, this, ite_not]

/-- The Bellman equation: the policy's Q-value is the value, and none is better. -/
theorem Certified.bellman {goal infinite : Nat → Bool} {x : Nat → Rat} {rank : Nat → Int}
    (hc : Certified m goal infinite minimize policy x rank) (ne : nth m s ≠ []) :
    (∃ action ∈ nth m s, untilQ goal infinite x s action = infiniteAt infinite x s) ∧ ∀ action ∈ nth m s,
      if minimize then (infiniteAt infinite x s).le (untilQ goal infinite x s action)
      else (untilQ goal infinite x s action).le (infiniteAt infinite x s) := by
  simp only [untilQ_eq, infiniteAt]
  cases hg : goal s
  · have mem := taken_mem (hc.chooses s hg ne)
    cases hi : infinite s
    · have on := hc.continues s hg ne hi
      refine ⟨⟨_, mem, by simp [(on.proceeds _ mem (.inr rfl)).1, on.attained]⟩, fun action ha => ?_⟩
      have best := on.best _ ha
      have proceeds := on.proceeds _ ha
      by_cases stays : StaysFinite infinite action <;> cases minimize <;> simp_all [Extended.le]
    · have leaves action (ha : action ∈ nth m s) (which : minimize = true ∨ action = taken m policy s) :
          ¬StaysFinite infinite action := by
        have := exists_leads (hc.valid s _ ha)
        have := hc.misses s hg hi action ha which
        grind [MayMiss, StaysFinite]
      refine ⟨⟨_, mem, by simp [leaves _ mem (.inr rfl)]⟩, fun action ha => ?_⟩
      cases minimize
      · simp [Extended.le]
      · simp [Extended.le, leaves _ ha (.inl rfl)]
  · simpa [hc.done s (lt_of_nth_ne_nil ne) hg, Extended.le] using List.exists_mem_of_ne_nil _ ne

/-- Cross-multiplying tells whether two values are equal, unless they are opposite infinities. -/
theorem cross_eq {p q : Rat × Rat} {u v : Extended} (hp : Represents p u) (hq : Represents q v) (hu : u ≠ .negInf)
    (hv : v ≠ .negInf) : p.1 * q.2 = q.1 * p.2 ↔ u = v := by
  cases u <;> cases v <;> simp only [Represents, Denotes] at hp hq <;> grind

variable (h : accepts (scale_model m) goal minimize policy c = true)
include h

theorem sound : Valid m ∧ 0 < c.d ∧ NonnegativeRewards m (nth goal) ∧ ChoosesUntil m (nth goal) policy ∧
    UntilOptimal m (nth goal) minimize (always policy) (infiniteAt (nth c.infinite) (over c.x c.d)) :=
  have ⟨hd, hc⟩ := certified h
  ⟨hc.valid, Rat.intCast_pos.1 hd, hc.rewards, hc.chooses, hc.optimal⟩

theorem value_sound (s : Nat) : Represents (value c s) (infiniteAt (nth c.infinite) (over c.x c.d) s) := by
  cases hi : nth c.infinite s <;> simp +decide [value, infiniteAt, hi, Represents, Denotes, over, (certified h).1]

omit h in
theorem q_value_sound (hm : Valid m) (hd : (0 : Rat) < c.d) (ha : action ∈ nth m s) :
    Represents (q_value (scale_action action) goal c s) (untilQ (nth goal) (nth c.infinite) (over c.x c.d) s action) := by
  have pos := scaleOf_pos action
  simp only [untilQ_eq, q_value, Py.get_nat, hm.dot ha, reward_eq, scale_eq]
  split
  · exact ⟨by decide, by grind⟩
  by_cases stays : StaysFinite (nth c.infinite) action <;>
    simp only [stays_finite_iff (hm s _ ha), stays, if_true, if_false]
  · exact ⟨Rat.mul_pos pos hd, by rw [Q_eq, P_over]; grind⟩
  · exact ⟨rfl, by decide⟩

theorem optimal_actions_sound (s : Nat) :
    let q a := untilQ (nth goal) (nth c.infinite) (over c.x c.d) s (nth (nth m s) a)
    BestBy minimize (nth m s).length (fun a b => (q a).le (q b)) (optimal_actions (scale_model m) goal c s) := by
  intro q i
  have tie a (ha : a < (nth m s).length) := cross_eq
    (q_value_sound (goal := goal) (certified h).2.valid (certified h).1 (nth_mem ha)) (value_sound h s)
    (by rw [untilQ_eq]; grind) (by grind [infiniteAt])
  have best a (ha : a < (nth m s).length) : q a = infiniteAt (nth c.infinite) (over c.x c.d) s ↔
      ∀ b < (nth m s).length, if minimize then (q a).le (q b) else (q b).le (q a) := by
    have ⟨⟨_, mem, attained⟩, best⟩ := (certified h).2.bellman (List.ne_nil_of_mem (nth_mem ha))
    obtain ⟨b, hb, rfl⟩ := mem_iff_nth.1 mem
    have antisymm (u v : Extended) : u.le v → v.le u → u = v := by
      cases u <;> cases v <;> simp [Extended.le]; exact Rat.le_antisymm
    refine ⟨fun e b hb => e ▸ best _ (nth_mem hb), fun top => ?_⟩
    have top := top b hb
    have best := best _ (nth_mem ha)
    rw [show q b = _ from attained] at top
    cases minimize
    · exact antisymm _ _ best top
    · exact antisymm _ _ top best
  simp only [optimal_actions, List.map_id', List.mem_filter, Py.len_def, Py.mem_range, Py.get_nat, nth_rows,
    List.map_map, List.length_map, Py.eq_def, decide_eq_true_eq, Py.first_pair, Py.second_pair]
  constructor
  · rintro ⟨⟨a, ha, rfl⟩, e⟩
    rw [Py.get_nat, nth_map ha] at e
    exact ⟨a, ha, rfl, (best a ha).1 ((tie a ha).1 e)⟩
  · rintro ⟨a, ha, rfl, top⟩
    rw [Py.get_nat, nth_map ha]
    exact ⟨⟨a, ha, rfl⟩, (tie a ha).2 ((best a ha).2 top)⟩

end Kernel.Until
