import Kernel.Ending
import Lemmas.Flows
import Spec.Constrained

/-! A policy that is sure to end goes on being so after each step that it may take. So it never risks a lost state. -/
namespace Kernel.Ending
open Spec Flows
variable {α : Type} {m : Model} {ends inside : List Bool} {lost : List Int} {action : Action} {π : Policy} {c : Table}
  {final μ v : Nat → Rat} {n s : Nat} {h : History} {chances : List (List Rat)}

theorem all_onward (ha : Within n action) {q : Int → Bool} :
    Py.all ((action.filter fun o => decide (o.1 > 0)).map fun o => q o.2.1) = true ↔ ∀ t : Nat, Leads action t → q t = true := by
  have cast o (ho : o ∈ action) := Int.toNat_of_nonneg (ha.1 o ho).2.1
  simp only [Py.all_map, List.forall_mem_filter, decide_eq_true_eq]
  exact ⟨fun all _ ⟨o, ho, pos, e⟩ => by rw [← e, cast o ho]; exact all o ho pos,
    fun all o ho pos => cast o ho ▸ all _ ⟨o, ho, pos, rfl⟩⟩

theorem any_onward (ha : Within n action) {q : Int → Bool}
    (h : Py.any ((action.filter fun o => decide (o.1 > 0)).map fun o => q o.2.1) = true) : ∃ t : Nat, Leads action t ∧ q t = true := by
  have ⟨o, mem, holds⟩ := Py.any_map.1 h
  have ⟨ho, pos⟩ := List.mem_filter.1 mem
  exact ⟨_, ⟨o, ho, of_decide_eq_true pos, rfl⟩, by rwa [Int.toNat_of_nonneg (ha.1 o ho).2.1]⟩

theorem stays_iff (ha : Within n action) : stays action inside = true ↔ ∀ t, Leads action t → nth inside t = true :=
  (all_onward (q := Py.get inside) ha).trans (by simp only [Py.get_nat])

@[simp] theorem length_within : (within m inside).length = m.length := by simp [within, Py.range]

theorem nth_within : nth (within m inside) s = if nth inside s then nth m s else [] := by
  by_cases hs : s < m.length
  · simp [within, nth_range hs]
  · rw [nth_of_le (by simp; omega), nth_of_le (xs := m) (by omega)]; split <;> rfl

/-- What `is_pruning` says. -/
structure Pruning (m : Model) (ends inside : List Bool) (lost : List Int) : Prop where
  valid : Valid m
  stops : ∀ s < m.length, nth inside s = true → (nth ends s = true ↔ nth m s = [])
  safe : ∀ s, nth inside s = true → ∀ action ∈ nth m s, stays action inside = true ∨ ∃ t, Leads action t ∧ 0 < nth lost t
  unended : ∀ s < m.length, 0 < nth lost s → nth ends s = false
  hopeless : ∀ s, 0 < nth lost s → ∀ action ∈ nth m s, (∃ t, Leads action t ∧ 0 < nth lost t ∧ nth lost t < nth lost s) ∨
    ∀ t, Leads action t → 0 < nth lost t ∧ nth lost t ≤ nth lost s

theorem pruning (h : is_pruning m ends inside lost = true) : Pruning m ends inside lost := by
  simp only [is_pruning, Bool.and_eq_true, and_assoc, Kernel.valid_iff, Py.all_map, List.forall_mem_filter, Py.len_def,
    Py.forall_range, Py.get_nat, decide_eq_true_eq, is_safe_at] at h
  have ⟨hm, safe, hopeless⟩ := h
  have lt {s action} (ha : action ∈ nth m s) := lt_of_nth_ne_nil (List.ne_nil_of_mem ha)
  refine ⟨hm, fun s hs hi => ?_, fun s hi action ha => ?_, fun s hs hl => by simpa using (hopeless s hs hl).1,
    fun s hl action ha => ?_⟩
  · have := (safe s hs hi).1
    cases e : nth ends s <;> simpa [e, List.length_pos_iff] using this
  · refine (Bool.or_eq_true_iff.1 ((safe s (lt ha) hi).2 action ha)).imp id fun risk => ?_
    simpa using any_onward (q := fun t => decide (Py.get lost t > 0)) (hm s _ ha) risk
  · have := (hopeless s (lt ha) hl).2 action ha
    simp only [is_hopeless, List.map_map, Bool.or_eq_true] at this
    refine this.imp (fun falls => ?_) fun held => ?_
    · simpa using any_onward (q := fun t => decide (0 < Py.get lost t) && decide (Py.get lost t < nth lost s)) (hm s _ ha) falls
    · simpa using (all_onward (q := fun t => decide (0 < Py.get lost t) && decide (Py.get lost t ≤ nth lost s)) (hm s _ ha)).1 held

