import Kernel.Reach
import Lemmas.Ranking

/-! Soundness of the reachability checker. -/
namespace Kernel.Reach
open Spec Scaling

section
variable {m : Model} {goal avoid : Nat → Bool} {π : Policy} {b : Bool} {s : Nat}

theorem reaches_goal (hs : goal s = true) (n : Nat) (h : History) : reaches m goal avoid π n h s = 1 := by
  cases n <;> simp [reaches, hs]

theorem reaches_stuck (hs : goal s = false) (stuck : avoid s ∨ nth m s = []) (n : Nat) (h : History) :
    reaches m goal avoid π n h s = 0 := by
  cases n <;> simp [reaches, hs, stuck]

theorem reaches_succ (hs : goal s = false) (go : ¬(avoid s ∨ nth m s = [])) (n : Nat) (h : History) :
    reaches m goal avoid π (n + 1) h s = advance m π 0 (reaches m goal avoid π n) h s := by
  simp only [reaches, advance, hs, go, Bool.false_eq_true, if_false, Rat.zero_mul, Rat.zero_add]

/-- A vector that holds at the start, and that no step of `π` beats, bounds the probability for every `n`. -/
theorem reaches_le (hm : Valid m) (V : Nat → Rat)
    (start : ∀ s < m.length, score b (if goal s then 1 else 0) ≤ score b (V s))
    (step : ∀ s, goal s = false → ¬(avoid s ∨ nth m s = []) →
      Plays m π s fun action => score b (P action V) ≤ score b (V s)) :
    ∀ n h, ∀ s < m.length, score b (reaches m goal avoid π n h s) ≤ score b (V s) := by
  intro n
  induction n with
  | zero => exact fun _ => start
  | succ n ih =>
    intro h s hs
    have start := start s hs
    cases hg : goal s
    · by_cases stuck : avoid s ∨ nth m s = []
      · simpa [reaches_stuck hg stuck, hg] using start
      rw [reaches_succ hg stuck]
      exact (step s hg stuck).advance_le hm V (fun _ _ t ht _ h => ih h t ht) (by simp [Rat.zero_add])
    · simpa [reaches_goal hg, hg] using start

theorem reaches_nonneg (hm : Valid m) (hπ : LegalUntil m (fun s => goal s || avoid s) π) (n : Nat) (h : History)
    (hs : s < m.length) : 0 ≤ reaches m goal avoid π n h s :=
  Rat.neg_le_neg_iff.1 <| reaches_le (b := true) hm (fun _ => 0) (by grind [score])
    (fun s _ _ => hπ.plays (by grind) (by grind) fun _ ha => by simp [P_const (hm s _ ha)]) n h s hs

theorem noBetter_of_le {u : Nat → Rat} {v : Rat} (h : ∀ n, score b (u n) ≤ score b v) : NoBetter b u v :=
  fun _ _ => ⟨0, fun n _ => by have := h n; grind⟩

end

variable {m : Model} {goal avoid : List Bool} {minimize : Bool} {policy : List Int} {c : Chances} {s : Nat}

@[simp] theorem all_descend_eq (rows : List (Int × Int × List (Int × Int))) (rank : List Int) (s : Int) :
    all_descend rows rank s = Py.all (rows.map (descends · rank s)) := by
  simp only [all_descend, Py.foldl_and, Bool.true_and]

theorem descends_iff {n : Nat} {action : Action} (ha : Within n action) (rank : List Int) :
    descends (scale_action action) rank s = true ↔ Descends (nth rank) s action := by
  simpa only [descends, Py.foldl_or, Bool.false_or, Py.any_map, Bool.and_eq_true, decide_eq_true_eq, Py.get_nat,
    Descends] using
    exists_term ha (p := fun t => Py.get rank t < nth rank s)

/-- What an accepted certificate says of a state where the run goes on. -/
structure Continues (m : Model) (minimize : Bool) (policy : List Int) (x : Nat → Rat) (rank : Nat → Int) (s : Nat) :
    Prop where
  chooses : 0 ≤ nth policy s ∧ nth policy s < (nth m s).length
  attained : P (taken m policy s) x = x s
  best : ∀ action ∈ nth m s, score minimize (P action x) ≤ score minimize (x s)
  descends : x s ≠ 0 → ∀ action ∈ nth m s, minimize = true ∨ action = taken m policy s → Descends rank s action

/-- What an accepted certificate says, of the unscaled model. -/
structure Certified (m : Model) (goal avoid : Nat → Bool) (minimize : Bool) (policy : List Int) (x : Nat → Rat)
    (rank : Nat → Int) : Prop where
  valid : Valid m
  won : ∀ s < m.length, goal s = true → x s = 1
  lost : ∀ s < m.length, goal s = false → avoid s ∨ nth m s = [] → x s = 0
  continues : ∀ s, goal s = false → ¬(avoid s ∨ nth m s = []) → Continues m minimize policy x rank s

