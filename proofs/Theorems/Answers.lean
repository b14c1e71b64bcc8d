import Lemmas.Answers
import Lemmas.Failures
import Lemmas.LongRunBias

/-! What else `kernel/questions.py` and `kernel/failures.py` read from a claim. The terms are in `Spec/Answers.lean`. -/
namespace Theorems.Answers
open Spec Kernel Kernel.Questions Kernel.Failures
variable {q : Question} {c : Claim} {k s : Nat}

/-- The values that an accepted claim states are the optimum. So its Q-values, below, are the optimal ones. -/
theorem stated_values_are_the_optimum (h : accepts q.problem c = true) :
    q.Optimum (byStep c.policies) (q.V c) ∧ ∀ k s : Nat, Represents (value q.problem c k s) (q.V c k s) :=
  ⟨optimum h, value_sound h⟩

/-- `mean` is the value from a distribution over the states. -/
theorem mean_is_the_value_of_a_start (h : accepts q.problem c = true) (hk : k ≤ q.horizon) {start : List (Rat × Nat)}
    (hs : Distribution start (· < q.size)) :
    ∃ x, q.Mean (q.V c k) start x ∧ Represents (Questions.mean q.problem c k (asStart start)) x :=
  mean_sound h hk hs

/-! ## Q-values and the best actions

The first two hold in any valid model, which need not be the one that the claim was accepted for. -/

/-- `q_values` gives the worth of each action, after which the claim's values follow. -/
theorem q_values_are_Q (hk : q.Acts k) (hm : Valid (q.modelAt k)) (hd : 0 < c.d) (s : Nat) :
    (q_values q.problem c k s).length = (nth (q.modelAt k) s).length ∧
    ∀ a < (nth (q.modelAt k) s).length, Represents (nth (q_values q.problem c k s) a) (q.Q c k s a) :=
  q_values_sound hk hm hd s

/-- `greedy_actions` gives exactly the best actions. -/
theorem greedy_actions_are_the_best (hk : q.Acts k) (hm : Valid (q.modelAt k)) (hd : 0 < c.d) (s : Nat) :
    BestBy q.minimize (nth (q.modelAt k) s).length (q.AtMost c k s) (greedy_actions q.problem c k s) :=
  greedy_actions_sound hk hm hd s

/-- For an accepted claim, so does `optimal_actions`. -/
theorem optimal_actions_are_the_best (h : accepts q.problem c = true) (hk : q.Acts k) (s : Nat) :
    BestBy q.minimize (nth (q.modelAt k) s).length (q.AtMost c k s) (optimal_actions q.problem c k s) :=
  optimal_actions_sound h hk s

/-- At discount 1, a Q-value is the limit of the discounted one, in any model `m` over the same states. Where `q`
evaluates a policy, `W` is that policy's discounted value. -/
theorem total_q_value_is_the_limit (kind : q.kind = .total) (h : accepts q.problem c = true) {W : Rat → Nat → Rat}
    (hW : DiscountedOptima q.model q.minimize W) {m : Model} (hm : Valid m) (size : m.length = q.model.length) {a : Nat}
    (ha : a < (nth m s).length) :
    LimitAtOne (fun γ => Q (nth (nth m s) a) γ (W γ)) ({ q with model := m }.Q c 0 s a) := by
  simp only [accepts_eq, kind] at h
  simp only [Question.Q, Question.relativeQ, Question.modelAt, Question.hasHorizon, kind, sub_zero]
  exact (LongRun.certified h).2.q_limit hW (size ▸ hm.within ha)

/-! ## The bias -/

variable (kind : q.kind = .total ∨ q.kind = .average) (h : accepts q.problem c = true) {σ : Policy}
section
include kind h

/-- The claim's bias is its policy's own, with no constant left free. -/
theorem bias_is_the_policys : HasBias q.model (byStep c.policies 0) (over (nth c.x 0) c.d) (over c.bias c.d) :=
  (long_run_certified kind h).bias

/-- No policy beats it in the long-run mean of what it earns beyond the best gain, even if that mean has no limit. -/
theorem bias_is_unbeaten (hσ : Legal q.model σ) (hs : s < q.model.length) :
    NoBetter q.minimize (Spec.mean fun n => returns q.model 1 σ s n - n * over (nth c.x 0) c.d s) (over c.bias c.d s) :=
  (long_run_certified kind h).best_bias hσ hs

/-- So wherever a policy has the best gain, its bias is no better. -/
theorem bias_is_the_best (hσ : Legal q.model σ) {gain bias : Nat → Rat} (has : HasBias q.model σ gain bias)
    (hs : s < q.model.length) (best : gain s = over (nth c.x 0) c.d s) :
    score q.minimize (bias s) ≤ score q.minimize (over c.bias c.d s) :=
  (has s hs).le (best ▸ bias_is_unbeaten kind h hσ hs)

end

/-! ## Refusals -/

/-- `failing` lists exactly the states where `holds_at` is false. A claim is accepted exactly when it fits the question,
and there is no such state. -/
theorem failing_explains_a_refusal :
    (∀ i, i ∈ failing q.problem c ↔ ∃ s < q.size, i = (s : Nat) ∧ holds_at q.problem c (futures q.problem c) s = false) ∧
    (accepts q.problem c = true ↔ q.Fits c ∧ failing q.problem c = []) :=
  ⟨fun _ => mem_failing, by rw [accepts_iff, failing_nil]⟩

end Theorems.Answers