/-- 1 while the task goes on. -/
abbrev ongoing (ends : List Bool) (s : Nat) : Rat := if nth ends s then 0 else 1

/-- From `s` after the history `h`, `π` is sure to end. -/
def Finishing (m : Model) (ends : List Bool) (π : Policy) (h : History) (s : Nat) : Prop :=
  NoBetter false (fun n => gathers m 1 (fun _ _ => 0) (ongoing ends) π n h s) 0

theorem ongoing_nonneg (hm : Valid m) (hπ : Legal m π) (n : Nat) (h : History) (s : Nat) :
    0 ≤ gathers m 1 (fun _ _ => 0) (ongoing ends) π n h s := by
  induction n generalizing h s with
  | zero => simp only [gathers, ongoing]; split <;> decide
  | succ n ih =>
    simp only [gathers, Rat.one_mul, Rat.zero_add]; split
    · exact ih ..
    · next ne => exact (hπ h s ne).ge fun a ha => (hm.within ha).ge fun _ _ => ih ..

/-- If a mean of sequences that aren't negative fades, so does each that has some weight. -/
theorem part_fades {d : List (Rat × α)} {u : α → Nat → Rat} (nonneg : ∀ x ∈ d, 0 ≤ x.1 ∧ ∀ n, 0 ≤ u x.2 n)
    (fades : NoBetter false (fun n => expect d (u · n)) 0) {x : Rat × α} (mem : x ∈ d) (pos : 0 < x.1) :
    NoBetter false (u x.2) 0 := fun ε hε =>
  (fades (x.1 * ε) (Rat.mul_pos pos hε)).imp fun N hN n hn => by
    obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
    have rest (l : List (Rat × α)) (sub : ∀ y ∈ l, y ∈ before ++ x :: after) : 0 ≤ expect l (u · n) := by
      have := expect_le_expect (d := l) (f := fun _ => 0 * 0) (g := (u · n)) (fun y hy => (nonneg y (sub y hy)).1)
        fun y hy _ => by simpa using (nonneg y (sub y hy)).2 n
      rwa [expect_mul, Rat.zero_mul] at this
    have h₁ := rest before (by simp +contextual)
    have h₂ := rest after (by simp +contextual)
    have h₃ := hN n hn
    simp only [expect_append, expect_cons, score_false, Rat.zero_add] at h₃ ⊢
    rw [← mul_le_mul_pos pos]
    clear rest nonneg hN fades; grind

theorem Finishing.next (hf : Finishing m ends π h s) (hm : Valid m) (hπ : Legal m π) (ne : nth m s ≠ []) {x : Rat × Nat}
    (hx : x ∈ π h s) (drawn : 0 < x.1) {o : Rat × Int × Rat} (ho : o ∈ nth (nth m s) x.2) (pos : 0 < o.1) :
    Finishing m ends π ((s, x.2, o.2.2) :: h) o.2.1.toNat := by
  let u a (o : Int × Rat) n := gathers m 1 (fun _ _ => 0) (ongoing ends) π n ((s, a, o.2) :: h) o.1.toNat
  have within {y} (hy : y ∈ π h s) := hm.within ((hπ h s ne).1 y hy).2
  refine part_fades (u := u x.2) (fun o ho => ⟨((within hx).1 o ho).1, fun _ => ongoing_nonneg hm hπ ..⟩) ?_ ho pos
  refine part_fades (u := fun a n => expect (nth (nth m s) a) (u a · n))
    (fun y hy => ⟨((hπ h s ne).1 y hy).1, fun _ => (within hy).ge fun _ _ => ongoing_nonneg hm hπ ..⟩) ?_ hx drawn
  exact fun ε hε => (hf ε hε).imp fun N hN n hn => by simpa [gathers, ne, Rat.zero_add] using hN (n + 1) (by omega)

