import Lemmas.Enclosure

/-! The check in `kernel/enclosure.py`. -/
namespace Theorems.Enclosure
open Spec Kernel.Scaling Kernel.Enclosure
variable {m : Model} {γ : Rat} {minimize : Bool} {policy : List Int} {e : Estimate}

/-- If the checker accepts, the optimum `V` and the policy's value `W` both lie between `lower` and `upper`. -/
theorem accepted_encloses (h : accepts (scale_model m) γ minimize policy e = true) :
    Valid m ∧ 0 ≤ γ ∧ γ < 1 ∧ Chooses m policy ∧
    ∃ π V W, Optimal m γ minimize π V ∧ Earns m γ (always policy) W ∧
      ∀ s < m.length, ∃ low high, Denotes (lower e (s : Nat)) low ∧ Denotes (upper e (s : Nat)) high ∧
        low ≤ V s ∧ V s ≤ high ∧ low ≤ W s ∧ W s ≤ high := by
  have ⟨hd, h⟩ := encloses h
  have ⟨_, _, _, _, optimal⟩ := Kernel.Bellman.exists_optimal h.valid h.nonneg h.lt_one minimize
  have ⟨_, _, earns⟩ := Kernel.Bellman.exists_value h.valid h.nonneg h.lt_one h.chooses
  refine ⟨h.valid, h.nonneg, h.lt_one, h.chooses, _, _, _, optimal, earns, fun s hs => ?_⟩
  have := abs_le.1 (h.optimum_near optimal s hs)
  have := abs_le.1 (h.policy_near earns s hs)
  exact ⟨_, _, (denotes_bounds hd s).1, (denotes_bounds hd s).2, by grind⟩

/-- Where a state with actions isn't `undecided`, the policy's action is the only optimal one. -/
theorem decided_action_is_the_only_optimal_one (h : accepts (scale_model m) γ minimize policy e = true)
    {π : Policy} {V : Nat → Rat} (hV : Optimal m γ minimize π V) (s : Nat) (hs : nth m s ≠ [])
    (decided : nth e.undecided s = false) :
    Maximisers minimize (nth m s).length (fun a => Q (nth (nth m s) a) γ V) [nth policy s] :=
  (encloses h).2.decided hV hs decided

end Theorems.Enclosure
