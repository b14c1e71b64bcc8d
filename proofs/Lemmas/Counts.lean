import Lemmas.Classes

/-! Which undiscounted visits are infinite. A recurrent class keeps what enters it, and passes it all around. -/
namespace Kernel.Classes
open Spec Flows
variable {m : Model} {chances : List (List Rat)} {c : Partition} {groups : List (List Int)} {place rank : List Int}
  {s t k n a : Nat} {μ f g U V : Nat → Rat} {initial y : List Rat} {γ : Rat}

/-- 1 in state `t`, and 0 elsewhere. -/
def only (t s : Nat) : Rat := if s = t then 1 else 0

theorem only_nonneg : 0 ≤ only t s := by unfold only; split <;> decide

theorem term_le_expect {α : Type} {d : List (Rat × α)} {f : α → Rat} {x : Rat × α} (mem : x ∈ d)
    (h : ∀ x ∈ d, 0 ≤ x.1 * f x.2) : x.1 * f x.2 ≤ expect d f := by
  have nonneg (d : List (Rat × α)) (h : ∀ x ∈ d, 0 ≤ x.1 * f x.2) : 0 ≤ expect d f := by induction d <;> simp <;> grind
  induction d with
  | nil => simp at mem
  | cons first d ih => have := nonneg d (by grind); simp; grind

section
variable (hm : Valid m) (hc : Fits m chances)
include hm hc

theorem next_mono (h : ∀ t, MayStep m chances s t → U t ≤ V t) : next m chances U s ≤ next m chances V s := by
  by_cases e : nth m s = []
  · simpa [next, e] using h s (by simp [MayStep, e])
  have draw := (hc.draws.2 [] s e).1
  simp only [next, if_neg e]
  refine expect_le_expect (fun x hx => (draw x hx).1) fun x hx drawn => ?_
  have within := (hm.within (draw x hx).2).1
  refine expect_le_expect (fun o ho => (within o ho).1) fun o ho pos => h _ ?_
  have ⟨lt, chance⟩ := List.mem_zipIdx' hx
  rw [MayStep, if_neg e]
  exact ⟨x.2, (draw x hx).2, by rwa [table, nth_eq_getElem lt, ← chance], o, ho, pos, by have := (within o ho).2; omega⟩

theorem next_eq {x : Rat} (h : ∀ t, MayStep m chances s t → V t = x) : next m chances V s = x :=
  next_const hm hc (s := s) x ▸ Rat.le_antisymm (next_mono hm hc fun t one => Std.le_of_eq (h t one))
    (next_mono hm hc fun t one => Std.le_of_eq (h t one).symm)

theorem next_nonneg (h : ∀ t, 0 ≤ V t) : 0 ≤ next m chances V s := by
  simpa using next_mono hm hc (s := s) (U := fun _ => 0) fun t _ => h t

theorem next_pos (one : MayStep m chances s t) : 0 < next m chances (only t) s := by
  by_cases e : nth m s = []
  · simp_all [next, MayStep, only]; decide
  rw [MayStep, if_neg e] at one
  obtain ⟨a, ha, drawn, o, ho, pos, arrives⟩ := one
  have draw := (hc.draws.2 [] s e).1
  have lt : a < (nth chances s).length := hc.length s e ▸ ha
  have mem : (table chances s a, a) ∈ (nth chances s).zipIdx := by
    simp [List.mk_mem_zipIdx_iff_getElem?, table, nth_eq_getElem lt]
  have inner := term_le_expect (f := fun o : Int × Rat => only t o.1.toNat) ho fun o ho =>
    Rat.mul_nonneg ((hm.within ha).1 o ho).1 only_nonneg
  have outer := term_le_expect (f := fun a => P (nth (nth m s) a) (only t)) mem fun x hx =>
    Rat.mul_nonneg (draw x hx).1 ((hm.within (draw x hx).2).ge fun _ _ => only_nonneg)
  have : 0 < P (nth (nth m s) a) (only t) := by
    rw [show only t o.2.1.toNat = 1 by simp [only, arrives], Rat.mul_one] at inner
    exact Std.lt_of_lt_of_le pos inner
  rw [next, if_neg e]
  exact Std.lt_of_lt_of_le (Rat.mul_pos drawn this) outer

end

/-- The expected `f` after `k` steps from `μ`. -/
def after (m : Model) (chances : List (List Rat)) (μ f : Nat → Rat) (k : Nat) : Rat :=
  dotTo m.length μ (drift m chances 1 f k)

