import Lemmas.Horizon

/-! The check in `kernel/horizon.py`. -/
namespace Theorems.Horizon
open Spec Kernel.Scaling Kernel.Horizon
variable {m : Model} {γ : Rat} {minimize : Bool} {N : Nat} {final : List Rat} {policies : List (List Int)}
variable {x : List (List Rat)} {d : Int}

/-- If the checker accepts, then for each n up to the horizon the staged policies earn `x[n]/d` over n steps,
and no policy does better. The input is well formed too. -/
theorem accepted_is_optimal (h : accepts (scale_model m) γ minimize N final policies x d = true) :
    Valid m ∧ 0 ≤ γ ∧ 0 < d ∧ x.length = N + 1 ∧ (∀ k < N, Chooses m (nth policies k)) ∧
      ∀ n ≤ N, OptimalFor n m γ (nth final) minimize (staged policies n) (over (nth x n) d) :=
  have ⟨hm, hγ, hd, length, start, stage⟩ := accepts_iff.1 h
  ⟨hm, hγ, hd, length, induction (V := fun n => over (nth x n) d) hm hγ start stage⟩

/-- With k + 1 steps to go, the reported optimal actions are exactly those with the best Q-value. -/
theorem optimal_actions_are_maximisers (h : accepts (scale_model m) γ minimize N final policies x d = true)
    (k : Nat) (hk : k < N) (s : Nat) :
    Maximisers minimize (nth m s).length (fun a => Q (nth (nth m s) a) γ (over (nth x k) d))
      (optimal_actions (scale_model m) γ (nth x (k + 1)) (nth x k) d s) :=
  optimal_actions_maximise h hk

end Theorems.Horizon
