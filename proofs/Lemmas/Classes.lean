import Kernel.Classes
import Lemmas.Flows
import Spec.Classes

/-! Soundness of the check on classes, and of their periods. -/
namespace Spec
variable {m : Model} {chances : List (List Rat)} {s t u a b : Nat}

theorem Path.append (first : Path m chances s t a) (second : Path m chances t u b) : Path m chances s u (a + b) := by
  induction first with
  | stay => simpa
  | step one _ ih => exact Nat.add_right_comm .. ▸ .step one (ih second)

theorem MayStep.path (h : MayStep m chances s t) : Path m chances s t 1 := .step h (.stay t)

theorem GetsTo.trans (first : GetsTo m chances s t) (second : GetsTo m chances t u) : GetsTo m chances s u :=
  first.elim fun _ first => second.elim fun _ second => ⟨_, first.append second⟩

end Spec

namespace Kernel.Classes
open Spec Flows
variable {m : Model} {chances : List (List Rat)} {c : Partition} {s t k n : Nat}

@[simp] theorem successors_length : (successors m chances).length = m.length := by simp [successors, Py.range]

theorem mem_successors (hs : s < m.length) : (t : Int) ∈ nth (successors m chances) s ↔ MayStep m chances s t := by
  simp only [successors, Py.len_def, nth_range hs, Py.get_nat, MayStep]
  by_cases e : nth m s = []
  · simp [e, Int.natCast_inj]
  rw [if_neg e, if_pos (by simpa [List.length_pos_iff] using e)]
  simp only [List.mem_flatMap, List.mem_filter, List.mem_map, Py.mem_range, decide_eq_true_eq]
  constructor
  · rintro ⟨_, ⟨⟨a, ha, rfl⟩, drawn⟩, o, ⟨mem, pos⟩, e⟩
    exact ⟨a, ha, by simpa [table] using drawn, o, by simpa using mem, pos, e⟩
  · rintro ⟨a, ha, drawn, o, mem, pos, e⟩
    exact ⟨a, ⟨⟨a, ha, rfl⟩, by simpa [table] using drawn⟩, o, ⟨by simpa using mem, pos⟩, e⟩

/-- What `is_partition` tests. -/
structure Parted (m : Model) (chances : List (List Rat)) (c : Partition) : Prop where
  length : c.number.length = m.length
  grouping : is_grouping c.number c.classes c.place = true
  filled : ∀ states ∈ c.classes, states ≠ []
  nonneg : ∀ s < m.length, 0 ≤ nth c.number s
  onward : ∀ s < m.length, ∀ i ∈ nth (successors m chances) s,
    (0 ≤ i ∧ i < m.length) ∧ Py.get c.number i ≤ nth c.number s
  linked : ∀ s < m.length, if nth c.place s = 0 then nth c.depth s = 0 else is_linked (successors m chances) c s = true

theorem parted (h : is_partition (successors m chances) c = true) : Parted m chances c := by
  simp only [is_partition, Bool.and_eq_true, Py.len_def, successors_length, Py.all_range] at h
  simp only [Py.all_map, Py.get_nat, Py.eq_def, Bool.and_eq_true, decide_eq_true_eq] at h
  have ⟨⟨⟨length, grouping⟩, filled⟩, each⟩ := h
  exact ⟨by omega, grouping, fun _ mem => List.length_pos_iff.1 (by have := filled _ mem; omega),
    fun s hs => (each s hs).1.1, fun s hs => (each s hs).1.2, fun s hs => by simpa using (each s hs).2⟩

/-- The first state of the class with this number. -/
def head (c : Partition) (k : Int) : Nat := (Py.get (Py.get c.classes k) 0).toNat

namespace Parted
variable (h : Parted m chances c)
include h

