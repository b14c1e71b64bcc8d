import Lemmas.Network
import Lemmas.Reach

/-! Soundness of the checks on distributions and visits. Each is proved for every reward at once. -/
namespace Kernel.Flows
open Spec Scaling
variable {m : Model} {groups : List (List Int)} {place rank : List Int} {chances : List (List Rat)} {s n : Nat}
  {γ : Rat} {c : Table} {U V f final μ : Nat → Rat} {π : Policy} {initial y z : List Rat} {b : Bool}
  {plan : List (List (List Rat))}

theorem next_add : next m chances (fun t => U t + V t) s = next m chances U s + next m chances V s := by
  simp only [next, P_add, expect_add]; grind

theorem next_mul (k : Rat) : next m chances (fun t => k * V t) s = k * next m chances V s := by
  simp only [next, P_mul, expect_mul]; grind

@[simp] theorem next_zero : next m chances (fun _ => 0) s = 0 := by simpa using next_mul (V := fun _ => 0) 0

theorem next_mixture (ne : nth m s ≠ []) : next m chances V s = P (Bellman.mixture (nth m s) (nth chances s)) V := by
  rw [next, if_neg ne, P, Bellman.expect_mixture]; rfl

theorem next_le (hm : Valid m) (hc : Fits m chances) (h : ∀ t < m.length, score b (U t) ≤ V t) (hs : s < m.length) :
    score b (next m chances U s) ≤ next m chances V s := by
  by_cases e : nth m s = []
  · simpa [next, e] using h s hs
  rw [next_mixture e, next_mixture e, P, score_expect]
  exact (Bellman.mixture_within hm hc.draws e).mono fun o _ => h _ (by omega)

theorem next_const (hm : Valid m) (hc : Fits m chances) (k : Rat) : next m chances (fun _ => k) s = k := by
  by_cases e : nth m s = []
  · simp [next, e]
  rw [next_mixture e, P_const (Bellman.mixture_within hm hc.draws e)]

theorem paid_terminal (e : nth m s = []) : paid m chances c s = 0 := by simp [paid, e]

@[simp] theorem paid_zero : paid m chances (fun _ _ => 0) = fun _ => 0 := by funext s; simp [paid]

theorem weighed_spread : weighed m (table (spread m chances y)) c = dotTo m.length (nth y) (paid m chances c) :=
  sumTo_congr fun s _ => by
    rw [paid, ← sumTo_mul]; exact sumTo_congr fun a ha => by rw [table_spread ha, Rat.mul_assoc]

theorem weighed_indicator {x : Table} {a : Nat} (ha : a < (nth m s).length) :
    weighed m x (fun t b => if t = s ∧ b = a then 1 else 0) = x s a := by
  rw [weighed, sumTo_single (lt_of_nth_ne_nil (List.ne_nil_of_mem (nth_mem ha))) (by simp +contextual),
    sumTo_single ha (by simp +contextual)]
  simp

theorem gathers_terminal (e : nth m s = []) (h : History) : gathers m γ c final π n h s = γ ^ n * final s := by
  induction n <;> simp [gathers, *] <;> grind

theorem gathers_succ (hc : Fits m chances) {h : History} (now : π h s = randomly chances h s)
    (later : ∀ step t, gathers m γ c final π n (step :: h) t = V t) :
    gathers m γ c final π (n + 1) h s = paid m chances c s + γ * next m chances V s := by
  by_cases e : nth m s = []
  · simp [gathers, e, next, paid_terminal e, ← later (0, 0, 0) s, gathers_terminal e, Rat.zero_add]
  simp only [gathers, next, if_neg e, later, now, randomly, expect_add, expect_mul, hc.expect_eq e c, P]

theorem gathers_ret (h : History) :
    gathers m γ (fun s a => R (nth (nth m s) a)) final π n h s = ret m γ final π n h s := by
  induction n generalizing h s with
  | zero => rfl
  | succ n ih => simp only [gathers, ret, ih, expect_add, expect_mul]; rfl

theorem amount_scaled (d e : Rat) : amount m (fun s => e * μ s) γ (fun s a => d * c s a) (fun s => d * final s) π n =
    d * e * amount m μ γ c final π n := by
  have each h s : gathers m γ (fun s a => d * c s a) (fun s => d * final s) π n h s = d * gathers m γ c final π n h s := by
    induction n generalizing h s with
    | zero => rfl
    | succ n ih => simp only [gathers, ih, expect_add, expect_mul]; grind
  simp only [amount, each, ← sumTo_mul]
  exact sumTo_congr (by grind)

