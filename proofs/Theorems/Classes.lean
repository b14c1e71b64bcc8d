import Lemmas.Counts

/-! The checks in `kernel/classes.py`, on the graph of a policy's chain. -/
namespace Theorems.Classes
open Spec Kernel.Flows Kernel.Classes
variable {m : Model} {chances : List (List Rat)} {c : Partition} {groups : List (List Int)} {place rank : List Int}
variable {γ : Rat} {initial y : List Rat} {s k a : Nat}

/-- If `is_partition` accepts, each state is in a class, each class holds states and nothing else, and the states of one
class are exactly those that lead to each other. -/
theorem accepted_are_the_classes (h : is_partition (successors m chances) c = true) :
    (∀ s < m.length, ∃ k, (s : Int) ∈ nth c.classes k) ∧
    (∀ states ∈ c.classes, states ≠ []) ∧ (∀ k, ∀ i ∈ nth c.classes k, ∃ s < m.length, i = (s : Nat)) ∧
    ∀ k (s t : Nat), (s : Int) ∈ nth c.classes k →
      ((t : Int) ∈ nth c.classes k ↔ GetsTo m chances s t ∧ GetsTo m chances t s) :=
  have h := parted h
  ⟨fun _ hs => (h.numbered hs).imp fun _ e => h.mem_nat.2 ⟨hs, e.2⟩, h.filled,
    fun _ _ mem => (h.mem.1 mem).imp fun _ e => ⟨e.1, e.2.1⟩, fun _ _ _ => h.communicate⟩

/-- An accepted class is called closed exactly when its states are recurrent. -/
theorem closed_is_recurrent (h : is_partition (successors m chances) c = true) (mem : (s : Int) ∈ nth c.classes k) :
    is_closed (successors m chances) c (nth c.classes k) = true ↔ Recurrent m chances s :=
  (parted h).recurrent mem

/-- `period` gives the period of each state of a class, recurrent or not. -/
theorem period_is_the_period (h : is_partition (successors m chances) c = true) (mem : (s : Int) ∈ nth c.classes k) :
    HasPeriod m chances s (period (successors m chances) c (nth c.classes k)) :=
  (parted h).period mem

/-- If `counts` is valid, an action that may be drawn in an endless state is taken infinitely often in expectation.
Any other's expected discounted number tends to the state's finite count times its chance. -/
theorem counts_are_the_visits (h : (counts (network m groups place) γ chances initial y rank c).valid = true)
    (ha : a < (nth m s).length) :
    let r := counts (network m groups place) γ chances initial y rank c
    if nth r.endless s ∧ table chances s a ≠ 0 then Diverges (timesTaken m (nth initial) γ (randomly chances) s a)
    else Tends (timesTaken m (nth initial) γ (randomly chances) s a) (nth r.finite s * table chances s a) :=
  counts_sound h ha

/-- State 0 stays or leads to states 2 and 3, which alternate, and state 1 stays. Those classes are accepted, with a
period of 2, and to part 2 from 3 is refused. State 0 has two visits, state 1 none, and the others infinitely many.
That they have none is refused. -/
theorem example_is_accepted :
    let model : Model := [[[(1/2, 0, 0), (1/2, 2, 0)]], [[(1, 1, 0)]], [[(1, 3, 0)]], [[(1, 2, 0)]]]
    let m := network model [[0], [2], [1, 4], [3]] [0, 0, 0, 0, 1]
    let policy := [[1], [1], [1], [1]]
    let onward := successors model policy
    let c : Partition := ⟨[[1], [2, 3], [0]], [2, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [(0, 0), (0, 0), (0, 0), (2, 0)]⟩
    let r := counts m 1 policy [1, 0, 0, 0] [2, 0, 1, 0] [1, 0, 0, 0] c
    is_partition onward c = true ∧ period onward c [2, 3] = 2 ∧ is_closed onward c [0] = false ∧
    is_partition onward ⟨[[1], [2], [3], [0]], [3, 0, 1, 2], [0, 0, 0, 0], [], [0, 0, 0, 0], []⟩ = false ∧
    r.valid = true ∧ r.finite = [2, 0, 0, 0] ∧ r.endless = [false, false, true, true] ∧
    (counts m 1 policy [1, 0, 0, 0] [2, 0, 0, 0] [1, 0, 0, 0] c).valid = false := by
  decide +kernel

end Theorems.Classes