theorem gaps_eq (hm : Valid m) (hd : (0 : Rat) < c.d) : gaps ((nth m s).map scale_action) c.x s =
    (nth m s).map fun action => scaleOf action * c.d * (P action (over c.x c.d) - over c.x c.d s) := by
  rw [gaps, List.map_map]
  refine List.map_congr_left fun action ha => ?_
  simp only [Function.comp, hm.dot ha, scale_eq, Py.get_nat, P_over, over]; grind

theorem is_greedy_gaps {rows : List (Int × Int × List (Int × Int))} {a : Int} :
    Gaps.is_greedy rows a minimize 0 c.x (nth c.x s) = Gaps.attains (gaps rows c.x s) a minimize := by
  simp [is_greedy_eq, gaps, Rat.zero_add, Rat.sub_eq_add_neg]

theorem certified (h : accepts (scale_model m) goal avoid minimize policy c = true) :
    (0 : Rat) < c.d ∧ Certified m (nth goal) (nth avoid) minimize policy (over c.x c.d) (nth c.rank) := by
  simp only [accepts, Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length, Py.all_range] at h
  obtain ⟨⟨hm, hd⟩, h⟩ := h
  have hd : (0 : Rat) < c.d := Rat.intCast_pos.2 hd
  have pos action := Rat.mul_pos (scaleOf_pos action) hd
  refine ⟨hd, hm, fun s hs hg => ?_, fun s hs hg stuck => ?_, fun s hg go => ?_⟩
  · have : nth c.x s = c.d := by simpa [holds_at, hg] using h s hs
    grind [over]
  · have : nth c.x s = 0 := by simpa [holds_at, hg, stuck] using h s hs
    grind [over]
  · have h := h s (lt_of_nth_ne_nil (not_or.1 go).2)
    simp [holds_at, hg, go, is_greedy_gaps, gaps_eq hm hd, attains_map, score_mul, mul_nonpos_pos (pos _),
      mul_eq_zero_pos (pos _), score_sub, Py.all_map, -Prod.forall] at h
    obtain ⟨⟨a₀, a₁, attained, best⟩, falls⟩ := h
    refine ⟨⟨a₀, a₁⟩, by grind, by grind, fun ne action ha which => (descends_iff (hm s _ ha) _).1 ?_⟩
    refine falls.resolve_left (by grind [over]) _ ?_
    rw [Py.get_of_nonneg _ a₀, nth_map (by omega)]
    grind

namespace Certified
variable {goal avoid : Nat → Bool} {x : Nat → Rat} {rank : Nat → Int} {π : Policy}
  (hc : Certified m goal avoid minimize policy x rank)
include hc

theorem chooses : ChoosesUntil m (fun s => goal s || avoid s) policy :=
  fun s _ _ => (hc.continues s (by grind) (by grind)).chooses

/-- The policy can't stay for ever among the states where `x` isn't 0, so `x` is a mean of 0s and 1s. -/
theorem nonneg (hs : s < m.length) : 0 ≤ x s := by
  refine Tends.le (b := false) (u := fun _ => 0) (fun ε _ => ⟨0, by grind [Rat.abs]⟩) ?_
  refine noBetter_of_descends (π := always policy) hc.valid rank (fun _ => True) 0 (fun _ _ _ => 0) (by simp) ?_ s hs ⟨⟩
  intro s hs _
  by_cases sign : 0 ≤ x s
  · exact .inl fun _ _ => sign
  have hg : goal s = false := by have := hc.won s hs; grind
  have on := hc.continues s hg (by have := hc.lost s hs; grind)
  have mem := taken_mem on.chooses
  exact .inr ⟨fun _ _ => by simp [advance, always, Rat.add_zero, (hc.valid s _ mem).const],
    .always on.chooses ⟨on.descends (by grind) _ mem (.inr rfl), by simp, by simp [on.attained, Rat.zero_add]⟩⟩

theorem upper (step : ∀ s, goal s = false → ¬(avoid s ∨ nth m s = []) → Plays m π s (P · x ≤ x s))
    (hs : s < m.length) : NoBetter false (reaches m goal avoid π · [] s) (x s) :=
  noBetter_of_le fun n => reaches_le hc.valid x
    (fun s hs => by have := hc.nonneg hs; have := hc.won s hs; grind [score]) step n [] s hs

