import Spec.Discounted
import Spec.LongRun

/-! # Where a policy goes

The start `μ` gives each state a weight. If the weights are probabilities, these are probabilities and expectations. -/
namespace Spec

/-- f 0 + … + f (n − 1). -/
def sumTo (n : Nat) (f : Nat → Rat) : Rat := ((List.range n).map f).sum

/-- A number for each state and action, such as a reward or a cost. -/
abbrev Table := Nat → Nat → Rat

/-- The table of `rows[s][a]`. -/
def table (rows : List (List Rat)) : Table := fun s a => nth (nth rows s) a

/-- Σ y(s, a) c(s, a), over the model's states and actions. -/
def weighed (m : Model) (y c : Table) : Rat := sumTo m.length fun s => sumTo (nth m s).length fun a => y s a * c s a

/-- `ret`, with `c` in place of the model's rewards. The policy still sees the model's own. -/
def gathers (m : Model) (γ : Rat) (c : Table) (final : Nat → Rat) (π : Policy) :
    (n : Nat) → (h : History) → (s : Nat) → Rat
  | 0, _, s => final s
  | n + 1, h, s =>
    if nth m s = [] then γ * gathers m γ c final π n h s
    else expect (π h s) fun a => c s a + γ * expect (nth (nth m s) a) fun o =>
      gathers m γ c final π n ((s, a, o.2) :: h) o.1.toNat

/-- From `μ`, the expected discounted sum of `c` over `n` steps, plus `final` of the state where they end. -/
def amount (m : Model) (μ : Nat → Rat) (γ : Rat) (c : Table) (final : Nat → Rat) (π : Policy) (n : Nat) : Rat :=
  sumTo m.length fun s => μ s * gathers m γ c final π n [] s

/-- The probability of being in `t` after `n` steps. A terminal state keeps what arrives there. -/
def chanceIn (m : Model) (μ : Nat → Rat) (π : Policy) (t n : Nat) : Rat :=
  amount m μ 1 (fun _ _ => 0) (fun s => if s = t then 1 else 0) π n

/-- The expected discounted number of times that `π` takes action `a` in state `s`, in the first `n` steps. -/
def timesTaken (m : Model) (μ : Nat → Rat) (γ : Rat) (π : Policy) (s a n : Nat) : Rat :=
  amount m μ γ (fun t b => if t = s ∧ b = a then 1 else 0) (fun _ => 0) π n

/-- From `μ`, `π` reaches a terminal state with probability 1. -/
def Ends (m : Model) (μ : Nat → Rat) (π : Policy) : Prop :=
  Tends (amount m μ 1 (fun _ _ => 0) (fun s => if nth m s = [] then 0 else 1) π) 0

/-- The policy that draws by `plan[k]` at step `k`. What it does after the plan doesn't count. -/
def planned (plan : List (List (List Rat))) : Policy := fun h s =>
  if h.length < plan.length then randomly (nth plan h.length) h s else [(1, 0)]

/-- One step of a model that changes: its actions, the policy that draws them, and what each counts for. -/
structure Step where
  model : Model
  chances : List (List Rat)
  c : Table

/-- `gathers`, over these steps in the order of play. -/
def gathersOver (γ : Rat) (final : Nat → Rat) : List Step → Nat → Rat
  | [] => final
  | step :: later => gathers step.model γ step.c (gathersOver γ final later) (randomly step.chances) 1 []

end Spec
