import Lemmas.Flows

/-! The checks in `kernel/flows.py`, on where a policy goes from the start `initial`. -/
namespace Theorems.Flows
open Spec Kernel.Flows
variable {m : Model} {groups : List (List Int)} {place rank : List Int} {γ : Rat} {initial y z : List Rat}
variable {chances : List (List Rat)} {plan : List (List (List Rat))}

/-- The totals in `Spec/Flows.lean` extend the return: for the model's own rewards, they are that. -/
theorem gathers_is_the_return (final : Nat → Rat) (π : Policy) (n s : Nat) :
    gathers m γ (fun s a => expect (nth (nth m s) a) (·.2)) final π n [] s = ret m γ final π n [] s :=
  gathers_ret []

/-- Every total is linear in the start and in what is paid, so a caller may clear their denominators. -/
theorem totals_are_linear (d e : Rat) (μ final : Nat → Rat) (c : Table) (π : Policy) (n : Nat) :
    amount m (fun s => e * μ s) γ (fun s a => d * c s a) (fun s => d * final s) π n = d * e * amount m μ γ c final π n :=
  amount_scaled d e

/-- With no discount, `passage` gives the probability of each state after the plan's last step. -/
theorem passage_is_the_distribution (h : is_plan (network m groups place) plan = true) :
    Valid m ∧ Legal m (planned plan) ∧ ∀ t < m.length,
      chanceIn m (nth initial) (planned plan) t plan.length = nth (passage (network m groups place) 1 plan initial).last t :=
  ⟨(network_valid.1 (is_plan_fits h).1).1, planned_legal (is_plan_fits h).2, fun t ht => by
    simp [chanceIn, passage_sound h, dotTo_indicator ht, weighed, Rat.zero_add]⟩

/-- `passage` gives the expected discounted number of times that the plan takes each action. -/
theorem passage_counts_visits (h : is_plan (network m groups place) plan = true) {s a : Nat}
    (ha : a < (nth m s).length) : timesTaken m (nth initial) γ (planned plan) s a plan.length =
      table (passage (network m groups place) γ plan initial).visits s a := by
  simp [timesTaken, passage_sound h, weighed_indicator ha, Rat.add_zero]

/-- Where the model or the policy changes, `passage` may be called for one run of equal steps at a time: any total is
that of the run's visits, plus that of the later steps from the run's `last`. -/
theorem passages_join (h : is_plan (network m groups place) [chances] = true) (k : Nat) (c : Table)
    (later : List Step) (final : Nat → Rat) :
    let run := passage (network m groups place) γ (List.replicate k chances) initial
    sumTo m.length (fun s => nth initial s * gathersOver γ final (List.replicate k ⟨m, chances, c⟩ ++ later) s) =
      weighed m (table run.visits) c + sumTo m.length fun s => nth run.last s * gathersOver γ final later s :=
  passage_joins h k later

/-- If `is_long_run` accepts, the mean probability of each state tends to `y`, and the frequency of each action to
`spread`. The chain may be periodic, and may have several recurrent classes. -/
theorem accepted_is_the_long_run (h : is_long_run (network m groups place) chances initial y z rank = true) :
    Valid m ∧ Draws m chances ∧
    (∀ t < m.length, Tends (mean (chanceIn m (nth initial) (randomly chances) t)) (nth y t)) ∧
    ∀ s, ∀ a < (nth m s).length,
      Tends (fun n => timesTaken m (nth initial) 1 (randomly chances) s a n / n) (table (spread m chances y) s a) :=
  have ⟨valid, legal, _⟩ := is_long_run_iff.1 h
  ⟨(network_valid.1 valid).1, (fits legal).draws,
    fun t ht => (long_run_mean h fun s => if s = t then 1 else 0).congr
      (fun n => congrArg (mean · n) (funext (by simp [chanceIn, amount_randomly (fits legal), Rat.zero_add])))
      (dotTo_indicator ht),
    fun _ _ ha => (long_run_sound h _).congr (fun _ => rfl) (weighed_indicator ha)⟩