theorem mem {i : Int} : i ∈ nth c.classes k ↔ ∃ s < m.length, i = (s : Nat) ∧ nth c.number s = k := by
  rw [(group_perm h.grouping k).mem_iff, List.mem_filter, Py.mem_range, h.length, decide_eq_true_eq]
  exact ⟨fun ⟨⟨s, hs, e⟩, key⟩ => ⟨s, hs, e, by simpa [e] using key⟩, fun ⟨s, hs, e, key⟩ => ⟨⟨s, hs, e⟩, by simpa [e]⟩⟩

theorem mem_nat : (s : Int) ∈ nth c.classes k ↔ s < m.length ∧ nth c.number s = k := by
  rw [h.mem]; exact ⟨fun ⟨t, ht, e, key⟩ => Int.natCast_inj.1 e ▸ ⟨ht, key⟩, fun ⟨hs, key⟩ => ⟨s, hs, rfl, key⟩⟩

theorem numbered (hs : s < m.length) : ∃ k < c.classes.length, nth c.number s = (k : Nat) :=
  have e : nth c.number s = (nth c.number s).toNat := by have := h.nonneg s hs; omega
  ⟨_, lt_of_nth_ne_nil (List.ne_nil_of_mem (h.mem_nat.2 ⟨hs, e⟩)), e⟩

theorem successor (hs : s < m.length) {i : Int} (mem : i ∈ nth (successors m chances) s) :
    ∃ t : Nat, i = t ∧ MayStep m chances s t := by
  obtain ⟨t, rfl⟩ := Int.eq_ofNat_of_zero_le (h.onward s hs i mem).1.1
  exact ⟨t, rfl, (mem_successors hs).1 mem⟩

theorem path (hs : s < m.length) (p : Path m chances s t n) : t < m.length ∧ nth c.number t ≤ nth c.number s := by
  induction p with
  | stay => omega
  | step one _ ih =>
    have := h.onward _ hs _ ((mem_successors hs).2 one)
    have := ih (by omega)
    simp only [Py.get_nat] at *; omega

theorem links (hs : s < m.length) : s = head c (nth c.number s) ∧ nth c.depth s = 0 ∨
    (∃ t, MayStep m chances s t ∧ nth c.number t = nth c.number s ∧ 0 ≤ nth c.rank t ∧ nth c.rank t < nth c.rank s) ∧
    ∃ t < m.length, MayStep m chances t s ∧ nth c.number t = nth c.number s ∧
      0 ≤ nth c.depth t ∧ nth c.depth s = nth c.depth t + 1 := by
  have linked := h.linked s hs
  split at linked
  · next first =>
    have := ((is_grouping_iff.1 h.grouping).1 s (h.length ▸ hs)).2.2
    rw [first] at this
    exact .inl ⟨by simp [head, this], linked⟩
  simp only [is_linked, Py.get_nat, Py.len_def, successors_length] at linked
  generalize nth c.entry s = entry at linked
  obtain ⟨parent, j⟩ := entry
  simp only [Bool.and_eq_true, Py.any_map, Py.eq_def, decide_eq_true_eq] at linked
  obtain ⟨⟨⟨⟨⟨⟨i, mem, same, falls⟩, inside⟩, within⟩, arrives⟩, key⟩, depth⟩ := linked
  obtain ⟨t, rfl, one⟩ := h.successor hs mem
  obtain ⟨parent, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
  obtain ⟨j, rfl⟩ := Int.eq_ofNat_of_zero_le within.1
  simp only [Py.get_nat] at *
  exact .inr ⟨⟨t, one, same, falls⟩, parent, by omega,
    (mem_successors (by omega)).1 (arrives ▸ nth_mem (by omega)), key, by omega⟩

theorem to_head (hs : s < m.length) : GetsTo m chances s (head c (nth c.number s)) := by
  induction e : (nth c.rank s).toNat using Nat.strongRecOn generalizing s with
  | ind r ih =>
    rcases h.links hs with ⟨first, _⟩ | ⟨⟨t, one, same, _, _⟩, _⟩
    · rw [← first]; exact ⟨0, .stay s⟩
    · exact GetsTo.trans ⟨1, one.path⟩ (same ▸ ih _ (by omega) (h.path hs one.path).1 rfl)