theorem lower (hπ : LegalUntil m (fun s => goal s || avoid s) π)
    (step : ∀ s, goal s = false → ¬(avoid s ∨ nth m s = []) → x s ≠ 0 →
      Plays m π s fun action => Descends rank s action ∧ x s ≤ P action x)
    (hs : s < m.length) : NoBetter true (reaches m goal avoid π · [] s) (x s) := by
  refine noBetter_of_descends (π := π) hc.valid rank (fun _ => True) 0 (reaches m goal avoid π) (fun _ _ => rfl)
    ?_ s hs ⟨⟩
  intro s hs _
  cases hg : goal s
  · by_cases zero : x s = 0
    · exact .inl fun n h => zero ▸ Rat.neg_le_neg (reaches_nonneg hc.valid hπ n h hs)
    have go := mt (hc.lost s hs hg) zero
    exact .inr ⟨reaches_succ hg go, (step s hg go zero).mono (by grind [score])⟩
  · exact .inl (by simp [reaches_goal hg, hc.won s hs hg])

theorem optimal : ReachOptimal m goal avoid minimize (always policy) x := by
  refine ⟨hc.chooses.legal, fun s hs => ⟨tends_iff.2 fun b => ?_, fun σ hσ => ?_⟩⟩
  · cases b
    · refine hc.upper (fun s hg go => ?_) hs
      have on := hc.continues s hg go
      exact .always on.chooses (by simp [on.attained])
    · refine hc.lower hc.chooses.legal (fun s hg go ne => ?_) hs
      have on := hc.continues s hg go
      exact .always on.chooses ⟨on.descends ne _ (taken_mem on.chooses) (.inr rfl), by simp [on.attained]⟩
  · cases minimize
    · exact hc.upper (fun s hg go => hσ.plays (by grind) (by grind) (hc.continues s hg go).best) hs
    · refine hc.lower hσ (fun s hg go ne => hσ.plays (by grind) (by grind) fun action ha => ?_) hs
      have on := hc.continues s hg go
      exact ⟨on.descends ne _ ha (.inl rfl), Rat.neg_le_neg_iff.1 (on.best _ ha)⟩

end Certified

variable (h : accepts (scale_model m) goal avoid minimize policy c = true)
include h

theorem sound : Valid m ∧ 0 < c.d ∧ ChoosesUntil m (fun s => nth goal s || nth avoid s) policy ∧
    ReachOptimal m (nth goal) (nth avoid) minimize (always policy) (over c.x c.d) :=
  have ⟨hd, hc⟩ := certified h
  ⟨hc.valid, Rat.intCast_pos.1 hd, hc.chooses, hc.optimal⟩

omit h in
theorem q_values_sound (hm : Valid m) (hd : (0 : Rat) < c.d) (s : Nat) :
    (q_values (scale_model m) goal avoid c s).length = (nth m s).length ∧
    ∀ a < (nth m s).length, Denotes (nth (q_values (scale_model m) goal avoid c s) a)
      (reachQ (nth goal) (nth avoid) (over c.x c.d) s (nth (nth m s) a)) := by
  simp only [q_values, Py.get_nat, nth_rows, List.map_map]
  refine ⟨by split <;> simp, fun a ha => ?_⟩
  split <;> rw [nth_map ha]
  · simp only [Denotes, Function.comp]; grind [reachQ]
  · have pos := scaleOf_pos (nth (nth m s) a)
    have := P_over (nth (nth m s) a) c.x c.d
    simp only [Denotes, Function.comp, hm.dot (nth_mem ha), scale_eq]
    exact ⟨Rat.mul_pos pos hd, by grind [reachQ, P]⟩

theorem optimal_actions_sound (s : Nat) : Maximisers minimize (nth m s).length
    (fun a => reachQ (nth goal) (nth avoid) (over c.x c.d) s (nth (nth m s) a))
    (optimal_actions (scale_model m) goal avoid c s) := by
  have ⟨hd, hc⟩ := certified h
  have ⟨length, denotes⟩ := q_values_sound (goal := goal) (avoid := avoid) hc.valid hd s
  intro i
  rw [optimal_actions, mem_ties_map, length]
  refine exists_congr fun a => and_congr_right fun ha => and_congr_right fun _ => ?_
  have ne := List.ne_nil_of_mem (nth_mem ha)
  have ⟨pos, eq⟩ := denotes a ha
  refine Iff.trans (b := reachQ (nth goal) (nth avoid) (over c.x c.d) s (nth (nth m s) a) = over c.x c.d s) ?_ ?_
  · simp only [← eq, over, Py.get_nat]; grind
  by_cases stop : nth goal s ∨ nth avoid s
  · have := hc.won s (lt_of_nth_ne_nil ne)
    have := hc.lost s (lt_of_nth_ne_nil ne)
    grind [reachQ]
  have on := hc.continues s (by grind) (by grind)
  have q action : reachQ (nth goal) (nth avoid) (over c.x c.d) s action = P action (over c.x c.d) := by
    grind [reachQ, P]
  simp only [q]
  refine ⟨fun e b hb => e ▸ on.best _ (nth_mem hb), fun top =>
    score_inj.1 (Rat.le_antisymm (on.best _ (nth_mem ha)) ?_)⟩
  exact on.attained ▸ top _ (by have := on.chooses; omega)

end Kernel.Reach