/-! ## A plan -/

/-- The worth of following a plan, by backward induction. -/
def ahead (m : Model) (γ : Rat) (c : Table) (final : Nat → Rat) : List (List (List Rat)) → Nat → Rat
  | [] => final
  | chances :: plan => fun s => paid m chances c s + γ * next m chances (ahead m γ c final plan) s

theorem gathers_ahead (hp : ∀ chances ∈ plan, Fits m chances) (h : History)
    (follows : ∀ k < plan.length, ∀ later : History, later.length = h.length + k →
      π later = randomly (nth plan k) later) :
    gathers m γ c final π plan.length h s = ahead m γ c final plan s := by
  induction plan generalizing h s with
  | nil => rfl
  | cons chances plan ih =>
    rw [List.forall_mem_cons] at hp
    exact gathers_succ hp.1 (congrFun (follows 0 (by simp) h rfl) s) fun _ _ =>
      ih hp.2 _ fun k hk later e => follows (k + 1) (by simpa) later (by simp at e; omega)

theorem is_plan_fits (h : is_plan (network m groups place) plan = true) :
    (network m groups place).valid = true ∧ ∀ chances ∈ plan, Fits m chances := by
  simp only [is_plan, Bool.and_eq_true, Py.all_map] at h
  exact ⟨h.1, fun _ mem => fits (h.2 _ mem)⟩

theorem planned_legal (hp : ∀ chances ∈ plan, Fits m chances) : Legal m (planned plan) := fun h s ne => by
  rw [planned]; split
  · next lt => exact (hp _ (nth_mem lt)).draws.2 h s ne
  · exact .single (List.length_pos_iff.2 ne)

theorem table_zeros : table (m.map fun actions => actions.map fun _ => 0) = fun _ _ => 0 := by
  funext s a
  simp only [table, nth, List.getD_eq_getElem?_getD, List.getElem?_map]
  cases m[s]? with
  | none => rfl
  | some actions => simp only [Option.map_some, Option.getD_some, List.getElem?_map]; cases actions[a]? <;> rfl

theorem passage_sound (h : is_plan (network m groups place) plan = true) (c : Table) (final : Nat → Rat) :
    amount m (nth initial) γ c final (planned plan) plan.length =
      weighed m (table (passage (network m groups place) γ plan initial).visits) c +
        dotTo m.length (nth (passage (network m groups place) γ plan initial).last) final := by
  have ⟨valid, hp⟩ := is_plan_fits h
  have start : amount m (nth initial) γ c final (planned plan) plan.length =
      weighed m (table (m.map fun actions => actions.map fun _ => 0)) c +
        dotTo m.length (nth initial) (ahead m γ c final plan) := by
    simp only [table_zeros, weighed, Rat.zero_mul, sumTo_zero, Rat.zero_add]
    exact dotTo_congr fun s _ => gathers_ahead hp [] fun k hk later e => by funext s; simp_all [planned]
  simp only [start, passage, network_model]
  generalize (m.map fun actions => actions.map fun _ => (0 : Rat)) = visits
  clear start h
  induction plan generalizing visits initial with
  | nil => rfl
  | cons chances plan ih =>
    rw [List.forall_mem_cons] at hp
    rw [List.foldl_cons, ← ih hp.2, ahead, dotTo_add, dotTo_mul, ← step_adjoint valid hp.1, ← Rat.add_assoc]
    congr 1
    · rw [weighed, dotTo, ← sumTo_add]
      refine sumTo_congr fun s hs => ?_
      rw [paid, ← sumTo_mul, ← sumTo_add]
      exact sumTo_congr fun a ha => by simp [table, nth_range hs, nth_range ha]; grind
    · simp only [dotTo, Discounted.nth_scaled, Rat.mul_assoc, sumTo_mul]

theorem gathers_one (hc : Fits m chances) :
    gathers m γ c V (randomly chances) 1 [] s = paid m chances c s + γ * next m chances V s :=
  gathers_succ hc rfl fun _ _ => rfl

