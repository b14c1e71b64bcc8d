import Lemmas.Failures
import Lemmas.Unique

/-! `kernel/questions.py`, the one check of every optimum. `Spec/Questions.lean` says what an optimum is. -/
namespace Theorems.Questions
open Spec Kernel Kernel.Questions
variable {q : Question} {c : Claim}

/-- **If `accepts` holds, then `value` is the optimum, in every state and at every stage, and the claim's policies earn
it.** No policy does better, even one that randomises or remembers its history. -/
theorem accepted_is_optimal (h : accepts q.problem c = true) :
    ∃ V, q.Optimum (byStep c.policies) V ∧ ∀ k s : Nat, Represents (value q.problem c k s) (V k s) :=
  ⟨_, optimum h, value_sound h⟩

/-- A question has only one optimum, whichever policy earns it. -/
theorem optimum_is_unique {π σ : Plan} {U V : Nat → Nat → Extended} (hU : q.Optimum π U) (hV : q.Optimum σ V) :
    ∀ k ≤ q.horizon, ∀ s < q.size, U k s = V k s :=
  fun _ hk _ hs => hU.unique hV hk hs

/-- What is accepted is well formed too: the models are valid, and the policies choose among their actions. -/
theorem accepted_is_well_formed (h : accepts q.problem c = true) : q.Fits c ∧ q.ActionsFit ∧
    ∀ k, q.Acts k → ChoosesUntil (q.modelAt k) q.stops (nth c.policies (k - 1)) :=
  ⟨(Failures.accepts_iff.1 h).1, (well_formed h).2⟩

/-- `scale_model` calls a model valid exactly when it is. -/
theorem validity_is_decided {m : Model} : (Scaling.scale_model m).valid = true ↔ Valid m := valid_iff m

/-- The converse, below discount 1: every right claim is accepted. -/
theorem discounted_optimum_is_accepted (kind : q.kind = .discounted) (fits : q.Fits c)
    (chooses : Chooses q.model (nth c.policies 0))
    (h : Optimal q.model q.discount q.minimize (byStep c.policies 0) (over (nth c.x 0) c.d)) :
    accepts q.problem c = true := by
  obtain ⟨_⟩ := q
  subst kind
  have ⟨hd, valid, h₀, h₁, length⟩ := fits
  exact accepts_eq.trans (Discounted.complete (valid 0 rfl).1 h₀ h₁ hd length chooses h)

/-- State 0 may stay, for 1, or gamble, for 3 and an even chance of ending in the goal. For each kind of question, the
first claim is accepted and the second is refused. So is a kind that doesn't exist. -/
theorem examples_are_judged :
    let m : Model := [[[(1, 0, 1)], [(1/2, 0, 3), (1/2, 1, 3)]], []]
    let q kind : Question := { kind, model := m, steps := [m, m], final := [0, 0], goal := [false, true] }
    let stay x : Claim := ⟨[[0, 0]], [x], 1, [0, 0], [0, 0], [1, 0], [false, false]⟩
    let gamble x := { stay x with policies := [[1, 0]], bias := [6, 0], next_term := [-12, 0] }
    let plan (first : Int) (x : List (List Rat)) := { stay [] with policies := [[1, 0], [first, 0]], x }
    let judged (q : Question) right wrong := accepts q.problem right && !accepts q.problem wrong
    judged { q .discounted with discount := 1/2 } (gamble [4, 0]) (stay [2, 0]) ∧
    judged { q .total with minimize := true } (gamble [0, 0]) (stay [1, 0]) ∧
    judged (q .average) (stay [1, 0]) (gamble [0, 0]) ∧
    judged (q .reach) (gamble [1, 1]) (stay [1, 1]) ∧
    judged { q .until with minimize := true } (gamble [6, 0]) { stay [0, 0] with infinite := [true, false] } ∧
    judged (q .horizon) (plan 1 [[0, 0], [3, 0], [9/2, 0]]) (plan 0 [[0, 0], [3, 0], [4, 0]]) ∧
    judged (q .reachWithin) (plan 1 [[0, 1], [1/2, 1], [3/4, 1]]) (plan 0 [[0, 1], [1/2, 1], [1/2, 1]]) ∧
    judged { q .averageOverTime with byAction := [[2, 1]] } (stay [1/2, 0]) (stay [1, 0]) ∧
    let timed := { q .discountedByAction with byAction := [[9/10, 1/2]] }
    judged timed (stay [10, 0]) (gamble [4, 0]) ∧ !accepts { timed.problem with kind := 9 } (stay [10, 0]) := by
  decide +kernel

end Theorems.Questions