/-- If `is_unichain` accepts too, the same long run is accepted from every start. -/
theorem unichain_forgets_its_start (h : is_long_run (network m groups place) chances initial y z rank = true)
    (unichain : is_unichain m chances rank = true) {other : List Rat}
    (same : sumTo m.length (nth other) = sumTo m.length (nth y)) :
    is_long_run (network m groups place) chances other y z rank = true :=
  have ⟨valid, legal, stationary, _⟩ := is_long_run_iff.1 h
  is_long_run_iff.2 ⟨valid, legal, stationary, .inl ⟨by rw [sumTo_sub, same, Rat.sub_self], unichain⟩⟩

/-- If `is_visits` accepts, the expected discounted number of times that each action is taken tends to `spread`.
With no discount, the policy ends. -/
theorem accepted_are_the_visits (h : is_visits (network m groups place) γ chances initial y rank = true) :
    Valid m ∧ Draws m chances ∧ 0 ≤ γ ∧ γ ≤ 1 ∧ (γ = 1 → Ends m (nth initial) (randomly chances)) ∧
    ∀ s, ∀ a < (nth m s).length,
      Tends (timesTaken m (nth initial) γ (randomly chances) s a) (table (spread m chances y) s a) :=
  have ⟨valid, legal, h₀, h₁, _⟩ := is_visits_iff.1 h
  ⟨(network_valid.1 valid).1, (fits legal).draws, h₀, h₁, fun e => visits_end (e ▸ h),
    fun _ _ ha => (visits_sound h _).congr (fun _ => rfl) (weighed_indicator ha)⟩

/-- State 0 leads to the terminal state 1, or to states 2 and 3, which alternate. The long run is accepted, and another
stationary distribution is refused. So are the discounted visits of state 0 accepted, and those of a loop that never
ends refused, though they solve the equation. Where two states only alternate, a rank does without `z`. -/
theorem example_is_accepted :
    let m := network [[[(1/2, 1, 0), (1/2, 2, 0)]], [], [[(1, 3, 0)]], [[(1, 2, 0)]]] [[], [0], [1, 3], [2]] [0, 0, 0, 1]
    let policy := [[1], [], [1], [1]]
    (passage m 1 [policy, policy] [1, 0, 0, 0]).last = [0, 1/2, 0, 1/2] ∧
    is_long_run m policy [1, 0, 0, 0] [0, 1/2, 1/4, 1/4] [1, 0, 1/4, 0] [0, 0, 0, 0] = true ∧
    is_long_run m policy [1, 0, 0, 0] [0, 0, 1/2, 1/2] [1, 0, 0, 0] [1, 0, 0, 1] = false ∧
    is_long_run (network [[[(1, 1, 0)]], [[(1, 0, 0)]]] [[1], [0]] [0, 0]) [[1], [1]] [1, 0] [1/2, 1/2] [0, 0] [0, 1] = true ∧
    is_visits m (1/2) policy [1, 0, 0, 0] [1, 0, 1/3, 1/6] [] = true ∧
    is_visits m 1 policy [0, 1, 0, 0] [0, 0, 5, 5] [1, 0, 2, 3] = false := by
  decide +kernel

/-- A plan whose chances sum to 1 is accepted, and one whose chances don't is refused. Two states that alternate have
one recurrent class, and two that stay put don't. -/
theorem plans_and_classes_example :
    let (swap, stay) : Model × Model := ([[[(1, 1, 0)]], [[(1, 0, 0)]]], [[[(1, 0, 0)]], [[(1, 1, 0)]]])
    is_plan (network swap [[1], [0]] [0, 0]) [[[1], [1]]] = true ∧
    is_plan (network swap [[1], [0]] [0, 0]) [[[1], [1/2]]] = false ∧
    is_unichain swap [[1], [1]] [0, 1] = true ∧ is_unichain stay [[1], [1]] [0, 1] = false := by
  decide +kernel

end Theorems.Flows
