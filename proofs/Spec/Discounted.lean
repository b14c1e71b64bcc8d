import Spec.Model

/-! What the theorems about random policies need, beyond `Spec.Model`. -/
namespace Spec

/-- The policy that takes action `a` in state `s` with probability `chances[s][a]`, whatever came before. -/
def randomly (chances : List (List Rat)) : Policy := fun _ s => (nth chances s).zipIdx

/-- `chances` has a row for each state, which is a distribution over its actions if it has any. -/
def Draws (m : Model) (chances : List (List Rat)) : Prop := chances.length = m.length ∧ Legal m (randomly chances)

end Spec
