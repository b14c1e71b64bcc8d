import Lemmas.Durations
import Lemmas.LongRunAverage
import Lemmas.LongRunTotal
import Lemmas.UntilChecker
import Spec.Answers

/-! `accepts`, `value` and `mean`, from the theorems on each checker. -/
namespace Kernel.Questions
open Spec Scaling
variable {q : Question} {c : Claim}

theorem accepts_eq : accepts q.problem c =
    let m := scale_model q.model
    let (policy, x) := (nth c.policies 0, nth c.x 0)
    match q.kind with
    | .discounted => Discounted.accepts m q.discount q.minimize policy x c.d
    | .total | .average => LongRun.accepts m q.minimize policy ⟨x, c.bias, c.next_term, c.d⟩
    | .reach => Reach.accepts m q.goal q.avoid q.minimize policy ⟨x, c.d, c.rank⟩
    | .until => Until.accepts m q.goal q.minimize policy ⟨x, c.d, c.infinite, c.rank⟩
    | .horizon => Schedule.accepts_sum (q.steps.map scale_model) q.discount q.minimize q.final ⟨c.policies, c.x, c.d⟩
    | .reachWithin => Schedule.accepts_reach (q.steps.map scale_model) q.goal q.avoid q.minimize ⟨c.policies, c.x, c.d⟩
    | .averageOverTime => Durations.accepts_rate m q.byAction q.minimize policy ⟨x, c.bias, c.d⟩
    | .discountedByAction => Durations.accepts_discounted m q.byAction q.minimize policy x c.d := by
  obtain ⟨kind⟩ := q
  cases kind <;> rfl

theorem optimum (h : accepts q.problem c = true) : q.Optimum (byStep c.policies) (q.V c) := by
  rw [accepts_eq] at h
  obtain ⟨kind⟩ := q
  cases kind <;> dsimp only at h
  · exact ⟨_, rfl, (Discounted.sound h).2.2.2.2.2.2⟩
  · exact (LongRun.certified h).2.total
  · exact ⟨_, rfl, (LongRun.average_sound h).2.2.2⟩
  · exact ⟨_, rfl, (Reach.sound h).2.2.2⟩
  · exact (Until.sound h).2.2.2.2
  · exact ⟨_, rfl, (Schedule.sum_sound h).2.2⟩
  · exact ⟨_, rfl, (Schedule.reach_sound h).2.2⟩
  · exact ⟨_, rfl, (Durations.rated h).2.optimal⟩
  · exact ⟨_, rfl, (Durations.fixed h).2.optimal⟩

theorem long_run_certified (kind : q.kind = .total ∨ q.kind = .average) (h : accepts q.problem c = true) :
    LongRun.Certified q.model q.minimize (nth c.policies 0) (over (nth c.x 0) c.d) (over c.bias c.d) (over c.next_term c.d) := by
  rcases kind with kind | kind <;> simp only [accepts_eq, kind] at h <;> exact (LongRun.certified h).2

theorem well_formed (h : accepts q.problem c = true) : 0 < c.d ∧ q.ActionsFit ∧
    ∀ k, q.Acts k → ChoosesUntil (q.modelAt k) q.stops (nth c.policies (k - 1)) := by
  rw [accepts_eq] at h
  have cast := (Rat.intCast_pos (a := c.d)).1
  obtain ⟨kind⟩ := q
  cases kind <;> dsimp only at h
  · have ⟨_, _, _, hd, _, chooses, _⟩ := Discounted.sound h
    exact ⟨hd, ⟨⟩, by rintro _ rfl s _; exact chooses s⟩
  iterate 2 exact ⟨cast (LongRun.certified h).1, ⟨⟩, by rintro _ rfl s _; exact (LongRun.certified h).2.chooses s⟩
  · exact ⟨(Reach.sound h).2.1, ⟨⟩, by rintro _ rfl; exact (Reach.sound h).2.2.1⟩
  · have ⟨_, hd, rewards, chooses, _⟩ := Until.sound h
    exact ⟨hd, rewards, by rintro _ rfl; exact chooses⟩
  · have ⟨hd, _, hc⟩ := Schedule.sum_certified h
    exact ⟨hd, ⟨⟩, fun k ⟨_, le⟩ => hc.chooses (by dsimp only at le; omega)⟩
  · have ⟨hd, _, hc⟩ := Schedule.reach_certified h
    exact ⟨hd, ⟨⟩, fun k ⟨_, le⟩ => hc.chooses (by dsimp only at le; omega)⟩
  · have ⟨hd, hc⟩ := Durations.rated h
    exact ⟨cast hd, hc.takes, by rintro _ rfl s _; exact hc.chooses s⟩
  · have ⟨hd, hc⟩ := Durations.fixed h
    exact ⟨cast hd, hc.contracts, by rintro _ rfl s _; exact hc.chooses s⟩

