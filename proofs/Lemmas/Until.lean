import Lemmas.Reach
import Spec.Until

/-! Why a fixed point and a ranking give the optimal sum until a goal. -/
namespace Kernel.Until
open Spec Reach
variable {m : Model} {goal infinite : Nat → Bool} {minimize b : Bool} {policy : List Int} {x : Nat → Rat}
  {rank : Nat → Int} {π : Policy} {s : Nat}

/-- `action` can't lead to an infinite state. -/
def StaysFinite (infinite : Nat → Bool) (action : Action) : Prop := ∀ t, Leads action t → infinite t = false

/-- `action` may fall to an infinite state of lower rank, or surely stays in infinite states of no higher rank. -/
def MayMiss (infinite : Nat → Bool) (rank : Nat → Int) (s : Nat) (action : Action) : Prop :=
  (∃ t, Leads action t ∧ infinite t = true ∧ rank t < rank s) ∨
    ∀ t, Leads action t → infinite t = true ∧ rank t ≤ rank s

/-- What an accepted certificate says of a finite state outside the goal. -/
structure Continues (m : Model) (infinite : Nat → Bool) (minimize : Bool) (policy : List Int) (x : Nat → Rat)
    (rank : Nat → Int) (s : Nat) : Prop where
  attained : Q (taken m policy s) 1 x = x s
  best : ∀ action ∈ nth m s, StaysFinite infinite action → score minimize (Q action 1 x) ≤ score minimize (x s)
  proceeds : ∀ action ∈ nth m s, minimize = false ∨ action = taken m policy s →
    StaysFinite infinite action ∧ Descends rank s action

/-- What an accepted certificate says, of the unscaled model. -/
structure Certified (m : Model) (goal infinite : Nat → Bool) (minimize : Bool) (policy : List Int) (x : Nat → Rat)
    (rank : Nat → Int) : Prop where
  valid : Valid m
  chooses : ChoosesUntil m goal policy
  rewards : NonnegativeRewards m goal
  done : ∀ s < m.length, goal s = true → infinite s = false ∧ x s = 0
  stuck : ∀ s < m.length, goal s = false → nth m s = [] → infinite s = true
  misses : ∀ s, goal s = false → infinite s = true → ∀ action ∈ nth m s,
    minimize = true ∨ action = taken m policy s → MayMiss infinite rank s action
  continues : ∀ s, goal s = false → nth m s ≠ [] → infinite s = false → Continues m infinite minimize policy x rank s

theorem sumUntil_stop (stop : goal s ∨ nth m s = []) (n : Nat) (h : History) : sumUntil m goal π n h s = 0 := by
  cases n <;> simp [sumUntil, stop]

theorem sumUntil_succ (go : ¬(goal s ∨ nth m s = [])) (n : Nat) (h : History) :
    sumUntil m goal π (n + 1) h s = advance m π 1 (sumUntil m goal π n) h s := by
  simp only [sumUntil, advance, go, if_false, Rat.one_mul]

theorem advance_sub (c : Rat) (f g : History → Nat → Rat) (h : History) :
    advance m π 1 f h s - c * advance m π 0 g h s = advance m π 1 (fun h t => f h t - c * g h t) h s := by
  simp only [advance, ← expect_mul, ← expect_sub]
  exact expect_congr fun _ _ => expect_congr fun _ _ => by grind

theorem sumUntil_nonneg (hm : Valid m) (hr : NonnegativeRewards m goal) (hπ : LegalUntil m goal π) (n : Nat)
    (h : History) (s : Nat) : 0 ≤ sumUntil m goal π n h s := by
  induction n generalizing h s with
  | zero => exact Rat.le_refl
  | succ n ih =>
    by_cases stop : goal s ∨ nth m s = []
    · simp [sumUntil_stop stop]
    rw [sumUntil_succ stop, ← Rat.neg_le_neg_iff]
    exact (hπ.plays (by grind) (by grind) (hr s (by grind))).advance_le (b := true) hm (fun _ => 0)
      (fun _ _ t _ _ h => Rat.neg_le_neg (ih h t)) fun _ ha _ => by rw [P_const (hm s _ ha)]; grind [score, R]

