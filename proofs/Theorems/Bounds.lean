import Lemmas.Brackets
import Lemmas.Iteration
import Spec.Retry

/-!
The check of bounds, in `kernel/brackets.py`. Each theorem holds of every model `m` that the problem is `About`. It speaks
of the bounds `b` that `check` gives, and of the policy `π` that is their `Subject`.
-/
namespace Theorems.Bounds
open Spec Spec.Bracketing Py.Arrays Kernel.Rounded Kernel.Bounds Kernel.Brackets
open Kernel.Questions (DISCOUNTED TOTAL AVERAGE REACH UNTIL HORIZON)
variable {m : Model} {p : Problem} {c : Claim} {b : Bracket} {π : Policy} {V : Nat → Rat} {s a : Nat}

/-- No other kind of question gets bounds. -/
theorem only_these_kinds (ok : b ∈ check p c) : p.kind ∈ [DISCOUNTED, TOTAL, AVERAGE, REACH, UNTIL, HORIZON] := by
  by_cases kind : p.kind = HORIZON
  · simp [kind]
  have ⟨_, _, kept, _⟩ := check_stationary kind ok
  simp only [is_kept, Py.eq_def] at kept
  grind

/-- The policy's discounted return lies between the bounds. So does the optimum, unless the policy was given. -/
theorem discounted_is_enclosed (h : About m p) (kind : p.kind = DISCOUNTED) (ok : b ∈ check p c)
    (hπ : Subject m p (claimed c) π) (hs : s < m.length) :
    Legal m π ∧ (∀ x, Tends (returns m p.discount π s) x → Between (scaleIn p) b.values s x) ∧
    ∀ σ, p.given = [] → Optimal m p.discount p.minimize σ V → Between (scaleIn p) b.values s (V s) := by
  have ⟨_, step, e, accepted⟩ := kept h (by simp +decide [kind]) ok hπ
  simp +decide [paid, discount, input, is_kept, kind, ← e] at step accepted
  have size c : s < (side b.values c).size := discounted_size step.near accepted c ▸ hs
  have own c := discounted_sound step.near h.scale accepted step.legal (step.own c) s hs
  exact ⟨step.legal, fun _ limit c => ⟨size c, limit.le (own c)⟩, fun σ all ⟨⟨legal, limit⟩, best⟩ =>
    optimum_between size (limit s hs) (best π step.legal s hs)
      (discounted_sound step.near h.scale accepted legal (step.every all σ) s hs) (own _)⟩

/-- The optimum and the claimed policy's return both exist, and lie between the bounds. -/
theorem discounted_values_exist (h : About m p) (kind : p.kind = DISCOUNTED) (ok : b ∈ check p c) (all : p.given = []) :
    ∃ σ V W, Optimal m p.discount p.minimize σ V ∧ Earns m p.discount (claimed c) W ∧
      ∀ s < m.length, Between (scaleIn p) b.values s (V s) ∧ Between (scaleIn p) b.values s (W s) := by
  have ⟨fit, _, accepted, _⟩ := check_stationary (by simp +decide [kind]) ok
  simp [is_kept, kind, accepts_discounted] at accepted
  have ⟨⟨h₀, h₁⟩, _⟩ := accepted
  have ⟨_, best, _, _, optimal⟩ := Kernel.Bellman.exists_optimal h.near.valid h₀ h₁ p.minimize
  have ⟨_, _, earns⟩ := Kernel.Bellman.exists_value h.near.valid h₀ h₁
    (chooses_actions h ((fits_chooses all fit).2 0 (by decide)))
  refine ⟨_, _, _, optimal, earns, fun s hs => ?_⟩
  have ⟨_, own, optimum⟩ := discounted_is_enclosed (V := nth best) (π := claimed c) h kind ok (by simp [Subject, all]) hs
  exact ⟨optimum _ all optimal, own _ (earns.2 s hs)⟩