theorem passage_joins (h : is_plan (network m groups place) [chances] = true) (k : Nat) (later : List Step) :
    let leg := passage (network m groups place) γ (List.replicate k chances) initial
    sumTo m.length (fun s => nth initial s * gathersOver γ final (List.replicate k ⟨m, chances, c⟩ ++ later) s) =
      weighed m (table leg.visits) c + sumTo m.length fun s => nth leg.last s * gathersOver γ final later s := by
  have plan : is_plan (network m groups place) (List.replicate k chances) = true := by
    simp only [is_plan, Bool.and_eq_true, Py.all_map] at h ⊢
    exact ⟨h.1, fun _ mem => h.2 _ (by simp [List.eq_of_mem_replicate mem])⟩
  have hc := (is_plan_fits h).2 chances (by simp)
  have same j : gathersOver γ final (List.replicate j ⟨m, chances, c⟩ ++ later) =
      ahead m γ c (gathersOver γ final later) (List.replicate j chances) := by
    induction j with
    | zero => rfl
    | succ j ih => funext s; simp only [List.replicate_succ, List.cons_append, gathersOver, ahead, gathers_one hc, ih]
  refine .trans (sumTo_congr fun s _ => ?_) (passage_sound plan c (gathersOver γ final later))
  rw [same, gathers_ahead (is_plan_fits plan).2 [] fun k hk later e => by funext s; simp_all [planned]]

/-! ## A stationary policy -/

/-- (γP)ⁿ f. -/
def drift (m : Model) (chances : List (List Rat)) (γ : Rat) (f : Nat → Rat) : Nat → Nat → Rat
  | 0 => f
  | n + 1 => fun s => γ * next m chances (drift m chances γ f n) s

@[simp] theorem drift_zero : drift m chances γ (fun _ => 0) n = fun _ => 0 := by induction n <;> simp [drift, *]

theorem sum_drift : f s + γ * next m chances (fun t => sumTo n (drift m chances γ f · t)) s =
    sumTo (n + 1) (drift m chances γ f · s) := by
  induction n with
  | zero => simp [sumTo_succ, drift, Rat.add_zero, Rat.zero_add]
  | succ n ih => rw [sumTo_succ (n := n + 1), ← ih]; simp only [sumTo_succ, next_add, drift]; grind

theorem amount_randomly (hc : Fits m chances) : amount m μ γ c final (randomly chances) n =
    sumTo n (fun k => dotTo m.length μ (drift m chances γ (paid m chances c) k)) +
      dotTo m.length μ (drift m chances γ final n) := by
  have each h s : gathers m γ c final (randomly chances) n h s =
      sumTo n (drift m chances γ (paid m chances c) · s) + drift m chances γ final n s := by
    induction n generalizing h s with
    | zero => simp [gathers, drift, Rat.zero_add]
    | succ n ih => rw [gathers_succ hc rfl fun _ => ih _, next_add, ← sum_drift, drift]; grind
  simp only [amount, each, Rat.mul_add, sumTo_add, ← sumTo_mul, dotTo]
  exact congrArg (· + _) (sumTo_sum ..)

/-- A vector that γP shrinks by ρ bounds the drift. -/
theorem drift_le (hm : Valid m) (hc : Fits m chances) (h₀ : 0 ≤ γ) {ρ k : Rat} (hρ : 0 ≤ ρ) (hk : 0 ≤ k)
    (shrinks : ∀ s < m.length, γ * next m chances V s ≤ ρ * V s) (start : ∀ s < m.length, score b (f s) ≤ k * V s) :
    ∀ s < m.length, score b (drift m chances γ f n s) ≤ ρ ^ n * k * V s := by
  induction n with
  | zero => simpa [drift] using start
  | succ n ih =>
    intro s hs
    have := Rat.mul_le_mul_of_nonneg_left (next_le hm hc ih hs) h₀
    have := Rat.mul_le_mul_of_nonneg_left (shrinks s hs) (Rat.mul_nonneg (Rat.pow_nonneg (n := n) hρ) hk)
    simp only [drift, score_mul, next_mul, Rat.pow_succ] at *; grind

theorem drift_bounded (hm : Valid m) (hc : Fits m chances) (f : Nat → Rat) :
    ∃ k : Rat, 0 ≤ k ∧ ∀ b n, ∀ s < m.length, score b (drift m chances 1 f n s) ≤ k := by
  have ⟨k, hk, bounded⟩ := exists_bound f m.length
  refine ⟨k, hk, fun b n s hs => ?_⟩
  have := drift_le (b := b) (n := n) (f := f) (V := fun _ => 1) (γ := 1) (ρ := 1) hm hc (by decide) (by decide) hk
    (by simp [next_const hm hc]) (fun s hs => by have := abs_le.1 (bounded s hs); grind [score]) s hs
  exact Rat.le_trans this (by simpa using Rat.mul_le_mul_of_nonneg_right (pow_le_one (γ := 1) (by decide) (by decide) n) hk)