namespace Certified
variable (hc : Certified m goal infinite minimize policy x rank)
include hc

/-- A policy that may always miss the goal does so with at least the probability of its state's weight. -/
theorem reaches_le_weight {W : Nat → Rat} (hW : Weights m rank W) (hπ : LegalUntil m goal π)
    (step : ∀ s, goal s = false → nth m s ≠ [] → infinite s = true → Plays m π s (MayMiss infinite rank s))
    (n : Nat) (h : History) (hs : s < m.length) :
    reaches m goal (fun _ => false) π n h s ≤ 1 - if infinite s then W s else 0 := by
  let U t := if infinite t then W t else 0
  have nonneg t : 0 ≤ U t := by have := hW.pos t; grind
  refine reaches_le (b := false) hc.valid (fun t => 1 - U t) (fun s hs => ?_) (fun s hg go => ?_) n h s hs
  · have := hc.done s hs
    have := hW.le_one s
    grind [score]
  suffices Plays m π s (U s ≤ P · U) from
    this.mono fun action ha _ => by rw [P_sub, P_const (hc.valid s _ ha)]; grind [score]
  cases hi : infinite s
  · exact hπ.plays hg (by grind) fun action ha => (hc.valid s _ ha).ge fun o _ => by simpa [U, hi] using nonneg _
  refine (step s hg (by grind) hi).mono fun action ha misses => ?_
  have within := hc.valid s _ ha
  rcases misses with ⟨_, ⟨o, ho, pos, rfl⟩, inf, lower⟩ | stays
  · have := le_P (fun o ho => (within.1 o ho).1) nonneg ho
    have := hW.steep s _ ha o ho pos lower
    have := hW.pos s
    simp only [U, hi, inf, if_true] at *
    grind
  · rw [← P_const within (U s)]
    exact P_le within fun t leads => by simpa [U, hi, stays t leads] using hW.antitone s t (stays t leads).2

theorem not_finishes (hπ : LegalUntil m goal π)
    (step : ∀ s, goal s = false → nth m s ≠ [] → infinite s = true → Plays m π s (MayMiss infinite rank s))
    (hs : s < m.length) (hi : infinite s = true) : ¬Finishes m goal π s := fun finishes => by
  have ⟨W, hW⟩ := exists_weights hc.valid rank
  have := Tends.le (b := false) finishes (noBetter_of_le fun n => hc.reaches_le_weight hW hπ step n [] hs)
  have := hW.pos s
  grind [score]

/-- A policy that stays finite and descends finishes, and a bound on its steps is a bound on its sum. -/
theorem finishes (hπ : LegalUntil m goal π)
    (step : ∀ s, goal s = false → nth m s ≠ [] → infinite s = false → Plays m π s fun action =>
      (StaysFinite infinite action ∧ Descends rank s action) ∧ score b (Q action 1 x) ≤ score b (x s))
    (hs : s < m.length) (hi : infinite s = false) :
    Finishes m goal π s ∧ NoBetter b (sumUntil m goal π · [] s) (x s) := by
  have ne s hs hg (hi : infinite s = false) : nth m s ≠ [] := mt (hc.stuck s hs hg) (by simp [hi])
  refine ⟨tends_iff.2 fun | false => noBetter_of_le fun n => ?_ | true => ?_, ?_⟩
  · exact reaches_le hc.valid (fun _ => 1) (by grind [score])
      (fun s hg _ => hπ.plays hg (by grind) fun _ ha => by simp [P_const (hc.valid s _ ha)]) n [] s hs
  · refine noBetter_of_descends (π := π) (x := fun _ => 1) hc.valid rank (infinite · = false) 0
      (reaches m goal (fun _ => false) π) (fun _ _ => rfl) (fun s hs hi => ?_) s hs hi
    cases hg : goal s
    · exact .inr ⟨reaches_succ hg (by simpa using ne s hs hg hi), (step s hg (ne s hs hg hi) hi).mono
        fun _ ha h => ⟨h.1.2, h.1.1, by simp [P_const (hc.valid s _ ha), Rat.zero_add]⟩⟩
    · exact .inl (by simp [reaches_goal hg])
  · refine noBetter_of_descends (π := π) hc.valid rank (infinite · = false) 1 (sumUntil m goal π) (fun _ _ => rfl)
      (fun s hs hi => ?_) s hs hi
    cases hg : goal s
    · exact .inr ⟨sumUntil_succ (by simpa [hg] using ne s hs hg hi), (step s hg (ne s hs hg hi) hi).mono
        fun _ _ h => ⟨h.1.2, h.1.1, by simpa [Q_eq] using h.2⟩⟩
    · exact .inl (by simp [sumUntil_stop (.inl hg), hc.done s hs hg])