theorem Pruning.not_finishing (hp : Pruning m ends inside lost) (hπ : Legal m π) (K : Nat) :
    ∀ h, ∀ s < m.length, 0 < nth lost s → nth lost s ≤ K → ¬Finishing m ends π h s := by
  induction K with
  | zero => omega
  | succ K lower =>
    suffices ∀ n h, ∀ s < m.length, 0 < nth lost s → nth lost s ≤ (K + 1 : Nat) → Finishing m ends π h s →
        1 ≤ gathers m 1 (fun _ _ => 0) (ongoing ends) π n h s from fun h s hs hl le hf => by
      have ⟨N, hN⟩ := hf (1 / 2) (by decide +kernel)
      have h₁ := hN N (by omega)
      have h₂ := this N h s hs hl le hf
      simp only [score_false] at h₁
      clear this lower hN; grind
    intro n
    induction n with
    | zero => intro h s hs hl _ _; simp [gathers, ongoing, hp.unended s hs hl]
    | succ n ih =>
      intro h s hs hl le hf
      simp only [gathers, Rat.one_mul, Rat.zero_add]; split
      · exact ih h s hs hl le hf
      next ne =>
      refine Rat.le_trans (Std.le_of_eq ((hπ h s ne).const 1).symm) <|
        expect_le_expect (fun x hx => ((hπ h s ne).1 x hx).1) fun x hx drawn => ?_
      have ha := ((hπ h s ne).1 x hx).2
      have within := hp.valid.within ha
      rcases hp.hopeless s hl _ (nth_mem ha) with ⟨_, ⟨o, ho, pos, rfl⟩, low, lt⟩ | held
      · exact absurd (hf.next hp.valid hπ ne hx drawn ho pos) (lower _ _ (Leads.lt ⟨o, ho, pos, rfl⟩ within) low (by omega))
      refine Rat.le_trans (Std.le_of_eq (within.const 1).symm) <|
        expect_le_expect (fun o ho => (within.1 o ho).1) fun o ho pos => ?_
      have ⟨low, _⟩ := held _ ⟨o, ho, pos, rfl⟩
      exact ih _ _ (Leads.lt ⟨o, ho, pos, rfl⟩ within) low (by omega) (hf.next hp.valid hπ ne hx drawn ho pos)

/-- So values need only dominate the actions that stay inside. -/
theorem Pruning.gathers_le (hp : Pruning m ends inside lost) (hπ : Legal m π)
    (start : ∀ s < m.length, nth inside s = true → final s ≤ v s)
    (step : ∀ s, nth inside s = true → ∀ a < (nth m s).length, stays (nth (nth m s) a) inside = true →
      c s a + P (nth (nth m s) a) v ≤ v s) :
    ∀ h, ∀ s < m.length, nth inside s = true → Finishing m ends π h s → gathers m 1 c final π n h s ≤ v s := by
  induction n with
  | zero => exact fun _ s hs hi _ => start s hs hi
  | succ n ih =>
    intro h s hs hi hf
    simp only [gathers, Rat.one_mul]; split
    · exact ih h s hs hi hf
    next ne =>
    refine Rat.le_trans (expect_le_expect (fun x hx => ((hπ h s ne).1 x hx).1) fun x hx drawn => ?_)
      (Std.le_of_eq ((hπ h s ne).const (v s)))
    have ha := ((hπ h s ne).1 x hx).2
    have within := hp.valid.within ha
    rcases hp.safe s hi _ (nth_mem ha) with kept | ⟨_, ⟨o, ho, pos, rfl⟩, hl⟩
    · refine Rat.le_trans (Rat.add_le_add_left.2 ?_) (step s hi _ ha kept)
      exact expect_le_expect (fun o ho => (within.1 o ho).1) fun o ho pos => ih _ _ (Leads.lt ⟨o, ho, pos, rfl⟩ within)
        ((stays_iff within).1 kept _ ⟨o, ho, pos, rfl⟩) (hf.next hp.valid hπ ne hx drawn ho pos)
    · exact absurd (hf.next hp.valid hπ ne hx drawn ho pos) <|
        hp.not_finishing hπ (nth lost o.2.1.toNat).toNat _ _ (Leads.lt ⟨o, ho, pos, rfl⟩ within) hl (by omega)

