import Lemmas.Mixture

/-! The checks in `kernel/scaling.py` and `kernel/discounted.py`. Each claim is about the unscaled model. -/
namespace Theorems.Discounted
open Spec Kernel.Scaling Kernel.Discounted
variable {m : Model} {γ : Rat} {minimize : Bool} {policy : List Int} {x : List Rat} {d : Int}

/-- `scale_model` calls a model valid exactly when it is. -/
theorem validity_is_decided : (scale_model m).valid = true ↔ Valid m := Kernel.valid_iff m

/-- If the checker accepts, the policy's expected return converges to `x/d`, and no policy does better,
even one that randomises or remembers its history. The input is well formed too. -/
theorem accepted_is_optimal (h : accepts (scale_model m) γ minimize policy x d = true) :
    Valid m ∧ 0 ≤ γ ∧ γ < 1 ∧ 0 < d ∧ x.length = m.length ∧ Chooses m policy ∧
      Optimal m γ minimize (always policy) (over x d) :=
  sound h

/-- The converse: every right certificate is accepted. -/
theorem optimal_is_accepted (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hd : 0 < d) (hx : x.length = m.length)
    (hp : Chooses m policy) (h : Optimal m γ minimize (always policy) (over x d)) :
    accepts (scale_model m) γ minimize policy x d = true :=
  complete hm h₀ h₁ hd hx hp h

/-- The optimal values don't depend on which optimal policy earns them. -/
theorem optimum_is_unique {π σ : Policy} {U V : Nat → Rat} (hU : Optimal m γ minimize π U)
    (hV : Optimal m γ minimize σ V) : ∀ s < m.length, U s = V s :=
  Kernel.Bellman.optimal_unique hU hV

/-- `q_values` gives Q(s, a) for the values `x/d`, whether or not they are optimal. -/
theorem q_values_are_Q (hm : Valid m) (hd : 0 < d) (s : Nat) :
    (q_values (scale_model m) γ x d s).length = (nth m s).length ∧
    ∀ a < (nth m s).length, Denotes (nth (q_values (scale_model m) γ x d s) a) (Q (nth (nth m s) a) γ (over x d)) :=
  q_values_denote hm hd

/-- The reported optimal actions are exactly those with the best Q-value. -/
theorem optimal_actions_are_maximisers (h : accepts (scale_model m) γ minimize policy x d = true) (s : Nat) :
    Maximisers minimize (nth m s).length (fun a => Q (nth (nth m s) a) γ (over x d))
      (optimal_actions (scale_model m) γ x d s) :=
  optimal_actions_maximise h s

/-- Values that are accepted for a policy's one-action model are that policy's expected return. -/
theorem evaluation_is_the_return {chances : List (List Rat)} (hm : Valid m) (hc : Draws m chances)
    (h : accepts (scale_model (Kernel.Bellman.policy_model m chances)) γ minimize policy x d = true) :
    Earns m γ (randomly chances) (over x d) :=
  have ⟨valid, h₀, h₁, _, _, _, optimal⟩ := sound h
  Kernel.Bellman.earns_of_policy_model hm h₀ h₁ hc <|
    Kernel.Bellman.policy_model_length hc ▸ Kernel.Bellman.fixed_of_optimal valid h₀ h₁ optimal

end Theorems.Discounted