/-- At discount 1 the policy's value is finite and between the bounds. So is the optimum, unless the policy was given. -/
theorem total_is_enclosed (h : About m p) (kind : p.kind = TOTAL) (ok : b ∈ check p c) (hπ : Subject m p (claimed c) π)
    (hs : s < m.length) {W : Rat → Nat → Rat} {X : Extended} (limit : LimitAtOne (W · s) X)
    (values : (∀ γ, 0 ≤ γ → γ < 1 → Earns m γ π (W γ)) ∨ p.given = [] ∧ DiscountedOptima m p.minimize W) :
    Legal m π ∧ ∃ x, X = .finite x ∧ Between (scaleIn p) b.values s x := by
  have ⟨clamp, step, e, accepted⟩ := kept h (by simp +decide [kind]) ok hπ
  simp +decide [paid, discount, input, is_kept, kind, ← e] at step accepted
  have size c : s < (side b.values c).size := (total_narrows step.near h.scale accepted).size c ▸ hs
  have ⟨γ₀, lt, near⟩ := (total_sound step.near h.scale accepted true).and (total_sound step.near h.scale accepted false)
  refine ⟨step.legal, limit_between limit ⟨γ₀, lt, fun γ above below => ?_⟩⟩
  have ⟨⟨h₀, _, lower⟩, _, _, upper⟩ := near γ above below
  have rewards := backs_up (v := zeros p.whole) (clamp := true) h (discount_nonneg ok)
    (check_stationary (by simp +decide [kind]) ok).1 hπ
  simp +decide only [paid, discount, kind, if_false] at rewards
  have sound side σ (legal : Legal m σ) (steps : Steps 1 1 m (scaleIn p) b.values b.step side σ)
      (paid : Steps 1 1 m (scaleIn p) (zeros p.whole) (backup p c (0 : Nat) (q_of p (zeros p.whole) true) true) side σ) :
      NoBetter side (returns m γ σ s) (edge (scaleIn p) b.values side s) := by
    have := e ▸ lenient (b := side) (c := c) (clamp := clamp) h legal paid
    cases side
    · exact upper σ legal steps this s hs
    · exact lower σ legal steps this s hs
  have own side := sound side π step.legal (step.own side) (rewards.own side)
  rcases values with earns | ⟨all, optima⟩
  · exact fun side => ⟨size side, ((earns γ h₀ below).2 s hs).le (own side)⟩
  · have ⟨σ, ⟨legal, limit⟩, best⟩ := optima γ h₀ below
    exact optimum_between size (limit s hs) (best π step.legal s hs)
      (sound _ σ legal (step.every all σ) (rewards.every all σ)) (own _)

/-- The policy's chance of the goal lies between the bounds. So does the optimum, unless the policy was given. -/
theorem reach_is_enclosed (h : About m p) (kind : p.kind = REACH) (ok : b ∈ check p c) (hπ : Subject m p (claimed c) π)
    (hs : s < m.length) :
    Legal m π ∧ (∀ x, Tends (reaches m (flagged p.goal) (flagged p.avoid) π · [] s) x → Between (scaleIn p) b.values s x) ∧
    ∀ σ, p.given = [] → ReachOptimal m (flagged p.goal) (flagged p.avoid) p.minimize σ V →
      Between (scaleIn p) b.values s (V s) := by
  have ⟨_, step, e, accepted⟩ := kept h (by simp +decide [kind]) ok hπ
  simp +decide [paid, discount, input, is_kept, kind, ← e] at step accepted
  have plays : LegalUntil m (fun s => flagged p.goal s || flagged p.avoid s) π := fun past s _ => step.legal past s
  have size c : s < (side b.values c).size := (reach_narrows step.near h.scale accepted).size c ▸ hs
  have own c := reach_sound step.near h.scale accepted plays (step.own c) s hs
  exact ⟨step.legal, fun _ limit c => ⟨size c, limit.le (own c)⟩, fun σ all ⟨legal, best⟩ =>
    optimum_between size (best s hs).1 ((best s hs).2 π plays)
      (reach_sound step.near h.scale accepted legal (step.every all σ) s hs) (own _)⟩