theorem finishing_of_start (hm : Valid m) (hπ : Legal m π) (hμ : ∀ s < m.length, 0 ≤ μ s)
    (sure : Tends (unfinished m (nth ends) μ π) 0) (hs : s < m.length) (pos : 0 < μ s) : Finishing m ends π [] s :=
  part_fades (d := (List.range m.length).map fun s => (μ s, s)) (x := (μ s, s))
    (u := fun s n => gathers m 1 (fun _ _ => 0) (ongoing ends) π n [] s)
    (List.forall_mem_map.2 fun s hs => ⟨hμ s (List.mem_range.1 hs), fun _ => ongoing_nonneg hm hπ ..⟩)
    ((tends_iff.1 sure false).of_le (fun _ => Std.le_of_eq (by rw [expect, List.map_map]; rfl)) rfl)
    (List.mem_map.2 ⟨s, List.mem_range.2 hs, rfl⟩) pos

theorem expect_congr_pos {d : List (Rat × α)} {f g : α → Rat} (nonneg : ∀ x ∈ d, 0 ≤ x.1)
    (h : ∀ x ∈ d, 0 < x.1 → f x.2 = g x.2) : expect d f = expect d g :=
  Rat.le_antisymm (expect_le_expect nonneg fun x hx pos => Std.le_of_eq (h x hx pos))
    (expect_le_expect nonneg fun x hx pos => Std.le_of_eq (h x hx pos).symm)

/-- A policy that keeps inside does the same, whatever the model is like outside. -/
theorem amount_within (hm : Valid m) (hc : Fits m chances) (keeps : keeps_inside m inside chances = true)
    (starts : ∀ s < m.length, μ s = 0 ∨ nth inside s = true) {other : Nat → Rat}
    (same : ∀ s < m.length, nth inside s = true → final s = other s) :
    amount m μ 1 c final (randomly chances) n = amount (within m inside) μ 1 c other (randomly chances) n := by
  simp only [keeps_inside, Py.all_map, List.forall_mem_filter, Py.len_def, Py.forall_range, Py.get_nat, Bool.or_eq_true,
    Py.eq_def, decide_eq_true_eq] at keeps
  have each : ∀ h, ∀ s < m.length, nth inside s = true →
      gathers m 1 c final (randomly chances) n h s = gathers (within m inside) 1 c other (randomly chances) n h s := by
    induction n with
    | zero => exact fun _ => same
    | succ n ih =>
      intro h s hs hi
      simp only [gathers, nth_within, hi, if_true, ih h s hs hi]; split
      · rfl
      next ne =>
      have law := hc.draws.2 h s ne
      refine expect_congr_pos (fun x hx => (law.1 x hx).1) fun x hx drawn => ?_
      have within := hm.within (law.1 x hx).2
      have ⟨lt, e⟩ := List.mem_zipIdx' hx
      have kept := (keeps s hs hi x.2 (law.1 x hx).2).resolve_left (by rw [nth_eq_getElem lt, ← e]; exact Rat.ne_of_gt drawn)
      congr 2
      exact expect_congr_pos (fun o ho => (within.1 o ho).1) fun o ho pos =>
        ih _ _ (Leads.lt ⟨o, ho, pos, rfl⟩ within) ((stays_iff within).1 kept _ ⟨o, ho, pos, rfl⟩)
  rw [amount, amount, length_within]
  exact sumTo_congr fun s hs => (starts s hs).elim (fun zero => by simp [zero]) fun hi => by rw [each [] s hs hi]

theorem reaches_entering {goal : List Bool} (hm : Valid m) (hπ : Legal m π) (stops : ∀ s, nth goal s = true → nth m s = []) :
    reaches m (nth goal) (fun _ => false) π n h s =
      (if nth goal s then 1 else 0) + gathers m 1 (table (entering m goal)) (fun _ => 0) π n h s := by
  induction n generalizing h s with
  | zero => simp [reaches, gathers, Rat.add_zero]
  | succ n ih =>
    by_cases e : nth m s = []
    · simp [gathers_terminal e, reaches, e, Rat.add_zero]
    have hg : nth goal s = false := by simpa using mt (stops s) e
    simp only [reaches, gathers, hg, e, Bool.false_eq_true, or_self, if_false, Rat.zero_add, Rat.one_mul, ih]
    refine (hπ h s e).congr fun a ha => ?_
    rw [expect_add, table, entering, nth_map (lt_of_nth_ne_nil e), nth_map ha, Py.sum, sum_filter]
    refine congrArg (· + _) (congrArg List.sum (List.map_congr_left fun o ho => ?_))
    simp only [Py.get_of_nonneg _ ((hm.within ha).1 o ho).2.1]; split <;> simp

end Kernel.Ending
