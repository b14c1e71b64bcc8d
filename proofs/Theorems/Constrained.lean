import Lemmas.Constrained

/-! The check in `kernel/constrained.py`. The rivals are all lotteries over policies that may randomise and remember. -/
namespace Theorems.Constrained
open Spec Kernel Kernel.Flows Kernel.Constrained
open Kernel.Questions (DISCOUNTED DISCOUNTED_BY_ACTION TOTAL HORIZON AVERAGE)
variable {groups : List (List Int)} {place : List Int} {p : Problem} {c : Claim} {t : Totals}

/-- With a discount, an accepted lottery is the best that keeps the limits, and has the checked value and visits. -/
theorem accepted_is_best_discounted (kind : p.kind ∈ [DISCOUNTED, DISCOUNTED_BY_ACTION])
    (checked : check (network (walked p c) groups place) p c = t) (accepted : t.accepted = true) :
    Solves p (discountedSum p.model (nth p.initial) p.discount (table p.reward)) c (tickets c) t := by
  subst checked; exact discounted_sound kind accepted

/-- With none, it is sure to end, and is the best of those that are and keep the limits, in the whole model. -/
theorem accepted_is_best_that_ends (kind : must_end p.kind = true)
    (checked : check (network (walked p c) groups place) p c = t) (accepted : t.accepted = true) :
    Solves p (sumToEnd p.model (nth p.ends) (nth p.initial) (table p.reward)) c (tickets c) t := by
  subst checked; exact ending_sound kind accepted

/-- An accepted plan is the best that keeps the limits, for the horizon and the terminal values. -/
theorem accepted_is_best_for_a_horizon (kind : is_finite p.kind = true)
    (checked : check (network (walked p c) groups place) p c = t) (accepted : t.accepted = true) :
    Solves p (sumOfSteps p.model (nth p.initial) p.discount (table p.reward) (nth p.final) p.horizon.toNat) c
      [(1, planned c.plan)] t := by
  subst checked; exact horizon_sound kind accepted

/-- An accepted lottery is the best per step of those that keep the limits per step. -/
theorem accepted_is_best_on_average (kind : is_average p.kind = true)
    (checked : check (network (walked p c) groups place) p c = t) (accepted : t.accepted = true) :
    Solves p (sumPerStep p.model (nth p.initial) (table p.reward)) c (tickets c) t := by
  subst checked; exact average_sound kind accepted

/-- If it also forgets its start, then it is accepted from every other, with the same figures. -/
theorem average_is_the_same_from_every_start {initial : List Rat} (forgets : forgets_its_start p c = true)
    (checked : check (network (walked p c) groups place) p c = t) (accepted : t.accepted = true)
    (law : is_law initial p.model.length = true) :
    check (network (walked { p with initial } c) groups place) { p with initial } c = t := by
  subst checked; exact any_start forgets law accepted

/-- Where the goal is terminal, the chance of reaching it is that of starting there, plus the total of `entering`. -/
theorem reaching_is_a_total {m : Model} {goal : List Bool} {π : Policy} (hm : Valid m) (hπ : Legal m π)
    (stops : ∀ s, nth goal s = true → nth m s = []) (n s : Nat) :
    reaches m (nth goal) (fun _ => false) π n [] s =
      (if nth goal s then 1 else 0) + gathers m 1 (table (Ending.entering m goal)) (fun _ => 0) π n [] s :=
  Ending.reaches_entering hm hπ stops

/-- Limits can't be kept together if the best that some of them allow falls short of what another asks for. -/
theorem beyond_the_best_is_infeasible {contest : Contest} {minimize : Bool} {costs : List (List (List Rat))}
    {atLeast : Nat → Bool} {limits prices : Nat → Rat} {totals : List (List Rat) → Rat} {lottery : Lottery}
    {value wanted : Rat} (best : BestWithin contest minimize costs atLeast limits lottery value totals prices)
    (short : signed minimize value < signed minimize wanted) :
    ¬∃ rival, Keeps contest costs atLeast limits rival ∧ NoBetter (!minimize) (drawn rival contest.earns) wanted := by
  rintro ⟨rival, keeps, enough⟩
  rw [signed_eq] at short
  have ⟨M, hM⟩ := best.best rival keeps ((score minimize wanted - score minimize value) / 3) (by grind)
  have ⟨N, hN⟩ := enough ((score minimize wanted - score minimize value) / 3) (by grind)
  have := hM (M + N) (by omega)
  have := hN (M + N) (by omega)
  grind [score_not]