/-- No expected reward is negative. From each named state the policy is sure to reach the goal, and its sum lies between
the bounds. The optimum is finite and between them too, unless the policy was given. -/
theorem until_is_enclosed (h : About m p) (kind : p.kind = UNTIL) (ok : b ∈ check p c) (hπ : Subject m p (claimed c) π)
    (hs : s < m.length) (named : s < p.named ∨ flagged p.goal s ∨ nth m s ≠ []) :
    Legal m π ∧ NonnegativeRewards m (flagged p.goal) ∧ Finishes m (flagged p.goal) π s ∧
    (∀ x, Tends (sumUntil m (flagged p.goal) π · [] s) x → Between (scaleIn p) b.values s x) ∧
    ∀ σ X, p.given = [] → UntilOptimal m (flagged p.goal) p.minimize σ X →
      ∃ x, X s = .finite x ∧ Between (scaleIn p) b.values s x := by
  have ⟨_, step, e, accepted⟩ := kept h (by simp +decide [kind]) ok hπ
  simp +decide [paid, discount, input, is_kept, kind, ← e] at step accepted
  have ⟨guard, accepted⟩ := accepted
  have hopeful := named.elim (hopeful_sound h guard hs) id
  have plays : LegalUntil m (flagged p.goal) π := fun past s _ => step.legal past s
  have size c : s < (side b.values c).size := (until_narrows step.near h.scale accepted).size c ▸ hs
  have own c := until_sound step.near h.scale accepted plays (step.own c) s hs
  have finishes := until_finishes step.near h.scale accepted plays (step.own _) hs hopeful
  refine ⟨step.legal, until_nonneg step.near accepted, finishes, fun _ limit c => ⟨size c, limit.le (own c)⟩,
    fun σ X all ⟨legal, best⟩ => ?_⟩
  have every := step.every all σ
  have ⟨collects, beats⟩ := best s hs
  have beats := beats π plays
  generalize X s = value, p.minimize = minimize at collects beats every
  cases value with
  | negInf => exact collects.elim
  | posInf => cases minimize with
    | true => exact (beats finishes).elim
    | false => exact (collects (until_finishes step.near h.scale accepted legal every hs hopeful)).elim
  | finite x =>
    refine ⟨x, rfl, optimum_between size collects.2 ?_ (until_sound step.near h.scale accepted legal every s hs) (own _)⟩
    cases minimize with
    | true => exact beats finishes
    | false => exact beats.2

/-- The policy's gain lies between the bounds. So does the best gain, unless the policy was given. -/
theorem gain_is_enclosed (h : About m p) (kind : p.kind = AVERAGE) (ok : b ∈ check p c) (hπ : Subject m p (claimed c) π)
    (hs : s < m.length) :
    Legal m π ∧ (∀ g, Tends (perStep m π s) g → Between (scaleIn p) b.values s g) ∧
    ∀ σ, p.given = [] → AverageOptimal m p.minimize σ V → Between (scaleIn p) b.values s (V s) := by
  have ⟨_, step, e, accepted⟩ := kept h (by simp +decide [kind]) ok hπ
  simp +decide [paid, discount, input, is_kept, kind, ← e] at step accepted
  have size c : s < (side b.values c).size := average_size step.near accepted c ▸ hs
  have own c := average_sound step.near h.scale accepted step.legal (step.own c) hs
  exact ⟨step.legal, fun _ limit c => ⟨size c, limit.le (own c)⟩, fun σ all ⟨legal, best⟩ =>
    optimum_between size (best s hs).1 ((best s hs).2 π step.legal)
      (average_sound step.near h.scale accepted legal (step.every all σ) hs) (own _)⟩