theorem drift_forward (valid : (network m groups place).valid = true) (hc : Fits m chances) (x : List Rat) (k : Nat) :
    dotTo m.length (nth x) (drift m chances 1 f (k + 1)) =
      dotTo m.length (nth (step (network m groups place) chances x)) (drift m chances 1 f k) := by
  simp only [step_adjoint valid hc, drift, Rat.one_mul]

/-- A vector that P shrinks wherever the rank can fall. -/
theorem falls_shrinks (hm : Valid m) (hc : Fits m chances) (rank : List Int) :
    ∃ (L : Nat → Rat) (ρ : Rat), 0 ≤ ρ ∧ ρ < 1 ∧ (∀ s, 1 ≤ L s) ∧
      ∀ s < m.length, falls m chances rank s = true → next m chances L s ≤ ρ * L s := by
  have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ := exists_lyapunov (Bellman.policy_model_valid hm hc.draws) (nth rank)
  refine ⟨L, ρ, ρ₀, ρ₁, one_le, fun s hs h => ?_⟩
  have ⟨ne, h⟩ : nth m s ≠ [] ∧ Reach.descends (scale_action (Bellman.mixture (nth m s) (nth chances s))) rank s = true := by
    simpa [falls, List.length_pos_iff] using h
  rw [next_mixture ne]
  exact shrinks s _ (by simp [Bellman.nth_policy_model hc.draws hs, ne]) <|
    (Reach.descends_iff (Bellman.mixture_within hm hc.draws ne) rank).1 h

theorem unichain_root (h : is_unichain m chances rank = true) :
    ∃ root : Nat, ∀ s < m.length, s = root ∨ falls m chances rank s = true := by
  simp only [is_unichain, Py.all_map] at h
  generalize Py.first (_ : List Int) = root at h
  refine ⟨Int.toNat root, fun s hs => ?_⟩
  by_cases e : falls m chances rank s = true
  · exact .inr e
  have := h s (by simpa [Py.mem_range, e] using ⟨s, hs, rfl⟩)
  simp at this; omega

/-- With one state to which all lead, the sums of n steps from any two states stay a bounded distance apart. -/
theorem unichain_bounded (hm : Valid m) (hc : Fits m chances) (h : is_unichain m chances rank = true) (f : Nat → Rat) :
    ∃ (level : Nat → Rat) (c : Rat), ∀ b n, ∀ s < m.length,
      score b (sumTo n (drift m chances 1 f · s) - level n) ≤ c := by
  have ⟨root, others⟩ := unichain_root h
  have ⟨L, ρ, _, ρ₁, one_le, shrinks⟩ := falls_shrinks hm hc rank
  have ⟨most, _, top⟩ := exists_bound L m.length
  have ⟨k₀, hk, bounded⟩ := drift_bounded hm hc f
  have ⟨k, hk, at_root, everywhere⟩ : ∃ k : Rat, 0 ≤ k ∧ (∀ b n, score b (drift m chances 1 f n root) ≤ k ∨ m.length ≤ root) ∧
      ∀ b, ∀ s < m.length, score b (f s) ≤ k := ⟨k₀, hk, by grind, fun b => bounded b 0⟩
  let level n := if root < m.length then sumTo n (drift m chances 1 f · root) else 0
  have ⟨C, hC, enough⟩ : ∃ C : Rat, 0 ≤ C ∧ C * (1 - ρ) = 2 * k :=
    ⟨2 * k / (1 - ρ), Rat.mul_nonneg (by grind) (Rat.le_of_lt (Rat.inv_pos.2 (by grind))), by grind⟩
  have within b n : ∀ s < m.length, score b (sumTo n (drift m chances 1 f · s) - level n) ≤ C * L s := by
    have nonneg s : 0 ≤ C * L s := Rat.mul_nonneg hC (by have := one_le s; grind)
    induction n with
    | zero => simpa [level, Rat.sub_self] using fun s _ => nonneg s
    | succ n ih =>
      intro s hs
      rcases others s hs with rfl | fall
      · simpa [level, hs, Rat.sub_self] using nonneg s
      have step := next_le hm hc ih hs
      simp only [Rat.sub_eq_add_neg, next_add, next_const hm hc, next_mul] at step
      have slow : score b (level n - level (n + 1)) ≤ k := by
        have := at_root (!b) n
        simp only [level, sumTo_succ]; grind [score]
      have := Rat.mul_le_mul_of_nonneg_left (shrinks s hs fall) hC
      have := Rat.mul_le_mul_of_nonneg_left (one_le s) hk
      have : C * L s - C * (ρ * L s) = 2 * (k * L s) := by grind
      have := everywhere b s hs
      rw [← sum_drift]
      clear ih others shrinks top bounded at_root everywhere enough
      simp only [score_add, score_sub, Rat.one_mul] at *; grind [score]
  exact ⟨level, C * most, fun b n s hs => Rat.le_trans (within b n s hs)
    (Rat.mul_le_mul_of_nonneg_left (abs_le.1 (top s hs)).2 hC)⟩

