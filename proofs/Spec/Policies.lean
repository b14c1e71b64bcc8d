import Kernel.Bellman
import Spec.Answers
import Spec.Discounted

/-! # A given policy's value -/
namespace Spec.Question
open Kernel.Bellman Kernel.Durations
variable (q : Question)

/-- `π` earns `V k s` from `s`. This is the half of `Optimum` that speaks of no other policy. -/
def Earned (π : Plan) (V : Nat → Nat → Extended) : Prop := match q.kind with
  | .discounted => Finitely V fun v => Earns q.model q.discount (π 0) (v 0)
  | .total => ∃ own : Rat → Nat → Rat, (∀ γ, 0 ≤ γ → γ < 1 → Earns q.model γ (π 0) (own γ)) ∧
    ∀ s < q.size, LimitAtOne (own · s) (V 0 s)
  | .average => Finitely V fun v => ∀ s < q.size, Tends (perStep q.model (π 0) s) (v 0 s)
  | .reach => Finitely V fun v => ∀ s < q.size, Tends (reaches q.model (nth q.goal) (nth q.avoid) (π 0) · [] s) (v 0 s)
  | .until => ∀ s < q.size, Collects q.model (nth q.goal) (π 0) s (V 0 s)
  | .horizon => Finitely V fun v =>
    ∀ k ≤ q.steps.length, ∀ s < q.size, retOver q.steps q.discount (nth q.final) π k [] s = v k s
  | .reachWithin => Finitely V fun v =>
    ∀ k ≤ q.steps.length, ∀ s < q.size, reachesOver q.steps (nth q.goal) (nth q.avoid) π k [] s = v k s
  | .averageOverTime => Finitely V fun v => ∀ s < q.size, ∀ b, RateNoBetter q.model q.own b (π 0) s (v 0 s)
  | .discountedByAction => Finitely V fun v => ∀ s < q.size, Tends (discountedBy q.model q.own (π 0) · [] s) (v 0 s)

/-- The actions' discounts are `kept` times `γ`, and `sink` is a terminal state or the next free number. -/
def Leaks (kept : List (List Rat)) (γ : Rat) (sink : Nat) : Prop :=
  sink ≤ q.model.length ∧ nth q.model sink = [] ∧ ∀ s, ∀ a < (nth q.model s).length,
    0 ≤ nth (nth kept s) a ∧ nth (nth kept s) a ≤ 1 ∧ q.own s a = nth (nth kept s) a * γ

/-- `f` is the question that is put to the kernel, to evaluate the policy that draws by `chances k` with `k + 1` steps
to go, or with no horizon by `chances 0`. In its models, the only action is to follow that policy. -/
def Followed (chances : Nat → List (List Rat)) (f : Question) : Prop :=
  let follows m k followed := Draws m (chances k) ∧ followed = policy_model m (chances k)
  let same := f.kind = q.kind ∧ f.discount = q.discount ∧ f.final = q.final ∧ f.goal = q.goal ∧ f.avoid = q.avoid
  match q.kind with
  | .horizon | .reachWithin => same ∧ f.steps.length = q.steps.length ∧
    ∀ k < q.steps.length, Valid (nth q.steps k) ∧ follows (nth q.steps k) k (nth f.steps k)
  | .averageOverTime => same ∧ Valid q.model ∧ follows q.model 0 f.model ∧
    q.ActionsFit ∧ f.byAction = policy_times q.byAction (chances 0)
  | .discountedByAction => f.kind = .discounted ∧ Valid q.model ∧
    ∃ kept sink, q.Leaks kept f.discount sink ∧ follows (leaking q.model kept sink) 0 f.model
  | _ => same ∧ Valid q.model ∧ follows q.model 0 f.model

end Spec.Question
