import Lemmas.Mixture

/-! The operators in `kernel/bellman.py`, and the textbook methods that are made of them. -/
namespace Theorems.Bellman
open Spec Kernel.Bellman
variable {m : Model} {γ : Rat} {minimize : Bool} {u v opt : List Rat} {policy : List Int} {chances : List (List Rat)}

/-! ## What the functions compute -/

/-- `q_values` gives Q(s, a) for each action. -/
theorem q_values_are_Q (hm : Valid m) (s : Nat) : q_values (nth m s) γ v = (nth m s).map (Q · γ (nth v)) :=
  q_values_eq hm

/-- `best_actions` gives exactly the maximisers, and each of them is worth `best`. -/
theorem best_actions_are_maximisers (q : List Rat) : Maximisers minimize q.length (nth q) (best_actions q minimize) ∧
    ∀ a ∈ best_actions q minimize, nth q a.toNat = best q minimize :=
  ⟨best_actions_maximisers q minimize, fun _ h => by obtain ⟨_, _, rfl, e⟩ := mem_best_actions.1 h; exact e⟩

/-- `distance` is the sup norm: the least non-negative bound on every difference. -/
theorem distance_is_sup_norm (h : u.length = v.length) (c : Rat) :
    distance u v ≤ c ↔ 0 ≤ c ∧ ∀ s < v.length, (nth u s - nth v s).abs ≤ c :=
  distance_le_iff h rfl

/-- A mixture has the expectations of drawing an action and then its outcome. -/
theorem mixture_draws_an_action (actions : List Action) (weights : List Rat) (f : Int × Rat → Rat) :
    expect (mixture actions weights) f = expect weights.zipIdx fun a => expect (nth actions a) f :=
  expect_mixture actions weights f

/-- A sure choice gives that very action, with no outcome of the others. -/
theorem mixture_of_a_sure_choice (actions : List Action) (a rest : Nat) :
    mixture actions (List.replicate a 0 ++ 1 :: List.replicate rest 0) = nth actions a :=
  mixture_sure actions a rest

/-- A policy's one-action model has that policy's returns, for any discount, horizon and terminal values. -/
theorem policy_model_has_the_same_returns (hm : Valid m) (hc : Draws m chances) {σ : Policy}
    (hσ : Legal (policy_model m chances) σ) (final : Nat → Rat) (n : Nat) :
    ∀ s < m.length, ret (policy_model m chances) γ final σ n [] s = ret m γ final (randomly chances) n [] s :=
  ret_policy_model hm hc hσ n [] []

