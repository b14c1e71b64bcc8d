/-!
# Models, policies and returns

What every criterion's definition of "optimal" is built on. States and actions are numbered from 0.
-/
namespace Spec
variable {α : Type}

/-- `xs[i]`, or beyond the end 0, `false` or `[]`. -/
def nth [Inhabited α] (xs : List α) (i : Nat) : α := xs.getD i default

/-- The expectation of `f`, over a list of (probability, case). -/
def expect (d : List (Rat × α)) (f : α → Rat) : Rat := (d.map fun x => x.1 * f x.2).sum

/-- The probabilities are non-negative and sum to 1, and each case satisfies `p`. -/
def Distribution (d : List (Rat × α)) (p : α → Prop) : Prop :=
  (∀ x ∈ d, 0 ≤ x.1 ∧ p x.2) ∧ expect d (fun _ => 1) = 1

/-- An action lists its outcomes: (probability, next state, reward). -/
abbrev Action := List (Rat × Int × Rat)

/-- `nth m s` lists the actions of state `s`. A state with none is terminal. -/
abbrev Model := List (List Action)

/-- Every action is a distribution over the model's states. -/
def Valid (m : Model) : Prop :=
  ∀ s, ∀ action ∈ nth m s, Distribution action fun o => 0 ≤ o.1 ∧ o.1 < m.length

/-- The worth of taking an action and then collecting `V`: Σ p (r + γ V(t)). -/
def Q (action : Action) (γ : Rat) (V : Nat → Rat) : Rat :=
  expect action fun o => o.2 + γ * V o.1.toNat

/-- The (state, action, reward) of each step so far, latest first. -/
abbrev History := List (Nat × Nat × Rat)

/-- A policy sees the history and the current state, and lists (probability, action). -/
abbrev Policy := History → Nat → List (Rat × Nat)

/-- Wherever there are actions, the policy draws one of them. -/
def Legal (m : Model) (π : Policy) : Prop :=
  ∀ h s, nth m s ≠ [] → Distribution (π h s) (· < (nth m s).length)

/-- The policy that always takes `policy[s]` in `s`. -/
def always (policy : List Int) : Policy := fun _ s => [(1, (nth policy s).toNat)]

/-- `policy[s]` is an action of `s`, unless `s` is terminal. -/
def Chooses (m : Model) (policy : List Int) : Prop :=
  ∀ s, nth m s ≠ [] → 0 ≤ nth policy s ∧ nth policy s < (nth m s).length

/-- The expected discounted return of `n` steps from `s` after the history `h`, plus `final` of the state where they
end. A terminal state waits, unpaid. -/
def ret (m : Model) (γ : Rat) (final : Nat → Rat) (π : Policy) : (n : Nat) → (h : History) → (s : Nat) → Rat
  | 0, _, s => final s
  | n + 1, h, s =>
    if nth m s = [] then γ * ret m γ final π n h s
    else expect (π h s) fun a => expect (nth (nth m s) a) fun o =>
      o.2 + γ * ret m γ final π n ((s, a, o.2) :: h) o.1.toNat

/-- The expected discounted return of the first `n` steps from `s`. -/
def returns (m : Model) (γ : Rat) (π : Policy) (s n : Nat) : Rat := ret m γ (fun _ => 0) π n [] s

/-- A higher score is better, in both directions. -/
def score (minimize : Bool) (x : Rat) : Rat := if minimize then -x else x

/-- The sequence converges to `v`. -/
def Tends (u : Nat → Rat) (v : Rat) : Prop :=
  ∀ ε : Rat, 0 < ε → ∃ N, ∀ n, N ≤ n → (u n - v).abs ≤ ε

/-- The sequence ends up no better than `v`, to within any margin. It need not converge. -/
def NoBetter (minimize : Bool) (u : Nat → Rat) (v : Rat) : Prop :=
  ∀ ε : Rat, 0 < ε → ∃ N, ∀ n, N ≤ n → score minimize (u n) ≤ score minimize v + ε

/-- From every state, the expected discounted return of `π` converges to `V`. -/
def Earns (m : Model) (γ : Rat) (π : Policy) (V : Nat → Rat) : Prop :=
  Legal m π ∧ ∀ s < m.length, Tends (returns m γ π s) (V s)

/-- `π` earns `V`, and no policy does better from any state. -/
def Optimal (m : Model) (γ : Rat) (minimize : Bool) (π : Policy) (V : Nat → Rat) : Prop :=
  Earns m γ π V ∧ ∀ σ, Legal m σ → ∀ s < m.length, NoBetter minimize (returns m γ σ s) (V s)

/-- `chosen` holds exactly the positions, among the first `n`, whose `q` is the best. -/
def Maximisers (minimize : Bool) (n : Nat) (q : Nat → Rat) (chosen : List Int) : Prop :=
  ∀ i : Int, i ∈ chosen ↔ ∃ a < n, i = (a : Nat) ∧ ∀ b < n, score minimize (q b) ≤ score minimize (q a)

/-- The values `x/d` of a certificate. -/
def over (x : List Rat) (d : Int) (s : Nat) : Rat := nth x s / d

/-- The pair (a, b) stands for the finite number `v`: b > 0 and v = a/b. -/
def Denotes (ratio : Rat × Rat) (v : Rat) : Prop := 0 < ratio.2 ∧ ratio.1 / ratio.2 = v

end Spec