/-- Over a horizon, the bounds are the last of a stage for each number of steps. Each stage holds the plan's return, and
the optimum too, unless the policy was given. -/
theorem horizon_is_enclosed {final : Nat → Rat} {n : Nat} (h : About m p) (kind : p.kind = HORIZON) (ok : b ∈ check p c)
    (last : ∀ t < m.length, Between (scaleIn p) p.final t (final t)) (hn : n ≤ p.horizon)
    (hπ : Subject m p (planned c n) π) (hs : s < m.length) :
    b = induction p c p.horizon ∧ Legal m π ∧
    Between (scaleIn p) (induction p c n).values s (ret m p.discount final π n [] s) ∧
    ∀ σ, p.given = [] → OptimalFor n m p.discount final p.minimize σ V →
      Between (scaleIn p) (induction p c n).values s (V s) := by
  have ⟨_, fit, e⟩ := check_horizon kind ok
  have hγ := discount_nonneg ok
  have positive : 0 ≤ p.discount := by simpa [discount, kind] using hγ
  have ⟨plays, steps⟩ := plan_steps h hγ fit hn hπ
  have own c := induction_sound h kind positive (fun t ht => last t ht c) plays (steps c) s hs
  refine ⟨e, plays, own, fun σ all ⟨legal, best⟩ => between_of_sides (b := p.minimize) (fun c => (own c).1) ?_ ?_⟩
  · exact (best s hs).1 ▸ (induction_sound h kind positive (fun t ht => last t ht _) legal
      (fun _ _ _ _ hV past s ne _ => backup_of_any h hγ hV all rfl ne (legal past s ne)) s hs).2
  · have := (own (!p.minimize)).2
    have := (best s hs).2 π plays
    simp only [score_not] at *; grind

/-- `q_values` holds the worth of each action, when it is followed by any values within the bounds, as those above are.
In a settled state it holds that state's value `x`. -/
theorem q_values_hold_Q {x : Rat} (h : About m p) (kind : p.kind ≠ AVERAGE) (ok : b ∈ check p c)
    (hV : ∀ t < m.length, Between (scaleIn p) (afterwards p c b) t (V t))
    (hx : Settled p s → Between (scaleIn p) b.values s x) (ha : a < (nth m s).length) :
    Between (scaleIn p) (q_values p b) (row p.whole s a)
      (if Settled p s then x else worth (paid p) (discount p) V (nth (nth m s) a)) := fun lower =>
  q_values_sound h (discount_nonneg ok) (fun t ht => hV t ht lower) (q_is_of_afterwards kind ok).choose_spec ha (hx · lower)

/-- Where a state with several actions is decided, any but the named one is worth strictly less than the state's value. -/
theorem decided_action_is_the_only_optimal_one {actions : Ints} {x : Rat} (h : About m p) (ok : b ∈ check p c)
    (is : flagged (decided p b actions) s) (several : 1 < (nth m s).length)
    (hV : ∀ t < m.length, Between (scaleIn p) (afterwards p c b) t (V t)) (hx : Between (scaleIn p) b.values s x)
    (ha : a < (nth m s).length) (other : actions.at s ≠ a) :
    p.kind ≠ AVERAGE ∧ Settled p s = false ∧
    score p.minimize (worth (paid p) (discount p) V (nth (nth m s) a)) < score p.minimize x :=
  have ⟨kind, going, ahead⟩ := decided_sound h is several
  ⟨kind, going, lead_sound h.scale ahead (hx _)
    (rivals_sound h (discount_nonneg ok) (fun t ht => hV t ht _) (q_is_of_afterwards kind ok).choose_spec ha other)⟩

/-- `times` moves bounds to another scale. -/
theorem rescaling_keeps_the_value {v : Bounds} {d e : Int} {x : Rat} (hd : 0 < d) (he : 0 < e) (h : Between d v s x) :
    Between e (times e d v) s x := fun b => (h b).rescaled hd he

/-! ## An example -/
open Retry