theorem after_succ : after m chances μ f (k + 1) = after m chances μ (next m chances f) k := by
  refine congrArg (dotTo m.length μ) ?_
  induction k with
  | zero => funext s; simp [drift]
  | succ k ih => rw [drift, ih]; rfl

theorem after_add : after m chances μ (fun s => f s + g s) k = after m chances μ f k + after m chances μ g k := by
  induction k generalizing f g with
  | zero => exact dotTo_add
  | succ k ih => simp only [after_succ, ← ih]; congr; funext s; exact next_add

theorem after_mul (x : Rat) : after m chances μ (fun s => x * f s) k = x * after m chances μ f k := by
  induction k generalizing f with
  | zero => exact dotTo_mul x
  | succ k ih => simp only [after_succ, ← ih]; congr; funext s; exact next_mul x

@[simp] theorem after_zero : after m chances μ (fun _ => 0) k = 0 := by simp [after]

/-- A chain, and a start with no negative weight. -/
structure Run (m : Model) (chances : List (List Rat)) (μ : Nat → Rat) : Prop where
  valid : Valid m
  fits : Fits m chances
  start : ∀ s < m.length, 0 ≤ μ s

/-- The expected sum of `f` is bounded. -/
def Summable (m : Model) (chances : List (List Rat)) (μ f : Nat → Rat) : Prop :=
  ∃ bound : Rat, ∀ n, sumTo n (after m chances μ f) ≤ bound

theorem rises {u : Nat → Rat} (h : ∀ n, u n ≤ u (n + 1)) (le : k ≤ n) : u k ≤ u n := by
  induction le with
  | refl => exact Rat.le_refl
  | step _ ih => exact Rat.le_trans ih (h _)

namespace Run
variable (h : Run m chances μ)
include h

theorem mono (le : ∀ s < m.length, f s ≤ g s) : after m chances μ f k ≤ after m chances μ g k := by
  induction k generalizing f g with
  | zero => exact dotTo_le h.start le
  | succ k ih => simp only [after_succ]; exact ih fun s hs => next_le (b := false) h.valid h.fits le hs

theorem nonneg (le : ∀ s, 0 ≤ f s) : 0 ≤ after m chances μ f k := by
  simpa using h.mono (k := k) (f := fun _ => 0) fun s _ => le s

theorem summable_of_le (x : Rat) (pos : 0 ≤ x) (le : ∀ s < m.length, f s ≤ x * g s) (bounded : Summable m chances μ g) :
    Summable m chances μ f :=
  have ⟨bound, below⟩ := bounded
  ⟨x * bound, fun n => Rat.le_trans (sumTo_mul x ▸ sumTo_le fun _ _ => after_mul x ▸ h.mono le)
    (Rat.mul_le_mul_of_nonneg_left (below n) pos)⟩

/-- A state that leads to one with finitely many visits has finitely many. -/
theorem summable_before (p : Path m chances s t n) (bounded : Summable m chances μ (only t)) :
    Summable m chances μ (only s) := by
  induction p with
  | stay => exact bounded
  | @step s t _ _ one _ ih =>
    have ⟨bound, below⟩ := ih bounded
    have pos := next_pos h.valid h.fits one
    have inverse := Rat.le_of_lt (Rat.inv_pos.2 pos)
    refine h.summable_of_le (g := next m chances (only t)) _ inverse (fun u _ => ?_) ⟨bound, fun n => ?_⟩
    · by_cases e : u = s
      · rw [e, Rat.inv_mul_cancel _ (by grind)]; simp [only]
      · rw [show only s u = 0 by simp [only, e]]
        exact Rat.mul_nonneg inverse (next_nonneg h.valid h.fits fun _ => only_nonneg)
    have shift : sumTo n (after m chances μ (next m chances (only t))) + after m chances μ (only t) 0 =
        sumTo (n + 1) (after m chances μ (only t)) := by
      induction n with
      | zero => simp [sumTo_succ]
      | succ n ih => rw [sumTo_succ (n := n + 1), ← ih, sumTo_succ, after_succ]; grind
    have := h.nonneg (k := 0) (f := only t) fun _ => only_nonneg
    have := below (n + 1)
    grind