/-- `is_epsilon_optimal` is the textbook's stopping rule. -/
theorem stopping_rule_is_the_threshold (hγ : 0 < γ) (change ε : Rat) :
    is_epsilon_optimal γ change ε = true ↔ change < ε * (1 - γ) / (2 * γ) := by
  simp only [is_epsilon_optimal, decide_eq_true_eq, Rat.lt_div_iff' (c := 2 * γ) (by grind), Rat.sub_eq_add_neg]

/-! ## Monotone contractions -/

/-- u ≤ v gives Tu ≤ Tv. -/
theorem backup_is_monotone (hm : Valid m) (h₀ : 0 ≤ γ) (h : ∀ s < m.length, nth u s ≤ nth v s) :
    ∀ s < m.length, nth (backup m γ minimize u) s ≤ nth (backup m γ minimize v) s :=
  backup_mono hm h₀ h

/-- ‖Tu − Tv‖ ≤ γ‖u − v‖. -/
theorem backup_is_a_contraction (hm : Valid m) (h₀ : 0 ≤ γ) (hu : u.length = m.length) (hv : v.length = m.length) :
    distance (backup m γ minimize u) (backup m γ minimize v) ≤ γ * distance u v :=
  backup_contracts hm h₀ hu hv

/-- u ≤ v gives T_π u ≤ T_π v. -/
theorem policy_backup_is_monotone (hm : Valid m) (h₀ : 0 ≤ γ) (hc : Draws m chances)
    (h : ∀ s < m.length, nth u s ≤ nth v s) :
    ∀ s < m.length, nth (policy_backup m γ chances u) s ≤ nth (policy_backup m γ chances v) s := by
  rw [← policy_model_length hc] at h ⊢
  exact policy_backup_eq true ▸ backup_mono (policy_model_valid hm hc) h₀ h

/-- ‖T_π u − T_π v‖ ≤ γ‖u − v‖. -/
theorem policy_backup_is_a_contraction (hm : Valid m) (h₀ : 0 ≤ γ) (hc : Draws m chances)
    (hu : u.length = m.length) (hv : v.length = m.length) :
    distance (policy_backup m γ chances u) (policy_backup m γ chances v) ≤ γ * distance u v := by
  rw [← policy_model_length hc] at hu hv
  exact policy_backup_eq true ▸ backup_contracts (policy_model_valid hm hc) h₀ hu hv

variable (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1)
include hm h₀ h₁

/-! ## Fixed points -/

/-- Tv = v has exactly one solution. It is rational, it is the optimum, and a deterministic policy earns it. -/
theorem optimality_equation_has_one_solution :
    ∃ v : List Rat, (∀ u, backup m γ minimize u = u ↔ u = v) ∧
      ∃ policy, Chooses m policy ∧ Optimal m γ minimize (always policy) (nth v) :=
  have ⟨policy, v, hp, fixed, optimal⟩ := exists_optimal hm h₀ h₁ minimize
  ⟨v, fun _ => ⟨(backup_unique hm h₀ h₁ · fixed), (· ▸ fixed)⟩, policy, hp, optimal⟩

/-- T_π v = v has exactly one solution. It is rational, and it is the policy's expected return. -/
theorem policy_equation_has_one_solution (hc : Draws m chances) :
    ∃ v : List Rat, (∀ u, policy_backup m γ chances u = u ↔ u = v) ∧ Earns m γ (randomly chances) (nth v) := by
  have valid := policy_model_valid hm hc
  have ⟨v, one, _⟩ := optimality_equation_has_one_solution (minimize := true) valid h₀ h₁
  have fixed := ((backup_eq_iff valid).1 ((one v).2 rfl)).2
  exact ⟨v, policy_backup_eq true ▸ one, earns_of_policy_model hm h₀ h₁ hc (policy_model_length hc ▸ fixed)⟩

/-- Every deterministic policy has a value. -/
theorem policy_has_a_value (hp : Chooses m policy) :
    ∃ v : List Rat, v.length = m.length ∧ Earns m γ (always policy) (nth v) :=
  exists_value hm h₀ h₁ hp

/-! ## Value iteration -/

/-- From any start, ‖Tⁿv − V*‖ ≤ γⁿ‖v − V*‖, which tends to 0. -/
theorem value_iteration_converges (ho : backup m γ minimize opt = opt) (hv : v.length = m.length) :
    (∀ n : Nat, distance (n.repeat (backup m γ minimize) v) opt ≤ γ ^ n * distance v opt) ∧
    ∀ ε : Rat, 0 < ε → ∃ N, ∀ n : Nat, N ≤ n → distance (n.repeat (backup m γ minimize) v) opt ≤ ε :=
  have rate := sweeps_converge hm h₀ ho hv
  ⟨rate, fun _ hε => (pow_small h₀ h₁ _ hε).imp fun _ h n hn => Rat.le_trans (rate n) (h n hn)⟩

/-- ‖Tv − V*‖ is at most `error_bound`, which is γ/(1 − γ) ‖Tv − v‖. -/
theorem error_bound_is_a_bound (ho : backup m γ minimize opt = opt) (hv : v.length = m.length) :
    let change := distance (backup m γ minimize v) v
    Denotes (error_bound γ change) (γ * change / (1 - γ)) ∧
      distance (backup m γ minimize v) opt ≤ γ * change / (1 - γ) := by
  obtain ⟨_, ⟨pos, rfl⟩, bound⟩ := error_bound_holds hm h₀ h₁ ho hv
  rw [Rat.sub_eq_add_neg]
  exact ⟨⟨pos, rfl⟩, bound⟩

/-- Once `is_epsilon_optimal` says stop, the policy that is greedy for Tv earns within ε of the optimum. -/
theorem stopping_is_epsilon_optimal {ε : Rat} (ho : backup m γ minimize opt = opt) (hv : v.length = m.length)
    (hl : policy.length = m.length) (stop : is_epsilon_optimal γ (distance (backup m γ minimize v) v) ε = true) :
    ∃ W, Earns m γ (always (improve m γ minimize policy (backup m γ minimize v))) W ∧
      ∀ s < m.length, (W s - nth opt s).abs < ε :=
  have ⟨_, _, earns⟩ := exists_value hm h₀ h₁ (improve_greedy hm hl γ minimize _).1
  ⟨_, earns, greedy_near hm h₀ h₁ ho hv hl stop earns⟩

/-! ## Policy iteration -/

/-- The improved policy is nowhere worse, and somewhere better unless the old one was optimal. -/
theorem improvement_is_monotone_and_strict (hl : policy.length = m.length) (hp : Chooses m policy)
    (hv : Earns m γ (always policy) (nth v)) :
    Chooses m (improve m γ minimize policy v) ∧ ∃ W, Earns m γ (always (improve m γ minimize policy v)) W ∧
      (∀ s < m.length, score minimize (nth v s) ≤ score minimize (W s)) ∧
      (¬Optimal m γ minimize (always policy) (nth v) →
        ∃ s < m.length, score minimize (nth v s) < score minimize (W s)) :=
  have chooses := (improve_greedy hm hl γ minimize v).1
  have ⟨_, _, earns⟩ := exists_value hm h₀ h₁ chooses
  ⟨chooses, _, earns, improve_le hm h₀ h₁ hl hp hv earns, improve_strict hm h₀ h₁ hl hp hv earns⟩

/-- A policy that `improve` leaves unchanged is optimal. -/
theorem stable_policy_is_optimal (hl : policy.length = m.length) (hv : Earns m γ (always policy) (nth v))
    (stable : improve m γ minimize policy v = policy) : Optimal m γ minimize (always policy) (nth v) := by
  have ⟨hp, greedy⟩ := stable ▸ improve_greedy hm hl γ minimize v
  exact optimal_of_fixed hm h₀ h₁ hv fun s hs => greedy s ▸ fixed_of_earns hm h₀ h₁ hp hv s hs

/-- Evaluating and improving in turn, from any policy, comes to rest at an optimal one. -/
theorem policy_iteration_terminates {policy : Nat → List Int} {value : Nat → List Rat}
    (hl : (policy 0).length = m.length) (hp : Chooses m (policy 0))
    (evaluated : ∀ k, Earns m γ (always (policy k)) (nth (value k)))
    (improved : ∀ k, policy (k + 1) = improve m γ minimize (policy k) (value k)) :
    ∃ k, policy (k + 1) = policy k ∧ Optimal m γ minimize (always (policy k)) (nth (value k)) :=
  (iteration_stops hm h₀ h₁ hl hp evaluated improved).imp fun k h => ⟨h.1, optimal_of_fixed hm h₀ h₁ (evaluated k) h.2⟩

end Theorems.Bellman