theorem from_head (hs : s < m.length) :
    ∃ d : Nat, nth c.depth s = d ∧ Path m chances (head c (nth c.number s)) s d := by
  induction e : (nth c.depth s).toNat using Nat.strongRecOn generalizing s with
  | ind r ih =>
    rcases h.links hs with ⟨first, zero⟩ | ⟨_, t, ht, one, same, _, _⟩
    · rw [← first]; exact ⟨0, zero, .stay s⟩
    · have ⟨d, _, before⟩ := ih _ (by omega) ht rfl
      exact ⟨d + 1, by omega, (same ▸ before).append one.path⟩

theorem leads (hs : s < m.length) (ht : t < m.length) (same : nth c.number t = nth c.number s) : GetsTo m chances s t :=
  have ⟨d, _, back⟩ := h.from_head ht
  (h.to_head hs).trans ⟨d, same ▸ back⟩

theorem communicate (mem : (s : Int) ∈ nth c.classes k) :
    (t : Int) ∈ nth c.classes k ↔ GetsTo m chances s t ∧ GetsTo m chances t s := by
  have ⟨hs, key⟩ := h.mem_nat.1 mem
  rw [h.mem_nat]
  refine ⟨fun ⟨ht, e⟩ => ⟨h.leads hs ht (by omega), h.leads ht hs (by omega)⟩, fun ⟨⟨_, out⟩, _, back⟩ => ?_⟩
  have := h.path hs out
  have := h.path this.1 back
  omega

/-- Each step of the class `k` is one of those that the kernel lists. -/
theorem forall_steps {p : Int → Int → Prop} :
    (∀ i ∈ nth c.classes k, ∀ j ∈ Py.get (successors m chances) i, p i j) ↔
      ∀ s t : Nat, (s : Int) ∈ nth c.classes k → MayStep m chances s t → p s t := by
  refine ⟨fun all s t mem one => all s mem t (by simpa using (mem_successors (h.mem_nat.1 mem).1).2 one),
    fun all i mem j next => ?_⟩
  obtain ⟨s, hs, rfl, _⟩ := h.mem.1 mem
  obtain ⟨t, rfl, one⟩ := h.successor hs (by simpa using next)
  exact all s t mem one

theorem closed_iff : is_closed (successors m chances) c (nth c.classes k) = true ↔
    ∀ s t : Nat, (s : Int) ∈ nth c.classes k → MayStep m chances s t → (t : Int) ∈ nth c.classes k := by
  simp only [is_closed, Py.all_flatMap, Py.all_map, h.forall_steps, Py.get_nat, Py.eq_def, decide_eq_true_eq, h.mem_nat]
  exact ⟨fun all s t mem one => ⟨(h.path mem.1 one.path).1, (all s t mem one).trans mem.2⟩,
    fun all s t mem one => (all s t mem one).2.trans mem.2.symm⟩

theorem stays (closed : is_closed (successors m chances) c (nth c.classes k) = true)
    (mem : (s : Int) ∈ nth c.classes k) (p : Path m chances s t n) : (t : Int) ∈ nth c.classes k := by
  induction p with
  | stay => exact mem
  | step one _ ih => exact ih (h.closed_iff.1 closed _ _ mem one)

theorem recurrent (mem : (s : Int) ∈ nth c.classes k) :
    is_closed (successors m chances) c (nth c.classes k) = true ↔ Recurrent m chances s := by
  refine ⟨fun closed t ⟨_, out⟩ => ((h.communicate mem).1 (h.stays closed mem out)).2,
    fun returns => h.closed_iff.2 fun u t inside one => ?_⟩
  have out := ((h.communicate mem).1 inside).1.trans ⟨1, one.path⟩
  exact (h.communicate mem).2 ⟨out, returns t out⟩

end Parted

