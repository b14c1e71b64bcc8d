import Kernel.Durations
import Kernel.LongRun
import Kernel.Schedule
import Kernel.Until
import Spec.Retry

/-! Each checker on the cases that are hard for it. -/
open Kernel Kernel.Scaling

open Durations in
/-- One action pays 2 in one unit of time, and another 3 in two. The first is better, though it pays less at a time.
Discounted by 1/2 for each unit, they tie at 4. With a discount of 0, the second is worth 3. -/
example :
    let m := scale_model [[[(1, 0, 2)], [(1, 0, 3)]]]
    accepts_rate m [[1, 2]] false [0] ⟨[2], [0], 1⟩ = true ∧
    accepts_rate m [[1, 2]] true [1] ⟨[3], [0], 2⟩ = true ∧
    accepts_rate m [[1, 2]] false [1] ⟨[3], [0], 1⟩ = false ∧
    accepts_discounted m [[1/2, 1/4]] false [1] [4] 1 = true ∧
    accepts_discounted m [[0, 0]] false [1] [3] 1 = true ∧
    accepts_discounted m [[1/2, 1/4]] false [1] [6] 1 = false := by
  decide +kernel

open LongRun in
/-- State 0 waits for 0 or takes +1 to state 1, which pays -2 and ends. States 3 and 4 alternate, paying 1 and 0.
The right certificates are accepted in both directions. The fixed point with a bias of 1 in state 0 is not. -/
example :
    let m := scale_model [[[(1, 0, 0)], [(1, 1, 1)]], [[(1, 2, -2)]], [], [[(1, 4, 1)]], [[(1, 3, 0)]]]
    accepts m false [0, 0, 0, 0, 0] ⟨[0, 0, 0, 2, 2], [0, -8, 0, 1, -1], [8, 8, 0, 0, 1], 4⟩ = true ∧
    accepts m true [1, 0, 0, 0, 0] ⟨[0, 0, 0, 2, 2], [-4, -8, 0, 1, -1], [12, 8, 0, 0, 1], 4⟩ = true ∧
    accepts m false [0, 0, 0, 0, 0] ⟨[0, 0, 0, 2, 2], [4, -8, 0, 1, -1], [8, 8, 0, 0, 1], 4⟩ = false := by
  decide +kernel

open Reach in
/-- State 0 waits, or gambles on the goal 1 against the avoided state 2. The maximum 1/3 and the minimum 0 are
accepted. Waiting is greedy for the maximum too, and is refused. -/
example :
    let m := scale_model [[[(1, 0, 0)], [(1/3, 1, 0), (2/3, 2, 0)]], [], [[(1, 1, 0)]]]
    let check := accepts m [false, true, false] [false, false, true]
    check false [1, 0, 0] ⟨[1, 3, 0], 3, [1, 0, 0]⟩ = true ∧
    check true [0, 0, 0] ⟨[0, 1, 0], 1, [1, 0, 0]⟩ = true ∧
    check false [0, 0, 0] ⟨[1, 3, 0], 3, [1, 0, 0]⟩ = false := by
  decide +kernel

open Until in
/-- State 0 has a free loop, and an exit to the goal that costs 5. The minimum 5 and the maximum +infinity are
accepted. Looping for a minimum of 0 is refused. -/
example :
    let check := accepts (scale_model [[[(1, 0, 0)], [(1, 1, 5)]], []]) [false, true]
    check true [1, 0] ⟨[5, 0], 1, [false, false], [1, 0]⟩ = true ∧
    check false [0, 0] ⟨[0, 0], 1, [true, false], [0, 0]⟩ = true ∧
    check true [0, 0] ⟨[0, 0], 1, [false, false], [1, 0]⟩ = false := by
  decide +kernel

open Schedule in
/-- The last step pays 1 or 3, and the first pays 2 and may end. Two tosses of a coin reach the goal with 3/4.
Taking the 1, and claiming 1/2 for two tosses, are refused. -/
example :
    let last := scale_model [[[(1, 0, 1)], [(1, 0, 3)]], []]
    let first := scale_model [[[(1/2, 0, 2), (1/2, 1, 2)]], []]
    accepts_sum [last, first] 1 false [0, 0] ⟨[[1, 0], [0, 0]], [[0, 0], [6, 0], [7, 0]], 2⟩ = true ∧
    accepts_sum [last, first] 1 false [0, 0] ⟨[[0, 0], [0, 0]], [[0, 0], [2, 0], [5, 0]], 2⟩ = false ∧
    accepts_sum [last] 0 false [4, 4] ⟨[[1, 0]], [[4, 4], [3, 0]], 1⟩ = true ∧
    accepts_reach [first, first] [false, true] [false, false] false ⟨[[0, 0], [0, 0]], [[0, 4], [2, 4], [3, 4]], 4⟩ = true ∧
    accepts_reach [first, first] [false, true] [false, false] false ⟨[[0, 0], [0, 0]], [[0, 4], [2, 4], [2, 4]], 4⟩ = false := by
  decide +kernel

open Brackets Questions Spec.Retry in
/-- To quit is the least, and is worth exactly 0. Only the clamped backup shows that, so it is tried for a total, but not
with a discount, nor once the plain backup has served. -/
example :
    let least (kind : Int) := { problem kind with part := both, minimize := true }
    let quits (low high : Int) := { claim low high 0 with policies := [⟨[1, 0]⟩] }
    passes (least TOTAL) (quits 0 0) = true ∧ passes (least DISCOUNTED) (quits 0 0) = false ∧
    (check (least TOTAL) (quits (-9) 9)).map (·.step.high.items) = [[2, 105]] := by
  decide +kernel

open Brackets Questions Spec.Retry in
/-- One step is a horizon too. A costly rival is decided against, and so is a state that has none. END may be neither
a goal nor able to act, and a named state may not. -/
example :
    let costly := { problem HORIZON with horizon := 1, whole.rewards := ⟨⟨[100, -900]⟩, ⟨[100, -900]⟩⟩ }
    let alone := { problem AVERAGE with whole := (first 1).model, owner := ⟨[0]⟩, part.place := ⟨[0]⟩ }
    let leads p c := (check p c).map fun b => (decided p b ⟨[0, 0]⟩).items
    leads costly (claim 0 0 0) = [[3002, 1]] ∧ leads alone (gains (-5) 5) = [[1, 1]] ∧
    (induction costly (claim 0 0 0) 0).q.complete = true ∧ (places_of costly ⟨[0, 0]⟩).items = [0, 0] ∧
    is_hopeful { costly with named := 1 } = true ∧ is_hopeful costly = false := by
  decide +kernel

/-- The greatest entry need not have the greatest size. -/
example : Bounds.greatest ⟨[-3, -5]⟩ = -3 := by decide +kernel

open Rounded Spec.Retry in
/-- Wider bounds would be sound too. These are as tight as they say. -/
example :
    let ends (v : Bounds) := (v.low.items, v.high.items)
    size ⟨⟨[-3]⟩, ⟨[5]⟩⟩ = 8 ∧ ends (meet ⟨⟨[-3, 2]⟩, ⟨[5, 9]⟩⟩ ⟨⟨[1, -4]⟩, ⟨[6, 3]⟩⟩) = ([1, 2], [5, 3]) ∧
    ends (others (first 1).model (first 1).model.rewards ⟨[1]⟩ 7) = ([7, 0], [-7, 0]) := by
  decide +kernel
