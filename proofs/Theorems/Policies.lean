import Lemmas.Evaluation
import Lemmas.LongRunBias

/-! A given policy is evaluated by checking the optimum of `policy_model`, which has one action in each state.
Each claim is about the policy in the model itself. The terms are in `Spec/Policies.lean`. -/
namespace Theorems.Policies
open Spec Kernel Kernel.Bellman Kernel.Questions
variable {q f : Question} {c : Claim} {draws : Nat → List (List Rat)} {m : Model} {chances : List (List Rat)}

/-- For every kind of question, what is accepted for the policy's one-action models is what that policy earns. -/
theorem accepted_is_earned (hf : q.Followed draws f) (h : accepts f.problem c = true) :
    ∃ V, q.Earned (fun k => randomly (draws k)) V ∧ ∀ k s : Nat, Represents (value f.problem c k s) (V k s) :=
  ⟨_, earned hf h, value_sound h⟩

/-- The accepted bias is the policy's too. -/
theorem bias_is_earned (kind : f.kind = .total ∨ f.kind = .average) (hm : Valid m) (hc : Draws m chances)
    (followed : f.model = policy_model m chances) (h : accepts f.problem c = true) :
    HasBias m (randomly chances) (over (nth c.x 0) c.d) (over c.bias c.d) := fun s hs => by
  have certified := followed ▸ long_run_certified kind h
  simpa only [returns_policy_model hm hc certified.chooses.legal hs] using certified.bias s (policy_model_length hc ▸ hs)

/-- The leaking model is valid, and at its one discount every policy has the returns that the actions' own discounts
give it, even one that randomises or remembers its history. -/
theorem leaking_keeps_the_returns {kept : List (List Rat)} {γ : Rat} {sink : Nat} (hm : Valid q.model)
    (h : q.Leaks kept γ sink) : Valid (Durations.leaking q.model kept sink) ∧
    ∀ π s n, returns (Durations.leaking q.model kept sink) γ π s n = discountedBy q.model q.own π n [] s :=
  have ⟨hs, terminal, shares⟩ := h
  ⟨Durations.leaking_valid hm hs fun s a ha => ⟨(shares s a ha).1, (shares s a ha).2.1⟩,
    fun π s n => Durations.ret_leaking terminal (fun s a ha => (shares s a ha).2.2) π n [] s⟩

/-- Actions that the policy never draws needn't be read from the model: anything may stand in their places. -/
theorem undrawn_actions_play_no_part {part : Model} (hc : chances.length = m.length) (hl : part.length = m.length)
    (h : ∀ s, (nth part s).length = (nth m s).length ∧ ∀ a, nth (nth chances s) a ≠ 0 → nth (nth part s) a = nth (nth m s) a) :
    policy_model part chances = policy_model m chances :=
  policy_model_congr hc hl h

/-- A coin chooses between 2 in one unit of time, and 3 in two. That earns 5/3 per unit of time, and not the mean of the
two rates. At the discounts 1/2 and 1/4 it earns 4, and not 5. Both right values are accepted, and both wrong ones refused. -/
theorem example_is_accepted :
    let m : Model := [[[(1, 0, 2)], [(1, 0, 3)]], []]
    let coin : List (List Rat) := [[1/2, 1/2], []]
    let check (f : Question) x := accepts f.problem ⟨[[0, 0]], [[x, 0]], 1, [0, 0], [], [], []⟩
    let times := Durations.policy_times [[1, 2], []] coin
    let rate := check { kind := .averageOverTime, model := policy_model m coin, byAction := times }
    let sum := check { kind := .discounted, model := policy_model (Durations.leaking m [[1, 1/2]] 1) coin, discount := 1/2 }
    times = [[3/2], []] ∧ rate (5/3) ∧ !rate (7/4) ∧ sum 4 ∧ !sum 5 := by
  decide +kernel

end Theorems.Policies