theorem dvd_gcd {a b d : Int} : d ∣ gcd a b ↔ d ∣ a ∧ d ∣ b := by
  simp only [gcd, Py.eq_def, decide_eq_true_eq]
  split
  · next zero => rcases Int.mul_eq_zero.1 zero with rfl | rfl <;> simp
  next nonzero =>
  have ⟨_, _⟩ := Int.mul_ne_zero_iff.1 nonzero
  have product : (a * b).natAbs = a.gcd b * a.lcm b := by rw [Int.gcd_mul_lcm, Int.natAbs_mul]
  have positive : (a.lcm b : Int) ≠ 0 := by simp [*]
  rw [← Int.dvd_coe_gcd_iff]
  rcases Int.natAbs_eq (a * b) with e | e <;> rw [e, product, Int.natCast_mul, Py.floordiv, Py.lcm]
  · rw [Int.mul_fdiv_cancel _ positive]
  · rw [← Int.neg_mul, Int.mul_fdiv_cancel _ positive, Int.dvd_neg]

example : gcd 0 3 = 3 ∧ gcd 4 6 = 2 := by decide +kernel

theorem dvd_period {onward : List (List Int)} {states : List Int} {d : Int} : d ∣ period onward c states ↔
    ∀ i ∈ states, ∀ j ∈ Py.get onward i, Py.get c.number j = Py.get c.number i →
      d ∣ Py.get c.depth i + 1 + -Py.get c.depth j := by
  have fold (xs : List Int) (g : Int) : d ∣ xs.foldl gcd g ↔ d ∣ g ∧ ∀ x ∈ xs, d ∣ x := by
    induction xs generalizing g <;> simp [dvd_gcd, and_assoc, *]
  have sign (x : Int) : d ∣ (if decide (x < 0) then -x else x) ↔ d ∣ x := by split <;> simp
  simp only [period, sign, fold, Int.dvd_zero, true_and, List.forall_mem_flatMap, List.forall_mem_map]
  simp only [List.mem_filter, Py.eq_def, decide_eq_true_eq, and_imp]

theorem Parted.period (h : Parted m chances c) (mem : (s : Int) ∈ nth c.classes k) :
    HasPeriod m chances s (period (successors m chances) c (nth c.classes k)) := by
  refine ⟨by simp only [Classes.period, decide_eq_true_eq]; split <;> omega, fun d => ?_⟩
  simp only [dvd_period, h.forall_steps, Py.get_nat]
  constructor
  · intro each
    suffices ∀ t u n, Path m chances t u n → (t : Int) ∈ nth c.classes k → nth c.number u = nth c.number t →
        d ∣ nth c.depth t + n - nth c.depth u from
      fun n cycle => (show nth c.depth s + n - nth c.depth s = n by omega) ▸ this s s n cycle mem rfl
    intro t u n p inside same
    induction p with
    | stay => simp
    | step one rest ih =>
      have ⟨ht, _⟩ := h.mem_nat.1 inside
      have ⟨next, _⟩ := h.path ht one.path
      have := h.path next rest
      exact cast (congrArg _ (by omega))
        (Int.dvd_add (each _ _ inside one (by omega)) (ih (h.mem_nat.2 ⟨next, by omega⟩) (by omega)))
  intro cycles u t inside one same
  have ⟨hs, key⟩ := h.mem_nat.1 mem
  have ⟨hu, key_u⟩ := h.mem_nat.1 inside
  have ⟨ht, key_t⟩ := And.intro (h.path hu one.path).1 (same.trans key_u)
  have ⟨_, out⟩ := key ▸ h.to_head hs
  have ⟨_, _, long⟩ := key_u ▸ h.from_head hu
  have ⟨_, _, short⟩ := key_t ▸ h.from_head ht
  have ⟨_, back⟩ := h.leads ht hs (by omega)
  exact cast (congrArg _ (by omega)) (Int.dvd_sub (cycles _ (((out.append long).append one.path).append back))
    (cycles _ ((out.append short).append back)))

end Kernel.Classes
