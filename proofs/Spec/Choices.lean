import Kernel.Verdicts
import Spec.Schedule

/-! # Policies that take only optimal actions -/
namespace Spec

/-- The actions that have a chance. -/
def possible (draws : List (Rat × Nat)) : List Int := (draws.filter (0 < ·.1)).map fun draw => (draw.2 : Int)

/-- With `k + 1` steps to go, wherever the plan acts, `optimal k s` lists the actions that are best by `q k`, and
`is_among` passes what the plan draws, after any history. -/
def KeepsTo (ms : List Model) (stop : Nat → Bool) (minimize : Bool) (q : Nat → Action → Rat)
    (optimal : Nat → Nat → List Int) (π : Plan) : Prop :=
  ∀ k < ms.length, ∀ s, stop s = false → nth (nth ms k) s ≠ [] →
    Maximisers minimize (nth (nth ms k) s).length (fun a => q k (nth (nth (nth ms k) s) a)) (optimal k s) ∧
      ∀ past, Kernel.Verdicts.is_among (possible (π k past s)) (optimal k s) = true

end Spec