theorem summable_set (inside : Nat → Prop) [DecidablePred inside] (each : ∀ s, inside s → Summable m chances μ (only s)) :
    Summable m chances μ fun s => if inside s then 1 else 0 := by
  suffices ∀ j, Summable m chances μ fun s => if s < j ∧ inside s then 1 else 0 from
    h.summable_of_le 1 (by decide) (by simp +contextual) (this m.length)
  intro j
  induction j with
  | zero => exact ⟨0, fun n => by simp [show after m chances μ (fun _ => 0) = fun _ => 0 from funext fun _ => after_zero]⟩
  | succ j ih =>
    by_cases e : inside j
    · have ⟨x, first⟩ := ih
      have ⟨z, second⟩ := each j e
      refine h.summable_of_le (g := fun s => (if s < j ∧ inside s then 1 else 0) + only j s) 1 (by decide)
        (by grind [only]) ⟨x + z, fun n => ?_⟩
      rw [sumTo_congr fun _ _ => after_add, sumTo_add]
      have := first n; have := second n; grind
    · exact h.summable_of_le 1 (by decide) (by grind) ih

theorem diverges (unbounded : ¬Summable m chances μ (only s)) : Diverges (sumTo · (after m chances μ (only s))) := by
  intro bound
  have ⟨N, over⟩ := Classical.not_forall.1 (not_exists.1 unbounded bound)
  refine ⟨N, fun n le => Rat.le_trans (by grind) (rises (u := (sumTo · (after m chances μ (only s)))) (fun n => ?_) le)⟩
  have := h.nonneg (k := n) (f := only s) fun _ => only_nonneg
  simp only [sumTo_succ]; grind

end Run

theorem not_summable {limit : Rat} (tends : Tends (after m chances μ f) limit) (pos : 0 < limit) :
    ¬Summable m chances μ f := by
  intro ⟨bound, below⟩
  have ⟨N, near⟩ := tends (limit / 2) (by grind)
  have grows (j : Nat) : sumTo N (after m chances μ f) + j * (limit / 2) ≤ sumTo (N + j) (after m chances μ f) := by
    induction j with
    | zero => simp [Rat.add_zero]
    | succ j ih =>
      have := abs_le.1 (near (N + j) (by omega))
      rw [← Nat.add_assoc, sumTo_succ, Rat.natCast_add]; grind
  have ⟨j, large⟩ := exists_nat_ge ((bound - sumTo N (after m chances μ f) + 1) / (limit / 2))
  have large := Rat.mul_le_mul_of_nonneg_right (c := limit / 2) (large j (Nat.le_refl j)) (by grind)
  rw [Rat.div_mul_cancel (by grind)] at large
  have := grows j; have := below (N + j)
  clear near grows below tends; grind

theorem timesTaken_eq (hc : Fits m chances) (ha : a < (nth m s).length) :
    timesTaken m μ 1 (randomly chances) s a n = table chances s a * sumTo n (after m chances μ (only s)) := by
  have : paid m chances (fun t b => if t = s ∧ b = a then 1 else 0) = fun t => table chances s a * only s t := by
    funext t
    by_cases e : t = s
    · rw [paid, e, sumTo_single ha (by simp +contextual)]; simp [only]
    · simp [paid, only, e]
  simp only [timesTaken, amount_randomly hc, this, drift_zero, dotTo_zero, Rat.add_zero, ← sumTo_mul]
  exact sumTo_congr fun _ _ => after_mul _

/-- The kernel finds the class of `s` closed. -/
def Closed (m : Model) (chances : List (List Rat)) (c : Partition) (s : Nat) : Prop :=
  is_closed (successors m chances) c (nth c.classes (nth c.number s).toNat) = true

instance : Decidable (Closed m chances c s) := by unfold Closed; infer_instance

/-- What `counts` tests and gives, with no discount. -/
structure Counted (m : Model) (groups : List (List Int)) (place : List Int) (chances : List (List Rat))
    (initial y : List Rat) (rank : List Int) (c : Partition) (r : Counts) : Prop where
  valid : (network m groups place).valid = true
  run : Run m chances (nth initial)
  parted : Parted m chances c
  balance : ∀ s < m.length, nth y s = nth initial s + nth (step (network m groups place) chances r.finite) s
  falls : ∀ s < m.length, Closed m chances c s ∨ falls m chances rank s = true
  finite : ∀ s < m.length, nth r.finite s = if Closed m chances c s then 0 else nth y s
  endless : ∀ s < m.length, nth r.endless s = true ↔
    Closed m chances c s ∧ 0 < ((nth c.classes (nth c.number s).toNat).map (Py.get y)).sum