end Certified

/-- For a minimum, a large enough price on the infinite states makes `x` a bound for every action. -/
theorem Certified.exists_price (hc : Certified m goal infinite true policy x rank) : ∃ y : Nat → Rat,
    (∀ s, infinite s = false → y s = x s) ∧
    ∀ s, ∀ action ∈ nth m s, goal s = false → infinite s = false → x s ≤ R action + P action y := by
  let I t : Rat := if infinite t then 1 else 0
  have small : ForSmall fun ε => ∀ s, ∀ action ∈ nth m s, goal s = false → infinite s = false →
      -P action I + ε * (x s - Q action 1 x) ≤ 0 := by
    refine .actions fun s action ha => .imp fun hg => .imp fun hi => .linear ?_
    have within := hc.valid s _ ha
    by_cases stays : StaysFinite infinite action
    · have := (hc.continues s hg (List.ne_nil_of_mem ha) hi).best _ ha stays
      rw [P_congr within (V := fun _ => 0) fun t leads => by simp [I, stays t leads], P_const within]
      grind [score]
    · obtain ⟨_, ⟨o, ho, pos, rfl⟩, inf⟩ : ∃ t, Leads action t ∧ infinite t = true := by simpa [StaysFinite] using stays
      have := le_P (V := I) (fun o ho => (within.1 o ho).1) (by grind) ho
      rw [show I _ = 1 from if_pos inf] at this
      grind
  have ⟨ε, pos, small⟩ := small.witness
  refine ⟨fun t => x t + I t / ε, by grind, fun s action ha hg hi => ?_⟩
  have := small s action ha hg hi
  have := Rat.div_mul_cancel (a := P action I) (Rat.ne_of_gt pos)
  rw [P_add, P_div, ← mul_le_mul_pos pos]
  rw [Q_eq] at *; grind

