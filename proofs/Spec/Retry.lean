import Spec.Brackets

/-! # A small model, and its rounding, for the examples of bounds -/
namespace Spec.Retry
open Kernel.Rounded Kernel.Brackets

/-- State 0 may earn 1 and come back with chance 1/3, or quit for nothing. State 1 is terminal. -/
def model : Model := [[[(1/3, 0, 1), (2/3, 1, 1)], [(1, 1, 0)]], []]

/-- Probabilities in 256ths, and values in hundredths. Rewards count `k` times. -/
def rounded (k : Int) : Rounded :=
  ⟨⟨[0, 2, 2]⟩, ⟨[1, 0]⟩, ⟨⟨⟨[0, 2, 3]⟩, ⟨[0, 1, 1]⟩, ⟨[85, 170, 256]⟩, 8⟩, ⟨[1, 0]⟩⟩, ⟨⟨[100 * k, 0]⟩, ⟨[100 * k, 0]⟩⟩, 100⟩

/-- The first action alone, in 4,096ths and thousandths. -/
def first (k : Int) : Part :=
  ⟨⟨⟨[0, 1, 1]⟩, ⟨[1, 0]⟩, ⟨⟨⟨[0, 2]⟩, ⟨[0, 1]⟩, ⟨[1365, 2730]⟩, 12⟩, ⟨[1]⟩⟩, ⟨⟨[1000 * k]⟩, ⟨[1000 * k]⟩⟩, 1000⟩,
    ⟨[0]⟩, ⟨[0, -1]⟩⟩

/-- Both actions. -/
def both : Part := ⟨rounded 1, ⟨[0, 1]⟩, ⟨[0, 1]⟩⟩

/-- The policy that never quits. -/
def never : Draws := ⟨⟨[0]⟩, ⟨⟨⟨[0, 1, 1]⟩, ⟨[0]⟩, ⟨[1]⟩, 0⟩, ⟨[0, 0]⟩⟩⟩

/-- A maximum, at discount 1/2 or over two steps where it has those. Any goal is state 1. -/
def problem (kind : Int) : Problem :=
  let k := if kind = Kernel.Questions.REACH then 0 else 1
  let goal := if kind = Kernel.Questions.REACH ∨ kind = Kernel.Questions.UNTIL then 1 else 0
  ⟨kind, false, 1/2, 2, ⟨⟨[0, 0]⟩, ⟨[0, 0]⟩⟩, ⟨[0, goal]⟩, ⟨[0, 0]⟩, 2, rounded k, ⟨[0, 0]⟩, first k, []⟩

/-- The same in hundredths, but the second action waits in state 0. -/
def waiting (kind : Int) : Problem :=
  let whole := { (problem kind).whole with transitions.matrix.columns := ⟨[0, 1, 0]⟩ }
  { problem kind with whole, part := { both with model := whole } }

/-- Bounds on state 0, beside the value of state 1, for the policy that never quits. Only state 0 is live. -/
def claim (low high last : Int) : Claim := ⟨⟨⟨[low, last]⟩, ⟨[high, last]⟩⟩, [⟨[0, 0]⟩], ⟨[1, 0]⟩⟩

/-- Bounds on the gain, from a bias of 1.5. -/
def gains (low high : Int) : Claim := ⟨⟨⟨[low, low]⟩, ⟨[high, high]⟩⟩, [⟨[0, 0]⟩], ⟨[1500, 0]⟩⟩

/-- The kernel gives bounds. -/
def passes (p : Problem) (c : Claim) : Bool := !(check p c).isEmpty

end Spec.Retry