theorem counted (h : (counts (network m groups place) 1 chances initial y rank c).valid = true) :
    Counted m groups place chances initial y rank c (counts (network m groups place) 1 chances initial y rank c) := by
  simp only [counts, Py.eq_def, decide_true, Bool.not_true, Bool.false_eq_true, if_false, network_model, Py.len_def,
    Bool.and_eq_true, Py.all_range, Py.get_nat, decide_eq_true_eq, Bool.or_eq_true] at h ⊢
  obtain ⟨⟨⟨⟨valid, legal⟩, partition⟩, balance⟩, falls⟩ := h
  have hp := parted partition
  have own {s} (hs : s < m.length) (f : List Int → Bool) :
      Py.get (c.classes.map f) (nth c.number s) = f (nth c.classes (nth c.number s).toNat) := by
    have ⟨k, hk, e⟩ := hp.numbered hs
    simp [e, nth_map hk]
  exact ⟨valid, ⟨(network_valid.1 valid).1, fits legal, fun s hs => (balance s hs).1⟩, hp, fun s hs => (balance s hs).2,
    fun s hs => by simpa only [own hs, Closed] using falls s hs,
    fun s hs => by simp only [nth_range hs, Py.get_nat, own hs]; rfl,
    fun s hs => by simp [nth_range hs, own hs, Closed, Py.sum]⟩

namespace Counted
variable {r : Counts} (h : Counted m groups place chances initial y rank c r)
include h

theorem keeps (hs : s < m.length) (closed : Closed m chances c s) (one : MayStep m chances s t) :
    t < m.length ∧ nth c.number t = nth c.number s := by
  have ⟨k, _, e⟩ := h.parted.numbered hs
  rw [Closed, e] at closed
  exact e ▸ h.parted.mem_nat.1 (h.parted.stays closed (h.parted.mem_nat.2 ⟨hs, e⟩) one.path)

theorem sums (zero : ∀ s < m.length, Closed m chances c s → f s = 0) :
    Tends (sumTo · (after m chances (nth initial) f)) (dotTo m.length (nth r.finite) f) := by
  refine Absorbs.sums (rank := rank) (R := Closed m chances c)
    ⟨by decide, fun s hs closed V zero => ?_, fun s hs => (h.falls s hs).imp_right .inr⟩ h.valid h.run.fits zero
    fun s hs => by have := h.finite s hs; have := h.balance s hs; grind
  refine next_eq h.run.valid h.run.fits fun t one => ?_
  have ⟨ht, same⟩ := h.keeps hs closed one
  exact zero t ht (by rwa [Closed, same])

/-- The chance of being in a recurrent class rises to the sum of `y` there. -/
theorem enters (hs : s < m.length) (closed : Closed m chances c s) :
    let chance := after m chances (nth initial) fun t => if nth c.number t = nth c.number s then 1 else 0
    (∀ n, chance n ≤ chance (n + 1)) ∧ Tends chance ((nth c.classes (nth c.number s).toNat).map (Py.get y)).sum := by
  let I (t : Nat) : Rat := if nth c.number t = nth c.number s then 1 else 0
  have fixed t (ht : t < m.length) (closed : Closed m chances c t) : next m chances I t = I t :=
    next_eq h.run.valid h.run.fits fun u one => by simp only [I, (h.keeps ht closed one).2]
  have outside t (other : ¬Closed m chances c t) : I t = 0 := if_neg fun same => other (by rwa [Closed, same])
  refine ⟨fun n => ?_, ?_⟩
  · rw [after_succ]
    refine h.run.mono (f := I) (g := next m chances I) fun t ht => ?_
    by_cases e : Closed m chances c t
    · exact Std.le_of_eq (fixed t ht e).symm
    · rw [outside t e]; exact next_nonneg h.run.valid h.run.fits fun _ => by simp only [I]; split <;> decide
  refine (Tends.add (x := after m chances (nth initial) I 0) .const
    (h.sums (f := fun t => next m chances I t + -1 * I t) fun t ht e => by have := fixed t ht e; grind)).congr (fun n => ?_) ?_
  · show after m chances (nth initial) I n = _
    induction n with
    | zero => simp [Rat.add_zero]
    | succ n ih => rw [sumTo_succ, after_add, after_mul, after_succ, ih]; grind
  have ⟨k, _, e⟩ := h.parted.numbered hs
  rw [dotTo_add, dotTo_mul, ← step_adjoint h.valid h.run.fits, sum_perm ((group_perm h.parted.grouping _).map _),
    sum_filter, h.parted.length, sum_range]
  simp only [after, drift, dotTo, ← sumTo_mul, ← sumTo_add]
  refine sumTo_congr fun t ht => ?_
  have := h.balance t ht; have := h.finite t ht; have := outside t
  simp only [I, e, Py.get_nat, Int.toNat_natCast, decide_eq_true_eq] at *
  clear fixed outside h; grind