/-- For a minimum and any policy, the sum is short of `x` by at most a multiple of the chance of not arriving. -/
theorem Certified.sum_ge (hc : Certified m goal infinite true policy x rank) (hπ : LegalUntil m goal π) :
    ∃ C > 0, ∀ n, ∀ s < m.length, infinite s = false →
      x s - C ≤ sumUntil m goal π n [] s - C * reaches m goal (fun _ => false) π n [] s := by
  have ⟨y, finite, price⟩ := hc.exists_price
  have ⟨W, hW⟩ := exists_weights hc.valid rank
  have ⟨C, pos, large⟩ : ∃ C > 0, ∀ s < m.length, y s ≤ C * W s := by
    have ⟨ε, pos, small⟩ := (ForSmall.states (n := m.length) fun s _ => .mul_lt (hW.pos s) (y s)).witness
    exact ⟨ε⁻¹, Rat.inv_pos.2 pos, fun s hs => Rat.mul_comm .. ▸ Rat.le_of_lt ((Rat.lt_div_iff' pos).2 (small s hs))⟩
  suffices ∀ n h, ∀ s < m.length, y s - C ≤ sumUntil m goal π n h s - C * reaches m goal (fun _ => false) π n h s from
    ⟨C, pos, fun n s hs hi => finite s hi ▸ this n [] s hs⟩
  have settled n h s (hs : s < m.length) (stop : goal s ∨ infinite s) :
      y s - C ≤ sumUntil m goal π n h s - C * reaches m goal (fun _ => false) π n h s := by
    have := sumUntil_nonneg hc.valid hc.rewards hπ n h s
    rcases stop with hg | hi
    · have := hc.done s hs hg
      rw [reaches_goal hg]; grind
    · have := (mul_le_mul_pos pos).2 <| hc.reaches_le_weight hW hπ
        (fun s hg ne hi => hπ.plays hg ne fun _ ha => hc.misses s hg hi _ ha (.inl rfl)) n h hs
      have := large s hs
      rw [if_pos hi] at *; grind
  intro n
  induction n with
  | zero =>
    intro h s hs
    have := settled 0 h s hs
    have := large s hs
    have := (mul_le_mul_pos pos).2 (hW.le_one s)
    cases hg : goal s <;> simp only [sumUntil, reaches, hg] at * <;> grind
  | succ n ih =>
    intro h s hs
    by_cases stop : goal s ∨ infinite s
    · exact settled _ h s hs stop
    have ⟨hg, hi⟩ : goal s = false ∧ infinite s = false := by simpa using stop
    have ne : nth m s ≠ [] := mt (hc.stuck s hs hg) (by simp [hi])
    rw [sumUntil_succ (by simp [hg, ne]), reaches_succ hg (by simp [ne]), advance_sub, ← Rat.neg_le_neg_iff]
    refine (hπ.plays hg ne fun action ha => price s action ha hg hi).advance_le (b := true) hc.valid (fun t => y t - C)
      (fun _ _ t ht _ h => Rat.neg_le_neg (ih h t ht)) fun action ha _ => ?_
    rw [P_sub, P_const (hc.valid s _ ha), finite s hi]; grind [score]

theorem Certified.optimal (hc : Certified m goal infinite minimize policy x rank) :
    UntilOptimal m goal minimize (always policy) (infiniteAt infinite x) := by
  refine ⟨hc.chooses.legal, fun s hs => ⟨?_, fun σ hσ => ?_⟩⟩ <;> cases hi : infinite s <;>
    simp only [infiniteAt, hi, if_true, Bool.false_eq_true, if_false]
  · have own b := hc.finishes (b := b) hc.chooses.legal (fun s hg ne hi =>
      have on := hc.continues s hg ne hi
      have chooses := hc.chooses s hg ne
      .always chooses ⟨on.proceeds _ (taken_mem chooses) (.inr rfl), by simp [on.attained]⟩) hs hi
    exact ⟨(own true).1, tends_iff.2 fun b => (own b).2⟩
  · refine hc.not_finishes hc.chooses.legal (fun s hg ne hi => ?_) hs hi
    have chooses := hc.chooses s hg ne
    exact .always chooses (hc.misses s hg hi _ (taken_mem chooses) (.inr rfl))
  · cases minimize
    · refine hc.finishes hσ (fun s hg ne hi => hσ.plays hg ne fun action ha => ?_) hs hi
      have on := hc.continues s hg ne hi
      exact ⟨on.proceeds _ ha (.inl rfl), on.best _ ha (on.proceeds _ ha (.inl rfl)).1⟩
    · intro finishes ε hε
      have ⟨C, pos, bound⟩ := hc.sum_ge hσ
      refine (finishes (ε / C) ((Rat.lt_div_iff pos).2 (by grind))).imp fun N hN n hn => ?_
      have := (mul_le_mul_pos pos).2 (abs_le.1 (hN n hn)).1
      have := Rat.div_mul_cancel (a := ε) (Rat.ne_of_gt pos)
      have := bound n s hs hi
      grind [score]
  · cases minimize
    · trivial
    · exact hc.not_finishes hσ (fun s hg ne hi => hσ.plays hg ne fun _ ha => hc.misses s hg hi _ ha (.inl rfl)) hs hi

end Kernel.Until