/-- State 0 stays, earning 2 at a cost of 1, or leaves for the terminal state 1. Under each criterion the best policy
within a limit is accepted, at a price of 2. One that keeps the limit but earns less is refused, and so is one that
earns more but breaks it. The same policy earns the least of those that cost at least as much. -/
theorem example_is_accepted :
    let m : Model := [[[(1, 0, 0)], [(1, 1, 0)]], []]
    let p kind (discount limit : Rat) : Problem :=
      ⟨kind, m, [false, true], discount, 2, [1, 0], false, [[2, 0], []], [0, 0], [[[1, 0], []]], [false], [limit]⟩
    let c (price v : Rat) plan lottery : Claim := ⟨[price], [[v, 0], [0, 0]], 1, plan, lottery, 3, [true, true], [0, 0]⟩
    let accepts p c := (check (network m [[0], [1]] [0, 0]) p c).accepted
    let (stay, toss, leave) : _ × _ × List (List Rat) := ([[1, 0], []], [[1/2, 1/2], []], [[0, 1], []])
    let best := c 2 0 [] [⟨1, toss, [4, 0], [], []⟩]
    let draw := c 2 0 [] [⟨1/3, stay, [3, 0], [0, 0], [0, 0]⟩, ⟨2/3, leave, [0, 3], [0, 0], [1, 0]⟩]
    accepts (p DISCOUNTED (1/2) (2/3)) best = true ∧
    accepts { p DISCOUNTED (1/2) (2/3) with minimize := true, at_least := [true] } best = true ∧
    accepts { p DISCOUNTED (1/2) (2/3) with at_least := [true] } best = false ∧
    accepts (p DISCOUNTED (1/2) (2/3)) (c 2 0 [] [⟨1, leave, [3, 0], [], []⟩]) = false ∧
    accepts (p DISCOUNTED (1/2) (2/3)) (c 0 4 [] [⟨1, stay, [6, 0], [], []⟩]) = false ∧
    accepts (p TOTAL 1 1) (c 2 0 [] [⟨1, toss, [6, 0], [], [1, 0]⟩]) = true ∧
    accepts (p HORIZON 1 (3/2)) (c 2 0 [stay, toss] []) = true ∧
    accepts (p HORIZON 1 (3/2)) (c 2 0 [toss, stay] []) = false ∧
    accepts (p AVERAGE 1 (1/3)) draw = true ∧ forgets_its_start (p AVERAGE 1 (1/3)) draw = false ∧
    accepts (p AVERAGE 1 (1/3)) (c 2 0 [] [⟨1, toss, [1, 2], [4, 0], [1, 0]⟩]) = false ∧
    forgets_its_start (p AVERAGE 1 0) (c 2 0 [] [⟨1, leave, [0, 3], [0, 0], [1, 0]⟩]) = true := by
  decide +kernel

/-- State 0 pays 1 to end, or earns 5 and then pays 1 for ever. To end is accepted as the best that is sure to, though
the other action beats its value. It is the best on average too, by a bias of 5. -/
theorem lost_state_example :
    let m : Model := [[[(1, 1, 0)], [(1, 2, 0)]], [], [[(1, 2, 0)]]]
    let p kind : Problem := ⟨kind, m, [false, true, false], 1, 0, [1, 0, 0], false, [[-1, 5], [], [-1]], [], [], [], []⟩
    let c v y z : Claim := ⟨[], v, 1, [], [⟨1, [[1, 0], [], [1]], y, z, [1, 0, 0]⟩], 1, [true, true, false], [0, 0, 1]⟩
    let accepts p c groups place := (check (network (walked p c) groups place) p c).accepted
    accepts (p TOTAL) (c [[-1, 0, 0]] [1, 0, 0] []) [[], [0], [1]] [0, 0] = true ∧
    accepts (p AVERAGE) (c [[0, 0, 0], [5, 0, 0]] [0, 1, 0] [1, 0, 0]) [[], [0], [1, 2]] [0, 0, 1] = true := by
  decide +kernel

/-- State 0 leads to the end 1 or to state 2. That may be left out if it only loops, and not if it can end. -/
theorem pruning_example :
    let m (t : Int) : Model := [[[(1, 1, 0)], [(1, 2, 0)]], [], [[(1, t, 0)]]]
    Ending.is_pruning (m 2) [false, true, false] [true, true, false] [0, 0, 1] = true ∧
    Ending.is_pruning (m 1) [false, true, false] [true, true, false] [0, 0, 1] = false ∧
    Ending.is_pruning (m 1) [false, true, false] [true, true, false] [0, 0, 0] = false := by
  decide +kernel

end Theorems.Constrained