theorem is_long_run_iff : is_long_run (network m groups place) chances initial y z rank = true ↔
    (network m groups place).valid = true ∧ draws m chances = true ∧
    (∀ s < m.length, nth (step (network m groups place) chances y) s = nth y s) ∧
    (sumTo m.length (fun s => nth y s - nth initial s) = 0 ∧ is_unichain m chances rank = true ∨
      ∀ s < m.length, nth y s + nth z s = nth initial s + nth (step (network m groups place) chances z) s) := by
  simp [is_long_run, is_tied, and_assoc, Py.sum, sum_range, Rat.sub_eq_add_neg]

/-- Over n steps, the start μ and the start y collect the same, to within a constant. -/
theorem long_run_gap (h : is_long_run (network m groups place) chances initial y z rank = true) (f : Nat → Rat) :
    ∃ c : Rat, ∀ b n, score b (sumTo n fun k =>
      dotTo m.length (fun s => nth y s - nth initial s) (drift m chances 1 f k)) ≤ c := by
  have ⟨valid, legal, _, evidence⟩ := is_long_run_iff.1 h
  have hc := fits legal
  have hm := (network_valid.1 valid).1
  rcases evidence with ⟨same, unichain⟩ | tied
  · have ⟨level, c, bounded⟩ := unichain_bounded hm hc unichain f
    refine ⟨_, fun b n => Rat.le_trans (Std.le_of_eq (congrArg (score b) ?_))
      (dotTo_bounded (fun s => nth y s - nth initial s) bounded b n)⟩
    have (x a : Rat) : x * (a - level n) = x * a - level n * x := by grind
    simp only [dotTo, this, sumTo_sub (g := fun i => level n * _), sumTo_mul, same]
    simp only [← sumTo_mul, Rat.mul_zero, Rat.sub_eq_add_neg, Rat.neg_zero, Rat.add_zero]
    exact sumTo_sum ..
  have each k : dotTo m.length (fun s => nth y s - nth initial s) (drift m chances 1 f k) =
      dotTo m.length (nth z) (drift m chances 1 f (k + 1)) - dotTo m.length (nth z) (drift m chances 1 f k) := by
    rw [drift_forward valid hc]
    simp only [dotTo, ← sumTo_sub]
    exact sumTo_congr fun s hs => by have := tied s hs; grind
  have telescope n : sumTo n (fun k => dotTo m.length (fun s => nth y s - nth initial s) (drift m chances 1 f k)) =
      dotTo m.length (nth z) (drift m chances 1 f n) - dotTo m.length (nth z) (drift m chances 1 f 0) := by
    induction n with
    | zero => simp [Rat.sub_self]
    | succ n ih => rw [sumTo_succ, ih, each]; grind
  have ⟨k, _, bounded⟩ := drift_bounded hm hc f
  refine ⟨2 * sumTo m.length fun s => (nth z s).abs * k, fun b n => ?_⟩
  have first := dotTo_bounded (nth z) bounded (!b) 0
  have last := dotTo_bounded (nth z) bounded b n
  rw [score_not] at first
  rw [telescope, score_sub]
  clear each telescope bounded tied; grind