theorem visits (hs : s < m.length) :
    if nth r.endless s then Diverges (sumTo · (after m chances (nth initial) (only s)))
    else Tends (sumTo · (after m chances (nth initial) (only s))) (nth r.finite s) := by
  by_cases closed : Closed m chances c s
  case neg =>
    rw [if_neg fun e => closed ((h.endless s hs).1 e).1]
    exact (h.sums (f := only s) (by grind [only])).congr (fun _ => rfl) (dotTo_indicator hs)
  have ⟨rising, tends⟩ := h.enters hs closed
  split
  · next endless =>
    refine h.run.diverges fun bounded => not_summable tends ((h.endless s hs).1 endless).2 ?_
    refine h.run.summable_of_le 1 (by decide) (by simp +contextual)
      (h.run.summable_set (fun t => t < m.length ∧ nth c.number t = nth c.number s) fun t ⟨ht, same⟩ => ?_)
    exact (h.parted.leads ht hs same.symm).elim fun _ p => h.run.summable_before p bounded
  next finite =>
  have never k : after m chances (nth initial) (only s) k = 0 := by
    refine Rat.le_antisymm (Rat.le_trans (h.run.mono (g := fun t => if nth c.number t = nth c.number s then 1 else 0)
      (by grind [only])) (Rat.not_lt.1 fun pos => ?_)) (h.run.nonneg fun _ => only_nonneg)
    have ⟨N, near⟩ := tends _ (Rat.mul_pos (b := 1 / 2) pos (by decide +kernel))
    have := abs_le.1 (near (N + k) (by omega))
    have := rises rising (Nat.le_add_left k N)
    have := mt (fun pos => (h.endless s hs).2 ⟨closed, pos⟩) finite
    clear near rising tends h; grind
  exact Tends.const.congr (fun n => by rw [funext never, sumTo_zero]) (by simp [h.finite s hs, closed])

end Counted

theorem counts_sound (h : (counts (network m groups place) γ chances initial y rank c).valid = true)
    (ha : a < (nth m s).length) :
    let r := counts (network m groups place) γ chances initial y rank c
    if nth r.endless s ∧ table chances s a ≠ 0 then Diverges (timesTaken m (nth initial) γ (randomly chances) s a)
    else Tends (timesTaken m (nth initial) γ (randomly chances) s a) (nth r.finite s * table chances s a) := by
  have ne := List.ne_nil_of_mem (nth_mem ha)
  have hs := lt_of_nth_ne_nil ne
  by_cases one : γ = 1
  case neg =>
    simp only [counts, Py.eq_def, one, decide_false, Bool.not_false, if_true, network_model, Py.len_def, nth_range hs,
      Bool.false_eq_true, false_and, if_false] at h ⊢
    exact (visits_sound h _).congr (fun _ => rfl) ((weighed_indicator ha).trans (table_spread ha))
  subst one
  have h := counted h
  have visits := h.visits hs
  intro r
  rw [show timesTaken m (nth initial) 1 (randomly chances) s a = _ from funext fun _ => timesTaken_eq h.run.fits ha]
  by_cases zero : table chances s a = 0
  · simpa [zero] using Tends.const
  split at visits
  case isFalse finite => rw [if_neg fun e => finite e.1, Rat.mul_comm]; exact visits.mul _
  next endless =>
  have lt : a < (nth chances s).length := h.run.fits.length s ne ▸ ha
  have nonneg := ((h.run.fits.draws.2 [] s ne).1 (table chances s a, a)
    (by simp [randomly, List.mk_mem_zipIdx_iff_getElem?, table, nth_eq_getElem lt])).1
  rw [if_pos ⟨endless, zero⟩]
  refine fun bound => (visits (bound / table chances s a)).imp fun N large n le => ?_
  have := Rat.mul_le_mul_of_nonneg_left (large n le) nonneg
  rwa [Rat.mul_comm, Rat.div_mul_cancel zero] at this

end Kernel.Classes
