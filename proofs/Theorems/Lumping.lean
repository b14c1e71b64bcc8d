import Lemmas.Lifting
import Lemmas.Lumping

/-! The check in `kernel/lumping.py`, and what a certificate for a quotient says of the model itself. -/
namespace Theorems.Lumping
open Spec Kernel Kernel.Scaling
variable {m q : Model} {block : Nat → Nat} {minimize : Bool} {policy : List Int}

/-- If the checker accepts, the second model is a quotient of the first, and each state has the mark of its block. -/
theorem accepted_is_a_quotient {m q : Lumping.Columns} {f : Lumping.Image} (h : Lumping.accepts m q f = true)
    (number : Int → Rat) : Lumps (modelOf number m) (modelOf number q) (fun s => (f.state.at s).toNat) ∧
      ∀ s < (modelOf number m).length, m.mark.at s = q.mark.at (f.state.at s).toNat :=
  Lumping.sound h

/-- A state's optimal probability of the goal is the one that was accepted for its block. -/
theorem reach_is_the_blocks {goal avoid : Nat → Bool} {won lost : List Bool} {c : Reach.Chances} (h : Lumps m q block)
    (marks : ∀ s < m.length, goal s = nth won (block s) ∧ avoid s = nth lost (block s))
    (accepted : Reach.accepts (scale_model q) won lost minimize policy c = true) :
    Valid m ∧ ∃ π, ReachOptimal m goal avoid minimize π fun s => over c.x c.d (block s) :=
  have ⟨_, hc⟩ := h.reach marks (Reach.certified accepted).2
  ⟨hc.valid, _, hc.optimal⟩

/-- Likewise, its optimal sum until the goal. -/
theorem until_is_the_blocks {goal : Nat → Bool} {done : List Bool} {c : Until.Sums} (h : Lumps m q block)
    (marks : ∀ s < m.length, goal s = nth done (block s))
    (accepted : Until.accepts (scale_model q) done minimize policy c = true) :
    Valid m ∧ ∃ π, UntilOptimal m goal minimize π fun s => infiniteAt (nth c.infinite) (over c.x c.d) (block s) :=
  have ⟨_, hc⟩ := h.until marks (Until.certified accepted).2
  ⟨hc.valid, _, hc.optimal⟩

/-- Likewise, its optimal sum of up to `N` steps. -/
theorem sum_is_the_blocks {N : Nat} {γ : Rat} {final last : List Rat} {c : Schedule.Stages} (h : Lumps m q block)
    (marks : ∀ s < m.length, nth final s = nth last (block s)) (size : q.length = last.length)
    (accepted : Schedule.accepts_sum ((List.replicate N q).map scale_model) γ minimize last c = true) :
    (0 < N → Valid m) ∧ ∀ n ≤ N, ∃ π, OptimalFor n m γ (nth final) minimize π fun s => over (nth c.x n) c.d (block s) :=
  have ⟨hq, hγ, start, stage⟩ := Schedule.stages_of_one_model size accepted
  have ⟨_, lifted⟩ := h.stages (V := fun n => over (nth c.x n) c.d) stage
  ⟨h.valid ∘ hq, fun n hn => ⟨_, (Horizon.induction (V := fun n s => over (nth c.x n) c.d (block s)) (h.valid ∘ hq) hγ
    (fun s hs => (start _ (h.within s hs)).trans (marks s hs).symm) lifted).2 n hn⟩⟩

/-- Likewise, its optimal probability of the goal within up to `N` steps. -/
theorem reach_in_time_is_the_blocks {N : Nat} {goal avoid : Nat → Bool} {won lost : List Bool} {c : Schedule.Stages}
    (h : Lumps m q block) (marks : ∀ s < m.length, goal s = nth won (block s) ∧ avoid s = nth lost (block s))
    (size : q.length = won.length)
    (accepted : Schedule.accepts_reach ((List.replicate N q).map scale_model) won lost minimize c = true) :
    ∃ π, BestPlan (List.replicate N m) m.length (fun s => goal s || avoid s) minimize
      (reachesOver (List.replicate N m) goal avoid) π fun n s => over (nth c.x n) c.d (block s) :=
  have ⟨_, start, hq⟩ := Schedule.reach_certified accepted
  have ⟨_, hc⟩ := h.backward (stop := fun s => goal s || avoid s) (by grind) hq
  ⟨_, hc.best_reach fun s hs => (marks s hs).1 ▸ start _ (size ▸ h.within s hs)⟩

/-- States 0 and 1 both go to the marked state 2, the first in two ways, and are accepted as one block. If one of those
ways led back to state 0 instead, that would be refused. -/
theorem example_is_accepted :
    let check (target : List Int) := Lumping.accepts
      ⟨⟨[0, 2, 3, 4]⟩, ⟨[0, 1, 2, 3, 4]⟩, ⟨target⟩, ⟨[1, 1, 1, 1]⟩, ⟨[0, 0, 0, 0]⟩, ⟨[0, 0, 1]⟩⟩
      ⟨⟨[0, 1, 2]⟩, ⟨[0, 1, 2]⟩, ⟨[1, 1]⟩, ⟨[1, 1]⟩, ⟨[0, 0]⟩, ⟨[0, 1]⟩⟩
      ⟨⟨[0, 0, 1]⟩, ⟨[0, 0, 0, 1]⟩, ⟨[0, 0, 0, 1]⟩, ⟨[0, 1, 2, 3]⟩, ⟨[1, 2, 3]⟩⟩
    check [2, 2, 2, 2] = true ∧ check [0, 2, 2, 2] = false := by
  decide +kernel

end Theorems.Lumping