theorem long_run_mean (h : is_long_run (network m groups place) chances initial y z rank = true) (f : Nat → Rat) :
    Tends (mean fun k => dotTo m.length (nth initial) (drift m chances 1 f k)) (dotTo m.length (nth y) f) := by
  have ⟨valid, legal, stationary, _⟩ := is_long_run_iff.1 h
  have stays k : dotTo m.length (nth y) (drift m chances 1 f k) = dotTo m.length (nth y) f := by
    induction k with
    | zero => rfl
    | succ k ih => rw [drift_forward valid (fits legal), ← ih]; exact sumTo_congr fun s hs => by rw [stationary s hs]
  have each k : dotTo m.length (fun s => nth y s - nth initial s) (drift m chances 1 f k) =
      dotTo m.length (nth y) f - dotTo m.length (nth initial) (drift m chances 1 f k) := by
    rw [← stays k]
    simp only [dotTo, ← sumTo_sub]
    exact sumTo_congr (by grind)
  have constant (x : Rat) (n : Nat) : sumTo n (fun _ => x) = n * x := by
    induction n with
    | zero => simp
    | succ n ih => rw [sumTo_succ, ih, Rat.natCast_add]; grind
  have ⟨c, gap⟩ := long_run_gap h f
  refine tends_iff.2 fun b => noBetter_div (c := c) fun n => ?_
  have gap := gap (!b) n
  simp only [each, sumTo_sub, constant, score_not, score_sub, score_mul] at gap
  rw [← sumTo]
  clear stays each constant stationary; grind

theorem long_run_sound (h : is_long_run (network m groups place) chances initial y z rank = true) (c : Table) :
    Tends (fun n => amount m (nth initial) 1 c (fun _ => 0) (randomly chances) n / n)
      (weighed m (table (spread m chances y)) c) :=
  (long_run_mean h (paid m chances c)).congr
    (by simp [amount_randomly (fits (is_long_run_iff.1 h).2.1), mean, Rat.add_zero, sumTo]) weighed_spread.symm

theorem is_visits_iff : is_visits (network m groups place) γ chances initial y rank = true ↔
    (network m groups place).valid = true ∧ draws m chances = true ∧ 0 ≤ γ ∧ γ ≤ 1 ∧ ∀ s < m.length, nth m s = [] ∨
      nth y s = nth initial s + γ * nth (step (network m groups place) chances y) s ∧
      (γ < 1 ∨ falls m chances rank s = true) := by
  simp [is_visits, and_assoc]

/-- No step leaves the states `R`, and the policy gets there, or else the discount is below 1. -/
structure Absorbs (m : Model) (chances : List (List Rat)) (γ : Rat) (rank : List Int) (R : Nat → Prop) : Prop where
  discount : 0 ≤ γ ∧ γ ≤ 1
  closed : ∀ s < m.length, R s → ∀ V : Nat → Rat, (∀ t < m.length, R t → V t = 0) → next m chances V s = 0
  falls : ∀ s < m.length, R s ∨ γ < 1 ∨ falls m chances rank s = true

/-- What is 0 in those states drifts to 0. -/
theorem Absorbs.fades {R : Nat → Prop} (h : Absorbs m chances γ rank R) (hm : Valid m) (hc : Fits m chances)
    (zero : ∀ s < m.length, R s → f s = 0) (x : Nat → Rat) :
    Tends (fun n => dotTo m.length x (drift m chances γ f n)) 0 := by
  classical
  have ⟨h₀, h₁⟩ := h.discount
  have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ : ∃ (L : Nat → Rat) (ρ : Rat), 0 ≤ ρ ∧ ρ < 1 ∧ (∀ s, 1 ≤ L s) ∧
      ∀ s < m.length, ¬R s → γ * next m chances L s ≤ ρ * L s := by
    by_cases lt : γ < 1
    · exact ⟨fun _ => 1, γ, h₀, lt, by simp, by simp [next_const hm hc]⟩
    have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ := falls_shrinks hm hc rank
    refine ⟨L, ρ, ρ₀, ρ₁, one_le, fun s hs ne => ?_⟩
    rw [show γ = 1 by grind, Rat.one_mul]
    exact shrinks s hs (((h.falls s hs).resolve_left ne).resolve_left lt)
  have ⟨k, hk, bounded⟩ := exists_bound f m.length
  let V s := if R s then 0 else L s
  refine .dotTo x fun s hs => tends_geometric (c := k * V s) ρ₀ ρ₁ fun b n => Rat.mul_assoc .. ▸
    drift_le hm hc h₀ ρ₀ hk (fun s hs => ?_) (fun s hs => ?_) s hs <;> by_cases e : R s
  · rw [h.closed s hs e V (by simp +contextual [V])]; simp [V, e]
  · have := next_le (b := false) (U := V) (V := L) hm hc (fun t _ => by have := one_le t; grind [score]) hs
    exact Rat.le_trans (Rat.mul_le_mul_of_nonneg_left this h₀) (by simpa [V, e] using shrinks s hs e)
  · simp [V, e, zero s hs e]
  · have := Rat.mul_le_mul_of_nonneg_left (one_le s) hk
    have := abs_le.1 (bounded s hs)
    grind [score]