theorem value_sound (h : accepts q.problem c = true) (k s : Nat) : Represents (value q.problem c k s) (q.V c k s) := by
  have hd := Rat.intCast_pos.2 (well_formed h).1
  have finite : Represents (Py.get (Py.get c.x k) s, c.d) (.finite (over (nth c.x k) c.d s)) := ⟨hd, by simp [over]⟩
  rw [accepts_eq] at h
  obtain ⟨kind⟩ := q
  cases kind
  case total => exact LongRun.total_value_sound (e := expansion c) hd s
  case «until» => exact Until.value_sound h s
  all_goals exact finite

/-- The denominator of a value is an integer, as a verdict needs. -/
theorem value_whole (p : Problem) (k s : Int) : ∃ (top : Rat) (d : Int), value p c k s = (top, (d : Rat)) := by
  simp only [value, LongRun.total_value, Until.value]
  repeat' split
  all_goals first | exact ⟨_, _, rfl⟩ | exact ⟨_, 0, rfl⟩

theorem sum_start (start : List (Rat × Nat)) (x : List Rat) (hd : (0 : Rat) < c.d) :
    Py.sum ((asStart start).map fun (chance, s) => chance * Py.get x s) = c.d * expect start (over x c.d) := by
  have : c.d * expect start (over x c.d) = expect start (nth x) := by
    rw [show expect start (over x c.d) = _ from expect_div _]; grind
  rw [this]
  simp [asStart, Py.sum, expect, Function.comp_def]

theorem mean_sound (h : accepts q.problem c = true) {k : Nat} (hk : k ≤ q.horizon) {start : List (Rat × Nat)}
    (hs : Distribution start (· < q.size)) :
    ∃ x, q.Mean (q.V c k) start x ∧ Represents (mean q.problem c k (asStart start)) x := by
  have hd := Rat.intCast_pos.2 (well_formed h).1
  have finite (x : List Rat) : Denotes (Py.sum ((asStart start).map fun (chance, s) => chance * Py.get x s), c.d)
      (expect start (over x c.d)) := ⟨hd, by rw [sum_start _ _ hd]; grind⟩
  rw [accepts_eq] at h
  obtain ⟨kind⟩ := q
  cases kind <;> dsimp only at h
  case total =>
    obtain rfl := Nat.le_zero.1 hk
    exact ⟨_, fun W hW => (LongRun.Expands.expect hs fun _ => (LongRun.certified h).2.best_expands hW).limit,
      LongRun.represents_limit hd (sum_start start (nth c.x 0) hd) fun _ => finite c.bias⟩
  case «until» =>
    obtain rfl := Nat.le_zero.1 hk
    have risky : Py.any ((asStart start).map fun (chance, s) => decide (chance > 0) && Py.get c.infinite s) = true ↔
        ∃ y ∈ start, 0 < y.1 ∧ nth c.infinite y.2 = true := by
      simp [asStart, Py.any_map, -Prod.exists]
    show ∃ x, _ ∧ Represents (if Py.any _ = true then _ else _) x
    split
    · next yes =>
      have ⟨y, mem, pos, infinite⟩ := risky.1 yes
      exact ⟨_, .inl ⟨⟨y, mem, pos, if_pos infinite⟩, rfl⟩, rfl, by decide⟩
    · next no =>
      exact ⟨_, .inr ⟨over (nth c.x 0) c.d, fun y mem pos => if_neg fun e => no (risky.2 ⟨y, mem, pos, e⟩), rfl⟩, finite _⟩
  all_goals exact ⟨_, .inr ⟨over (nth c.x k) c.d, fun _ _ _ => rfl, rfl⟩, Py.get_nat c.x k ▸ finite _⟩

end Kernel.Questions
