import Spec.Model

/-! The finite horizon. -/
namespace Spec

/-- Over `n` steps followed by `final`, `π` earns `V`, and no policy earns more from any state. -/
def OptimalFor (n : Nat) (m : Model) (γ : Rat) (final : Nat → Rat) (minimize : Bool) (π : Policy) (V : Nat → Rat) :
    Prop :=
  Legal m π ∧ ∀ s < m.length, ret m γ final π n [] s = V s ∧
    ∀ σ, Legal m σ → score minimize (ret m γ final σ n [] s) ≤ score minimize (V s)

/-- The plan for `n` steps that follows `policies[k - 1]` with `k` steps to go. What it does later doesn't count. -/
def staged (policies : List (List Int)) (n : Nat) : Policy := fun h s =>
  if h.length < n then always (nth policies (n - h.length - 1)) h s else [(1, 0)]

end Spec
