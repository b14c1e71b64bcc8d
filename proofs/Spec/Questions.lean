import Kernel.Questions
import Spec.Durations
import Spec.LongRun
import Spec.Schedule
import Spec.Until

/-! # A question, and its optimum

With a horizon, `k` is the number of steps to go. With none it is 0. -/
namespace Spec

inductive Kind
  | discounted | total | average | reach | «until» | horizon | reachWithin | averageOverTime | discountedByAction

/-- Each kind of question ignores the fields that it has no use for. -/
structure Question where
  kind : Kind
  minimize : Bool := false
  model : Model := []
  /-- With a horizon, `nth steps k` is the model with `k + 1` steps to go. -/
  steps : List Model := []
  discount : Rat := 1
  final : List Rat := []
  (goal avoid : List Bool := [])
  /-- Each action's time, or its discount. -/
  byAction : List (List Rat) := []

/-- All the values are finite, and `p` holds of them. -/
def Finitely (V : Nat → Nat → Extended) (p : (Nat → Nat → Rat) → Prop) : Prop :=
  ∃ v, V = (fun k s => .finite (v k s)) ∧ p v

namespace Question
variable (q : Question)

def own (s a : Nat) : Rat := nth (nth q.byAction s) a

/-- The states where the run stops. -/
def stops (s : Nat) : Bool := match q.kind with
  | .reach | .reachWithin => nth q.goal s || nth q.avoid s
  | .until => nth q.goal s
  | _ => false

/-- The number of states. -/
def size : Nat := match q.kind with
  | .horizon => q.final.length
  | .reachWithin => q.goal.length
  | _ => q.model.length

/-- `V k s` is the optimum from `s`, and `π` earns it. With no horizon, only `V 0` and `π 0` count. -/
def Optimum (π : Plan) (V : Nat → Nat → Extended) : Prop := match q.kind with
  | .discounted => Finitely V fun v => Optimal q.model q.discount q.minimize (π 0) (v 0)
  | .total => TotalOptimal q.model q.minimize (π 0) (V 0)
  | .average => Finitely V fun v => AverageOptimal q.model q.minimize (π 0) (v 0)
  | .reach => Finitely V fun v => ReachOptimal q.model (nth q.goal) (nth q.avoid) q.minimize (π 0) (v 0)
  | .until => UntilOptimal q.model (nth q.goal) q.minimize (π 0) (V 0)
  | .horizon => Finitely V (BestPlan q.steps q.size q.stops q.minimize (retOver q.steps q.discount (nth q.final)) π)
  | .reachWithin =>
    Finitely V (BestPlan q.steps q.size q.stops q.minimize (reachesOver q.steps (nth q.goal) (nth q.avoid)) π)
  | .averageOverTime => Finitely V fun v => RateOptimal q.model q.own q.minimize (π 0) (v 0)
  | .discountedByAction => Finitely V fun v => DiscountedByOptimal q.model q.own q.minimize (π 0) (v 0)

open Kernel.Questions Kernel.Scaling in
/-- The question as the kernel is given it, with its models scaled to integers. -/
def problem : Problem where
  kind := match q.kind with
    | .discounted => DISCOUNTED | .total => TOTAL | .average => AVERAGE | .reach => REACH | .until => UNTIL
    | .horizon => HORIZON | .reachWithin => REACH_WITHIN
    | .averageOverTime => AVERAGE_OVER_TIME | .discountedByAction => DISCOUNTED_BY_ACTION
  minimize := q.minimize
  model := scale_model q.model
  steps := q.steps.map scale_model
  discount := q.discount
  final := q.final
  goal := q.goal
  avoid := q.avoid
  by_action := q.byAction

end Question
end Spec
