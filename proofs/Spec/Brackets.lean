import Kernel.Brackets
import Spec.Horizon
import Spec.Rounded

/-! # What it means for a problem of bounds to be about a model and a policy -/
namespace Spec.Bracketing
open Py.Arrays Kernel.Rounded Kernel.Brackets
open Kernel.Questions (HORIZON REACH)

/-- How often rewards count: once in a sum, and not at all in a probability. -/
def paid (p : Problem) : Rat := if p.kind = REACH then 0 else 1

/-- The scale of the bounds. -/
abbrev scaleIn (p : Problem) : Int := p.part.model.scale

/-- The problem is about `m`: the whole is near it, each state's rows follow the last one's, and each row that has a
place in the part is near its action there too. -/
structure About (m : Model) (p : Problem) : Prop where
  near : Near (paid p) m p.whole
  scale : 0 < scaleIn p
  sets : p.goal.size = m.length ∧ p.avoid.size = m.length
  layout : ∀ s < m.length, 0 ≤ p.whole.first_row.at s ∧
    p.whole.first_row.at (s + 1) = p.whole.first_row.at s + (nth m s).length
  owner : ∀ s, ∀ a < (nth m s).length, let i := row p.whole s a
    i < p.owner.size ∧ i < p.part.place.size ∧ p.owner.at i = s
  part : ∀ s, ∀ a < (nth m s).length, let i := row p.whole s a; ∀ j : Nat, p.part.place.at i = j →
    j < p.part.rows.size ∧ p.part.rows.at j = i ∧ RoundsAction (paid p) p.part.model s j (nth (nth m s) a)

/-- Action `a` of state `s` is the draw `k s a`, and the chances of `π` are within the distance of those in `d`. -/
def Follows (m : Model) (r : Rounded) (d : Draws) (π : Policy) : Prop :=
  Legal m π ∧ ∃ k : Nat → Nat → Nat, ∀ h s, nth m s ≠ [] →
    Rounds d.chances s (fun f => expect (π h s) fun a => f (k s a)) ∧
    ∀ x ∈ π h s, 0 < x.1 → k s x.2 < d.rows.size ∧ d.rows.at (k s x.2) = row r s x.2

/-- `π` is the policy whose value is bounded: the given one, or else the one that is `claimed`. -/
def Subject (m : Model) (p : Problem) (claimed π : Policy) : Prop :=
  match p.given with
  | [] => π = claimed
  | d :: _ => Follows m p.whole d π

/-- The claim's policy, where there is no horizon. -/
def claimed (c : Claim) : Policy := always (nth c.policies 0).items

/-- The claim's plan for the last `n` steps. -/
def planned (c : Claim) (n : Nat) : Policy := staged (c.policies.map (·.items)) n

/-- The bounds on what follows the first step. -/
def afterwards (p : Problem) (c : Claim) (b : Bracket) : Bounds :=
  if p.kind = HORIZON then (induction p c (p.horizon - 1)).values else b.values

/-- A goal or an avoided state, where no action matters. -/
def Settled (p : Problem) (s : Nat) : Bool := flagged p.goal s || flagged p.avoid s

end Spec.Bracketing
