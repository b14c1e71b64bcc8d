import Kernel.Rounded
import Spec.Model

/-! # What it means for integers to be within a distance of a model -/
namespace Spec
open Py.Arrays Kernel.Rounded

/-- The set of states, or of rows, that an array flags. -/
def flagged (flags : Ints) (s : Nat) : Bool := 0 < flags.at s

/-- The lower or the upper bounds, as integers. -/
def side (v : Bounds) (lower : Bool) : Ints := if lower then v.low else v.high

/-- The lower or the upper bound on entry `i`, over the scale `d`. -/
def edge (d : Int) (v : Bounds) (lower : Bool) (i : Nat) : Rat := (side v lower).at i / d

/-- Entry `i` has a bound on this side, which `x` keeps. -/
def Bounded (d : Int) (v : Bounds) (lower : Bool) (i : Nat) (x : Rat) : Prop :=
  i < (side v lower).size ∧ score lower x ≤ score lower (edge d v lower i)

/-- `x` lies between the bounds on entry `i`. -/
def Between (d : Int) (v : Bounds) (i : Nat) (x : Rat) : Prop := ∀ lower, Bounded d v lower i x

/-- Row `i` rounds the distribution whose expectation is `mean`. That is, the distribution gives some probability `p k`
to the column of each entry `k`, and the weights miss those by at most the row's distance in all. -/
def Rounds (c : Chances) (i : Nat) (mean : (Nat → Rat) → Rat) : Prop :=
  let entries := run c.matrix.starts i
  i < c.distance.size ∧ i + 1 < c.matrix.starts.size ∧ (∀ k ∈ entries, k < c.matrix.columns.size) ∧ ∃ p : Nat → Rat,
    (∀ f, mean f = (entries.map fun k => p k * f (c.matrix.columns.at k).toNat).sum) ∧
    (entries.map fun k => (c.matrix.unit * p k - c.matrix.weights.at k).abs).sum ≤ c.distance.at i

/-- Row `i` is one of state `s`, and is within its distance of the action. Rewards count `k` times: once in a sum, and
not at all in a probability. -/
structure RoundsAction (k : Rat) (r : Rounded) (s i : Nat) (action : Action) : Prop where
  own : s + 1 < r.first_row.size ∧ i ∈ run r.first_row s
  moves : Rounds r.transitions i fun f => expect action fun o => f o.1.toNat
  pays : Between r.scale r.rewards i (k * expect action (·.2))

/-- The row of action `a` of state `s`. -/
def row (r : Rounded) (s a : Nat) : Nat := (r.first_row.at s).toNat + a

/-- `m` is valid, has the states and actions of `r`, and is within its distance. -/
structure Near (k : Rat) (m : Model) (r : Rounded) : Prop where
  valid : Valid m
  scale : 0 < r.scale
  states : r.acting.size = m.length ∧ r.first_row.size = m.length + 1
  acting : ∀ s, flagged r.acting s = true ↔ nth m s ≠ []
  rows : ∀ s, ∀ a < (nth m s).length, RoundsAction k r s (row r s a) (nth (nth m s) a)

/-- The worth of an action that `V` follows. For `k = 1` it is `Q`. -/
def worth (k γ : Rat) (V : Nat → Rat) (action : Action) : Rat :=
  k * expect action (·.2) + γ * expect action fun o => V o.1.toNat

end Spec