/-- The hypotheses can be met: a problem is about a model in thirds, and a policy follows its draws. -/
theorem example_is_near : About model (problem DISCOUNTED) ∧ Follows model (rounded 1) never (always [0]) := by
  have only s (ne : nth model s ≠ []) : s = 0 := by
    match s with | 0 => rfl | 1 | _ + 2 => exact absurd rfl ne
  have first {s a} (ha : a < (nth model s).length) := only s (List.ne_nil_of_mem (nth_mem ha))
  refine ⟨⟨⟨fun s action mem => ?_, by decide, by decide, fun s => ?_, fun s a ha => ?_⟩, by decide, by decide, by decide,
    fun s a ha => ?_, fun s a ha => ?_⟩, fun _ s ne => ?_, fun _ _ => 0, fun _ s ne => ?_⟩
  · obtain rfl := only s (List.ne_nil_of_mem mem)
    revert action; unfold Distribution; decide +kernel
  · match s with | 0 | 1 => decide | _ + 2 => exact ⟨nofun, absurd rfl⟩
  · obtain rfl := first ha
    match a, ha with
    | 0, _ | 1, _ => exact ⟨by decide, ⟨by decide, by decide, by decide, nth [1/3, 2/3, 1], fun _ => rfl, by decide +kernel⟩,
      by unfold Between Bounded; decide +kernel⟩
  · obtain rfl := first ha
    revert a; decide
  · obtain rfl := first ha
    match a, ha with
    | 1, _ => exact fun j (e : -1 = (j : Int)) => by omega
    | 0, _ =>
      intro _ j (e : 0 = (j : Int))
      obtain rfl : j = 0 := by omega
      exact ⟨by decide, by decide, by decide, ⟨by decide, by decide, by decide, nth [1/3, 2/3], fun _ => rfl,
        by decide +kernel⟩, by unfold Between Bounded; decide +kernel⟩
  · obtain rfl := only s ne
    exact .single (by decide)
  · obtain rfl := only s ne
    exact ⟨⟨by decide, by decide, by decide, fun _ => 1, fun _ => rfl, by decide +kernel⟩, by unfold always; decide +kernel⟩

/-- Bounds around each value are accepted, and bounds beside it are refused. The value is 1.2 at discount 1/2, the total
is 1.5, the end is certain, and the gain is 0. To never quit is refused as a minimum, and accepted as a given policy. -/
theorem examples_are_judged :
    let least := { problem DISCOUNTED with minimize := true }
    [passes (problem DISCOUNTED) (claim 1190 1210 0), passes (problem TOTAL) (claim 1490 1510 0),
      passes (problem UNTIL) (claim 1490 1510 0), passes (problem REACH) (claim 950 1050 1000),
      passes (problem AVERAGE) (gains (-5) 5), passes { least with given := [never] } (claim 1190 1210 0),
      passes { problem DISCOUNTED with part := both } (claim 110 130 0)].all id ∧
    [passes (problem DISCOUNTED) (claim 1201 1210 0), passes (problem TOTAL) (claim 1490 1499 0),
      passes (problem UNTIL) (claim 1501 1510 0), passes (problem REACH) (claim 950 999 1000),
      passes (problem AVERAGE) (gains 1 5), passes least (claim 1190 1210 0),
      passes { problem DISCOUNTED with part := both } (claim 121 130 0)].all not := by
  decide +kernel

/-- Where waiting for ever is free, it ties with the best action. Bounds around the value are still accepted, but no
lower bound above 0 is accepted for the policy that waits. -/
theorem loops_are_judged :
    let waits (c : Claim) : Claim := { c with policies := [⟨[1, 0]⟩] }
    [passes (waiting TOTAL) (claim 140 160 0), passes (waiting REACH) (claim 90 110 100),
      passes (waiting TOTAL) (waits (claim 0 160 0)), passes (waiting REACH) (waits (claim 0 110 100))].all id ∧
    [passes (waiting TOTAL) (claim 140 149 0), passes (waiting REACH) (claim 90 99 100),
      passes (waiting TOTAL) (waits (claim 1 160 0)), passes (waiting REACH) (waits (claim 1 110 100))].all not := by
  decide +kernel

/-- Two steps earn 7/6, against 0 for quitting, which is decided. A plan of one step, or of an action that the state
lacks, is refused. -/
theorem horizon_example :
    let p := problem HORIZON
    let plan (policies : List Ints) : Claim := { claim 0 0 0 with policies }
    ((check p (plan [⟨[0, 0]⟩, ⟨[0, 0]⟩])).map fun b =>
      [b.values.low, b.values.high, (q_values p b).low, (q_values p b).high, decided p b ⟨[0, 0]⟩].map (·.items)) =
      [[[1165, 0], [1169, 0], [1165, 0], [1169, 20], [1145, 1]]] ∧
    passes p (plan [⟨[0, 0]⟩]) = false ∧ passes p (plan [⟨[0, 0]⟩, ⟨[2, 0]⟩]) = false := by
  decide +kernel

end Theorems.Bounds