/-- And its sum is y·f, if y balances in the other states. -/
theorem Absorbs.sums {R : Nat → Prop} (h : Absorbs m chances γ rank R) (valid : (network m groups place).valid = true)
    (hc : Fits m chances) (zero : ∀ s < m.length, R s → f s = 0)
    (holds : ∀ s < m.length, R s ∨ nth y s = nth initial s + γ * nth (step (network m groups place) chances y) s) :
    Tends (sumTo · fun k => dotTo m.length (nth initial) (drift m chances γ f k)) (dotTo m.length (nth y) f) := by
  let D := drift m chances γ f
  have stays k : ∀ s < m.length, R s → D k s = 0 := by
    induction k with
    | zero => exact zero
    | succ k ih => exact fun s hs e => (congrArg (γ * ·) (h.closed s hs e _ ih)).trans (Rat.mul_zero _)
  have each k : dotTo m.length (nth initial) (D k) = dotTo m.length (nth y) (D k) - dotTo m.length (nth y) (D (k + 1)) := by
    simp only [D, drift, dotTo_mul, ← step_adjoint valid hc]
    simp only [dotTo, ← sumTo_mul, ← sumTo_sub]
    refine sumTo_congr fun s hs => ?_
    rcases holds s hs with e | balance
    · simp [show drift m chances γ f k s = 0 from stays k s hs e]; grind
    · grind
  have telescope n : sumTo n (fun k => dotTo m.length (nth initial) (D k)) =
      dotTo m.length (nth y) (D 0) + -1 * dotTo m.length (nth y) (D n) := by
    induction n with
    | zero => simp; grind
    | succ n ih => rw [sumTo_succ, ih, each]; grind
  exact (Tends.const.add ((h.fades (network_valid.1 valid).1 hc zero (nth y)).mul (-1))).congr telescope
    (by simp [D, drift, Rat.add_zero])

theorem is_visits_absorbs (h : is_visits (network m groups place) γ chances initial y rank = true) :
    Absorbs m chances γ rank (nth m · = []) :=
  have ⟨_, _, h₀, h₁, holds⟩ := is_visits_iff.1 h
  ⟨⟨h₀, h₁⟩, fun s hs e V zero => by simp [next, e, zero s hs e], fun s hs => (holds s hs).imp_right (·.2)⟩

/-- What is 0 in the terminal states drifts to 0: by the discount, or because the policy ends. -/
theorem drift_fades (h : is_visits (network m groups place) γ chances initial y rank = true)
    (zero : ∀ s, nth m s = [] → f s = 0) (x : Nat → Rat) :
    Tends (fun n => dotTo m.length x (drift m chances γ f n)) 0 :=
  have ⟨valid, legal, _⟩ := is_visits_iff.1 h
  (is_visits_absorbs h).fades (network_valid.1 valid).1 (fits legal) (fun s _ => zero s) x

theorem visits_sound (h : is_visits (network m groups place) γ chances initial y rank = true) (c : Table) :
    Tends (amount m (nth initial) γ c (fun _ => 0) (randomly chances)) (weighed m (table (spread m chances y)) c) :=
  have ⟨valid, legal, _, _, holds⟩ := is_visits_iff.1 h
  ((is_visits_absorbs h).sums (f := paid m chances c) valid (fits legal) (fun _ _ => paid_terminal)
    fun s hs => (holds s hs).imp_right (·.1)).congr
    (by simp [amount_randomly (fits legal), Rat.add_zero]) weighed_spread.symm

theorem visits_end (h : is_visits (network m groups place) 1 chances initial y rank = true) :
    Ends m (nth initial) (randomly chances) :=
  (drift_fades (f := fun s => if nth m s = [] then 0 else 1) h (by simp +contextual) (nth initial)).congr
    (by simp [amount_randomly (fits (is_visits_iff.1 h).2.1), Rat.zero_add]) rfl

end Kernel.Flows
