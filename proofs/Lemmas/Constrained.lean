import Lemmas.Ending

/-! Weak duality: values that dominate the priced reward bound every policy, and so every lottery. -/
namespace Kernel.Constrained
open Spec Flows Ending
variable {m : Model} {groups : List (List Int)} {place : List Int} {reward visits : List (List Rat)}
  {γ value : Rat} {c : Table} {final μ : Nat → Rat} {π : Policy} {p : Problem} {claim : Claim} {after v : List Rat}
  {n s : Nat}

@[simp] theorem signed_eq : signed = score := rfl

theorem inner_eq {x : List Rat} : inner n x v = dotTo n (nth x) (nth v) := by simp [inner, Py.sum, sum_range, dotTo]

theorem total_eq : total m visits reward = weighed m (table visits) (table reward) := by
  simp [total, Py.sum, sum_range, inner_eq, weighed, dotTo, table]

/-- No action from `after` earns more of `c` than `V`. -/
structure Dominates (m : Model) (c : Table) (γ : Rat) (after V : Nat → Rat) : Prop where
  waits : ∀ s < m.length, nth m s = [] → γ * after s ≤ V s
  acts : ∀ s, ∀ a < (nth m s).length, c s a + γ * P (nth (nth m s) a) after ≤ V s

theorem expected_eq {action : Action} (ha : Within n action) : expected action v = P action (nth v) :=
  congrArg List.sum (List.map_congr_left fun o ho => by simp only [Py.get_of_nonneg _ (ha.1 o ho).2.1])

theorem dominated (hm : Valid m) (h : dominates m reward γ after v = true) :
    Dominates m (table reward) γ (nth after) (nth v) := by
  simp only [dominates, Py.len_def, Py.all_range, Py.get_nat] at h
  refine ⟨fun s hs e => by simpa [e] using h s hs, fun s a ha => ?_⟩
  have ne := List.ne_nil_of_mem (nth_mem ha)
  have each : ∀ a < (nth m s).length, table reward s a + γ * expected (nth (nth m s) a) after ≤ nth v s := by
    simpa [ne, table] using h s (lt_of_nth_ne_nil ne)
  exact expected_eq (hm.within ha) ▸ each a ha

theorem gathers_le (hm : Valid m) (hγ : 0 ≤ γ) (hπ : Legal m π) (V : Nat → Nat → Rat)
    (start : ∀ s < m.length, final s ≤ V 0 s) (step : ∀ k < n, Dominates m c γ (V k) (V (k + 1))) :
    ∀ h, ∀ s < m.length, gathers m γ c final π n h s ≤ V n s := by
  induction n with
  | zero => exact fun _ => start
  | succ n ih =>
    replace ih := ih fun k _ => step k (by omega)
    replace step := step n (by omega)
    intro h s hs
    rw [gathers]; split
    · next e => exact Rat.le_trans (Rat.mul_le_mul_of_nonneg_left (ih h s hs) hγ) (step.waits s hs e)
    · next ne =>
      refine (hπ h s ne).le fun a ha => Rat.le_trans ?_ (step.acts s a ha)
      exact Rat.add_le_add_left.2 <|
        Rat.mul_le_mul_of_nonneg_left ((hm.within ha).mono fun o _ => ih _ _ (by omega)) hγ

theorem gathers_linear {d : Table} {more : Nat → Rat} (k : Rat) (h : History) :
    gathers m γ (fun s a => c s a + k * d s a) (fun s => final s + k * more s) π n h s =
      gathers m γ c final π n h s + k * gathers m γ d more π n h s := by
  induction n generalizing h s with
  | zero => rfl
  | succ n ih => simp only [gathers, ih, expect_add, expect_mul]; grind

theorem amount_linear {d : Table} {more : Nat → Rat} (k : Rat) :
    amount m μ γ (fun s a => c s a + k * d s a) (fun s => final s + k * more s) π n =
      amount m μ γ c final π n + k * amount m μ γ d more π n := by
  simp only [amount, gathers_linear]
  exact dotTo_add.trans (congrArg _ (dotTo_mul k))

/-- The factor of cost `k` in the priced reward. -/
abbrev weight (p : Problem) (claim : Claim) (k : Nat) : Rat := score (nth p.at_least k) (claim.d * nth claim.prices k)

/-- d (r − λ·c). -/
def charged (p : Problem) (claim : Claim) : Table := fun s a =>
  score p.minimize claim.d * table p.reward s a - sumTo p.costs.length fun k => weight p claim k * table (nth p.costs k) s a

theorem priced_eq {a : Nat} (ha : a < (nth p.model s).length) : table (priced p claim) s a = charged p claim s a := by
  simp only [charged, table, priced, Py.len_def, nth_range (lt_of_nth_ne_nil (List.ne_nil_of_mem (nth_mem ha))), Py.get_nat,
    nth_range ha, Py.sum, sum_range, Rat.sub_eq_add_neg, signed_eq]
  congr 2
  exact sumTo_congr fun k hk => by simp [nth_range hk]

theorem dominated_priced (hm : Valid p.model) (h : dominates p.model (priced p claim) γ after v = true) :
    Dominates p.model (charged p claim) γ (nth after) (nth v) :=
  ⟨(dominated hm h).waits, fun s a ha => priced_eq ha ▸ (dominated hm h).acts s a ha⟩

/-- The priced reward is what is earned, less the price of what is spent. -/
theorem amount_split : amount m μ γ (charged p claim) (fun s => score p.minimize claim.d * final s) π n =
    score p.minimize claim.d * amount m μ γ (table p.reward) final π n -
      sumTo p.costs.length fun k => weight p claim k * amount m μ γ (table (nth p.costs k)) (fun _ => 0) π n := by
  unfold charged
  induction p.costs.length with
  | zero => simpa [Rat.sub_eq_add_neg, Rat.add_zero] using amount_scaled (μ := μ) (score p.minimize claim.d) 1
  | succ K ih =>
    have (a b x : Rat) : a - (b + weight p claim K * x) = a - b + -weight p claim K * x := by grind
    simp only [sumTo_succ, this]
    rw [← ih, ← amount_linear]
    simp [Rat.add_zero]

/-- The start times e gathers e times as much. -/
theorem amount_start {e : Rat} {initial : List Rat} :
    amount m (nth (initial.map (e * ·))) γ c final π n = e * amount m (nth initial) γ c final π n := by
  simp only [amount, Discounted.nth_scaled, Rat.mul_assoc, sumTo_mul]

theorem tends_div {u : Nat → Rat} {e x : Rat} (he : 0 < e) (h : Tends (fun n => e * u n) x) : Tends u (x / e) :=
  (h.mul e⁻¹).congr (by grind) (by grind)

/-- What `meets` says, with e divided out. -/
structure Met (m : Model) (p : Problem) (claim : Claim) (visits : List (List Rat)) (value : Rat) (v : List Rat) : Prop where
  d_pos : 0 < claim.d
  e_pos : 0 < claim.e
  start : ∀ s < p.model.length, 0 ≤ nth p.initial s
  kept : ∀ k < p.costs.length, 0 ≤ nth claim.prices k ∧
    score (nth p.at_least k) (total m visits (nth p.costs k) / claim.e) ≤ score (nth p.at_least k) (nth p.limits k)
  tight : claim.d * (score p.minimize (value / claim.e) -
    sumTo p.costs.length fun k => nth claim.prices k * score (nth p.at_least k) (nth p.limits k)) =
      dotTo p.model.length (nth p.initial) (nth v)

theorem met (h : meets m p claim visits value v = true) : Met m p claim visits value v := by
  simp only [meets, Bool.and_eq_true, and_assoc, Py.len_def, is_law_iff, Py.all_range, Py.get_nat, decide_eq_true_eq,
    Py.eq_def, inner_eq, signed_eq] at h
  have ⟨hd, he, size, nonneg, _, kept, tight⟩ := h
  have cancel (b : Bool) (x : Rat) : claim.e * score b (x / claim.e) = score b x := by
    rw [← score_mul, Rat.mul_comm, Rat.div_mul_cancel (Rat.ne_of_gt he)]
  refine ⟨hd, he, fun s hs => nonneg _ (nth_mem (by omega)), fun k hk => ⟨(kept k hk).1, ?_⟩, ?_⟩
  · rw [← mul_le_mul_pos he, cancel, ← score_mul]; simpa [nth_range hk] using (kept k hk).2
  rw [dotTo, sumTo_congr (g := fun k => claim.e * (nth claim.prices k * score (nth p.at_least k) (nth p.limits k)))
    fun k hk => by simp only [nth_range hk, Py.get_nat, score_mul]; clear h kept cancel tight; grind, sumTo_mul,
    ← cancel p.minimize value] at tight
  have := Rat.ne_of_gt he
  clear h kept cancel nonneg; grind

theorem noBetter_scaled {u : Nat → Rat} {x k : Rat} {b : Bool} (hk : 0 < k) :
    NoBetter b (fun n => k * u n) (k * x) ↔ NoBetter b u x := by
  refine ⟨fun h => ?_, .mul (Rat.le_of_lt hk)⟩
  have cancel (y : Rat) : k⁻¹ * (k * y) = y := by grind
  simpa only [cancel] using h.mul (Rat.le_of_lt (Rat.inv_pos.2 hk))

theorem noBetter_score {u : Nat → Rat} {x : Rat} {b : Bool} :
    NoBetter b u x ↔ NoBetter false (fun n => score b (u n)) (score b x) := .rfl

theorem score_swap (b : Bool) (x y : Rat) : score b x * y = x * score b y := by grind [score]
theorem score_score (b : Bool) (x : Rat) : score b (score b x) = x := by grind [score]

/-- The argument that all criteria share. `net` is a policy's sequence for the priced reward. -/
theorem best_within {contest : Contest} {lottery : Lottery} (net : Policy → Nat → Rat)
    (hm : Met m p claim visits value v) (allowed : Distribution lottery contest.allowed)
    (earns : Tends (drawn lottery contest.earns) (value / claim.e))
    (spends : ∀ cost, Tends (drawn lottery (contest.spends (table cost))) (total m visits cost / claim.e))
    (split : ∀ π n, net π n = score p.minimize claim.d * contest.earns π n -
      sumTo p.costs.length fun k => weight p claim k * contest.spends (table (nth p.costs k)) π n)
    (bounded : ∀ π, contest.allowed π → NoBetter false (net π) (dotTo p.model.length (nth p.initial) (nth v))) :
    BestWithin contest p.minimize p.costs (nth p.at_least) (nth p.limits) lottery (value / claim.e)
      (fun cost => total m visits cost / claim.e) (nth claim.prices) := by
  have priced others rival (keeps : Keeps contest p.costs (nth p.at_least) others rival) :
      NoBetter p.minimize (drawn rival contest.earns) (value / claim.e + score p.minimize
        (sumTo p.costs.length fun k => nth claim.prices k * score (nth p.at_least k) (others k - nth p.limits k))) := by
    have nets := NoBetter.expect (d := rival) (u := net) (f := fun _ => dotTo p.model.length (nth p.initial) (nth v))
      fun x hx => ⟨(keeps.1.1 x hx).1, bounded _ (keeps.1.1 x hx).2⟩
    have spent := NoBetter.sumTo fun k hk => (noBetter_score.1 (keeps.2 k hk)).mul (hm.kept k hk).1
    rw [noBetter_score, ← noBetter_scaled hm.d_pos]
    refine (nets.add (spent.mul (Rat.le_of_lt hm.d_pos))).of_le (fun n => Std.le_of_eq ?_) ?_
    · simp only [drawn, split, expect_sub, ← sumTo_expect, expect_mul]
      simp only [weight, score_swap, Rat.mul_assoc, sumTo_mul, Rat.sub_add_cancel]
    · have (a x y : Rat) : a * (x - y) = a * x - a * y := by grind
      simp only [keeps.1.const, ← hm.tight, score_add, score_score, score_sub, this, sumTo_sub]
      clear nets spent split bounded spends this; grind
  refine ⟨earns, spends, ⟨allowed, fun k hk ε hε => ?_⟩, fun rival keeps => ?_, priced⟩
  · exact (tends_iff.1 (spends (nth p.costs k)) (nth p.at_least k) ε hε).imp fun N hN n hn =>
      Rat.le_trans (hN n hn) (Rat.add_le_add_right.2 (hm.kept k hk).2)
  · simpa [Rat.sub_self, Rat.add_zero] using priced _ rival keeps

/-! ## A horizon -/

theorem drawn_single (u : Policy → Nat → Rat) : drawn [(1, π)] u = u π := funext fun _ => expect_single π

theorem finite_kind {k : Int} (kind : is_finite k = true) : must_end k = false := by
  replace kind := of_decide_eq_true kind; revert k; decide

theorem horizon_sound (kind : is_finite p.kind = true)
    (h : (check (network (walked p claim) groups place) p claim).accepted = true) :
    Solves p (sumOfSteps p.model (nth p.initial) p.discount (table p.reward) (nth p.final) p.horizon.toNat) claim
      [(1, planned claim.plan)] (check (network (walked p claim) groups place) p claim) := by
  have whole : walked p claim = p.model := if_neg (by simp [finite_kind kind])
  simp only [Solves, whole, check, kind, if_true, check_plan, holds_for_a_horizon, Bool.and_eq_true, and_assoc, network_model,
    Py.len_def, Py.all_range, Py.get_nat, Py.get_succ, Py.eq_def, decide_eq_true_eq, signed_eq] at h ⊢
  have ⟨legal, steps, h₀, above, meets⟩ := h
  have hm := (network_valid.1 (is_plan_fits legal).1).1
  have ok := met meets
  have follows c final := (amount_start (e := claim.e) (initial := p.initial)).symm.trans
    (passage_sound (γ := p.discount) legal c final)
  rw [← steps, Int.toNat_natCast]
  refine ⟨hm, best_within (fun π _ => amount p.model (nth p.initial) p.discount (charged p claim)
    (fun s => score p.minimize claim.d * nth p.final s) π claim.plan.length) ok
    (.single (planned_legal (is_plan_fits legal).2)) (tends_div ok.e_pos ?_) (fun _ => tends_div ok.e_pos ?_)
    (fun _ _ => amount_split) fun π hπ => ?_⟩
  · simpa only [drawn_single, sumOfSteps, follows, total_eq, inner_eq] using Tends.const
  · simpa only [drawn_single, sumOfSteps, follows, total_eq, dotTo_zero, Rat.add_zero] using Tends.const
  refine NoBetter.const.of_le (fun _ => dotTo_le ok.start <|
    gathers_le hm h₀ hπ (fun k => nth (nth ([p.final.map (score p.minimize claim.d * ·)] ++ claim.v) k))
      (fun _ _ => Std.le_of_eq (Discounted.nth_scaled ..).symm) (fun k hk => dominated_priced hm (above k hk)) []) rfl

/-! ## A lottery -/

theorem total_frequencies (lottery : List Ticket) : total m (frequencies m lottery) reward =
    expect (lottery.map fun each => (each.chance, each)) fun each =>
      weighed m (table (spread m each.policy each.y)) (table reward) := by
  simp only [total_eq, weighed, ← sumTo_expect]
  refine sumTo_congr fun s hs => sumTo_congr fun a ha => ?_
  simp only [table_spread ha, expect, List.map_map]
  simp only [table, frequencies, Py.len_def, nth_range hs, Py.get_nat, nth_range ha, Py.sum]
  rw [Rat.mul_comm, ← sum_mul]
  exact congrArg _ (List.map_congr_left (by grind))

/-- What `check` says with no horizon. -/
theorem check_lottery_iff {net : Network} (kind : is_finite p.kind = false) : (check net p claim).accepted = true ↔
    is_law (claim.lottery.map (·.chance)) claim.lottery.length = true ∧
    (if is_average p.kind then holds_on_average net p claim (p.initial.map (claim.e * ·))
      else holds_for_a_sum net p claim (p.initial.map (claim.e * ·))) = true ∧
    meets net.model p claim (frequencies net.model claim.lottery)
      (total net.model (frequencies net.model claim.lottery) p.reward) (nth claim.v 0) = true := by
  simp only [check, kind, Bool.false_eq_true, if_false, check_lottery, Bool.and_eq_true, and_assoc, Py.len_def, Py.first_list]

/-- A lottery is the best if each ticket is allowed and spends what its flow says, and the priced reward is bounded. -/
theorem lottery_sound {contest : Contest} (net : Policy → Nat → Rat) (kind : is_finite p.kind = false)
    (h : (check (network (walked p claim) groups place) p claim).accepted = true)
    (earns : contest.earns = contest.spends (table p.reward))
    (own : ∀ each ∈ claim.lottery, Valid p.model ∧ contest.allowed (randomly each.policy) ∧
      ∀ c, Tends (fun n => claim.e * contest.spends c (randomly each.policy) n)
        (weighed (walked p claim) (table (spread (walked p claim) each.policy each.y)) c))
    (split : ∀ π n, net π n = score p.minimize claim.d * contest.earns π n -
      sumTo p.costs.length fun k => weight p claim k * contest.spends (table (nth p.costs k)) π n)
    (bounded : ∀ each ∈ claim.lottery, (∀ s < p.model.length, 0 ≤ nth p.initial s) → ∀ π, contest.allowed π →
      NoBetter false (net π) (dotTo p.model.length (nth p.initial) (nth (nth claim.v 0)))) :
    Solves p contest claim (tickets claim) (check (network (walked p claim) groups place) p claim) := by
  have ⟨law, _, meets⟩ := (check_lottery_iff kind).1 h
  have ok := met meets
  have ⟨_, nonneg, one⟩ := is_law_iff.1 law
  rw [List.forall_mem_map] at nonneg
  have ⟨first, mem⟩ := List.exists_mem_of_ne_nil claim.lottery (by intro e; simp [e] at one)
  have spends cost : Tends (drawn (tickets claim) (contest.spends (table cost)))
      (total (walked p claim) (frequencies (walked p claim) claim.lottery) cost / claim.e) := by
    rw [total_frequencies]
    refine tends_div ok.e_pos <| Tends.congr (tends_iff.2 fun b => .expect (d := claim.lottery.map fun each => (each.chance, each))
      (u := fun each n => claim.e * contest.spends (table cost) (randomly each.policy) n)
      (f := fun each => weighed (walked p claim) (table (spread (walked p claim) each.policy each.y)) (table cost))
      (List.forall_mem_map.2 fun each mem => ⟨nonneg each mem, tends_iff.1 ((own each mem).2.2 _) b⟩))
      (fun _ => by rw [expect_mul]; simp [drawn, tickets, expect, Function.comp_def]) rfl
  simp only [Solves, check, kind, Bool.false_eq_true, if_false, check_lottery]
  exact ⟨(own first mem).1, best_within net ok
    ⟨List.forall_mem_map.2 fun each mem => ⟨nonneg each mem, (own each mem).2.1⟩,
      by simpa [tickets, expect, Function.comp_def] using one⟩
    (earns ▸ spends _) spends split (bounded first mem ok.start)⟩

theorem sum_split : amount m μ γ (charged p claim) (fun _ => 0) π n =
    score p.minimize claim.d * amount m μ γ (table p.reward) (fun _ => 0) π n -
      sumTo p.costs.length fun k => weight p claim k * amount m μ γ (table (nth p.costs k)) (fun _ => 0) π n := by
  simpa only [Rat.mul_zero] using amount_split (final := fun _ => 0)

/-! ## Sums -/

/-- If `x` bounds the amount less a multiple of what fades, it bounds the amount in the end. -/
theorem fading_bound {k x : Rat} (hk : 0 ≤ k) (fades : NoBetter false (amount m μ γ (fun _ _ => 0) final π) 0)
    (le : ∀ n, amount m μ γ c (fun s => -k * final s) π n ≤ x) : NoBetter false (amount m μ γ c (fun _ => 0) π) x := by
  refine ((NoBetter.const (x := x)).add (fades.mul hk)).of_le (fun n => ?_) (by simp [Rat.add_zero])
  have split := amount_linear (m := m) (μ := μ) (γ := γ) (c := c) (π := π) (n := n) (final := fun _ => 0)
    (d := fun _ _ => 0) (more := final) (-k)
  simp only [Rat.mul_zero, Rat.add_zero, Rat.zero_add] at split
  have := le n
  clear le fades; grind

theorem discount_fades (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hπ : Legal m π) (hμ : ∀ s < m.length, 0 ≤ μ s) :
    NoBetter false (amount m μ γ (fun _ _ => 0) (fun _ => 1) π) 0 := fun _ hε =>
  (pow_small h₀ h₁ (dotTo m.length μ fun _ => 1) hε).imp fun N hN n hn => by
    have le : amount m μ γ (fun _ _ => 0) (fun _ => 1) π n ≤ dotTo m.length μ fun _ => γ ^ n * 1 :=
      dotTo_le hμ <| gathers_le hm h₀ hπ (fun n _ => γ ^ n * 1) (by grind) (fun _ _ =>
        ⟨fun _ _ _ => Std.le_of_eq (by grind), fun s a ha => Std.le_of_eq (by rw [P_const (hm.within ha)]; grind)⟩) []
    have := hN n hn
    rw [dotTo_mul] at le; grind [score]

theorem discounted_sound (kind : p.kind ∈ [Questions.DISCOUNTED, Questions.DISCOUNTED_BY_ACTION])
    (h : (check (network (walked p claim) groups place) p claim).accepted = true) :
    Solves p (discountedSum p.model (nth p.initial) p.discount (table p.reward)) claim (tickets claim)
      (check (network (walked p claim) groups place) p claim) := by
  have ⟨infinite, sum, free⟩ : is_finite p.kind = false ∧ is_average p.kind = false ∧ must_end p.kind = false := by
    revert kind; generalize p.kind = k; revert k; decide
  have whole : walked p claim = p.model := if_neg (by simp [free])
  have holds := ((check_lottery_iff infinite).1 h).2.1
  simp only [sum, free, whole, holds_for_a_sum, Bool.false_eq_true, if_false, Bool.and_eq_true, Py.all_map, Py.first_list,
    decide_eq_true_eq] at holds
  have ⟨⟨flows, _⟩, h₁, above⟩ := holds
  have valid each mem := (network_valid.1 (is_visits_iff.1 (flows each mem)).1).1
  refine lottery_sound (amount p.model (nth p.initial) p.discount (charged p claim) fun _ => 0) infinite h rfl
    (fun each mem => ⟨valid each mem, (fits (is_visits_iff.1 (flows each mem)).2.1).draws.2, fun c => ?_⟩)
    (fun _ _ => sum_split) fun each mem hμ π hπ => ?_
  · rw [whole]; exact (visits_sound (flows each mem) c).congr (fun _ => amount_start.symm) rfl
  have h₀ := (is_visits_iff.1 (flows each mem)).2.2.1
  have ⟨k, hk, bounded⟩ := exists_bound (nth (nth claim.v 0)) p.model.length
  exact fading_bound hk (discount_fades (valid each mem) h₀ h₁ hπ hμ) fun n => dotTo_le hμ <|
    gathers_le (valid each mem) h₀ hπ (fun _ => nth (nth claim.v 0))
      (fun s hs => by simpa using (abs_le.1 (bounded s hs)).1) (fun _ _ => dominated_priced (valid each mem) above) []

theorem ending_sound (kind : must_end p.kind = true)
    (h : (check (network (walked p claim) groups place) p claim).accepted = true) :
    Solves p (sumToEnd p.model (nth p.ends) (nth p.initial) (table p.reward)) claim (tickets claim)
      (check (network (walked p claim) groups place) p claim) := by
  have ⟨infinite, sum⟩ : is_finite p.kind = false ∧ is_average p.kind = false := by
    have listed := of_decide_eq_true kind
    revert listed; generalize p.kind = k; revert k; decide
  have part : walked p claim = within p.model claim.inside := if_pos kind
  have holds := ((check_lottery_iff infinite).1 h).2.1
  simp only [sum, kind, part, holds_for_a_sum, holds_inside, Bool.false_eq_true, if_false, if_true, Bool.and_eq_true,
    and_assoc, Py.all_flatMap, Py.all_map, List.forall_mem_filter, Py.len_def, Py.forall_range, Py.get_nat, Py.first_list,
    network_model, length_within, Bool.or_eq_true, Py.eq_def, decide_eq_true_eq] at holds
  have ⟨flows, zero, pruned, starts, keeps, above⟩ := holds
  have hp := pruning pruned
  refine lottery_sound (amount p.model (nth p.initial) 1 (charged p claim) fun _ => 0) infinite h rfl
    (fun each mem => ?_) (fun _ _ => sum_split) fun _ _ hμ π ⟨hπ, sure⟩ => ?_
  · have hc := fits (keeps each mem).1
    have same {c final other n} := amount_within (c := c) (final := final) (other := other) (n := n) hp.valid hc (keeps each mem).2 starts
    refine ⟨hp.valid, ⟨hc.draws.2, ?_⟩, fun c => ?_⟩
    · rw [show (0 : Rat) = 0 / claim.e by simp [Rat.div_def]]
      refine tends_div (met ((check_lottery_iff infinite).1 h).2.2).e_pos <| (visits_end (flows each mem)).congr (fun n => ?_) rfl
      rw [amount_start, unfinished, same fun s hs hi => ?_]
      simp only [nth_within, hi, if_true, hp.stops s hs hi]
    · rw [part]
      exact (visits_sound (flows each mem) c).congr (fun _ => by rw [amount_start, ← same fun _ _ _ => rfl]; rfl) rfl
  have ⟨k, hk, bounded⟩ := exists_bound (nth (nth claim.v 0)) p.model.length
  refine fading_bound hk (tends_iff.1 sure false) fun n => sumTo_le fun s hs => ?_
  by_cases none : nth p.initial s = 0
  · simp [none]
  refine Rat.mul_le_mul_of_nonneg_left (hp.gathers_le hπ (fun t ht hi => ?_) (fun t hi a ha kept => ?_) [] s hs
    ((starts s hs).resolve_left none) (finishing_of_start hp.valid hπ hμ sure hs (Rat.lt_of_le_of_ne (hμ s hs) (Ne.symm none))))
    (hμ s hs)
  · split
    · next e => simp [zero t ht (by simp [nth_within, (hp.stops t ht hi).1 e])]
    · simpa using (abs_le.1 (bounded t ht)).1
  · have := above t (lt_of_nth_ne_nil (List.ne_nil_of_mem (nth_mem ha))) a
    simp only [nth_within, hi, if_true, kept, expected_eq (hp.valid.within ha)] at this
    simpa [← priced_eq ha, table] using this ha

/-! ## The average -/

theorem average_bound (hm : Valid m) (hπ : Legal m π) (hμ : ∀ s < m.length, 0 ≤ μ s) {g h V : Nat → Rat}
    (gain : Dominates m (fun _ _ => 0) 1 g g) (bias : Dominates m c 1 h V) (e : ∀ s < m.length, V s = g s + h s) :
    NoBetter false (fun n => amount m μ 1 c (fun _ => 0) π n / n) (dotTo m.length μ g) := by
  have ⟨k, _, bounded⟩ := exists_bound h m.length
  refine noBetter_div (c := dotTo m.length μ fun s => h s + k) fun n => ?_
  rw [score_false, score_false, ← dotTo_mul, ← dotTo_add]
  refine dotTo_le hμ <| gathers_le hm (by decide) hπ (fun n s => n * g s + (h s + k))
    (fun s hs => by have := abs_le.1 (bounded s hs); simp; grind) (fun n _ => ⟨fun s hs terminal => ?_, fun s a ha => ?_⟩) []
  · have := bias.waits s hs terminal
    rw [Rat.natCast_add]; grind
  · have := Rat.mul_le_mul_of_nonneg_left (gain.acts s a ha) (Rat.natCast_nonneg (a := n))
    have := bias.acts s a ha
    have := e s (lt_of_nth_ne_nil (List.ne_nil_of_mem (nth_mem ha)))
    simp only [P_add, P_mul, P_const (hm.within ha), Rat.natCast_add]; grind

theorem average_kind {k : Int} (kind : is_average k = true) : is_finite k = false ∧ must_end k = false := by
  replace kind := of_decide_eq_true kind; revert k; decide

theorem average_sound (kind : is_average p.kind = true)
    (h : (check (network (walked p claim) groups place) p claim).accepted = true) :
    Solves p (sumPerStep p.model (nth p.initial) (table p.reward)) claim (tickets claim)
      (check (network (walked p claim) groups place) p claim) := by
  have ⟨infinite, free⟩ := average_kind kind
  have whole : walked p claim = p.model := if_neg (by simp [free])
  have holds := ((check_lottery_iff infinite).1 h).2.1
  simp only [kind, whole, if_true, holds_on_average, Bool.and_eq_true, and_assoc, Py.all_map, Py.first_list, Py.len_def] at holds
  have ⟨flows, gain, bias⟩ := holds
  have valid each mem := (network_valid.1 (is_long_run_iff.1 (flows each mem)).1).1
  refine lottery_sound (fun π n => amount p.model (nth p.initial) 1 (charged p claim) (fun _ => 0) π n / n) infinite h rfl
    (fun each mem => ⟨valid each mem, (fits (is_long_run_iff.1 (flows each mem)).2.1).draws.2, fun c => ?_⟩)
    (fun π n => ?_) fun each mem hμ π hπ => ?_
  · rw [whole]
    exact (long_run_sound (flows each mem) c).congr (fun _ => by simp only [sumPerStep, amount_start, Rat.div_def, Rat.mul_assoc]) rfl
  · simp only [sumPerStep, sum_split, Rat.div_def, Rat.mul_comm _ (n : Rat)⁻¹]
    have (a x : Rat) : a * ((n : Rat)⁻¹ * x) = (n : Rat)⁻¹ * (a * x) := by grind
    have sub (a x y : Rat) : a * (x - y) = a * x - a * y := by grind
    simp only [this, sumTo_mul, sub]
  · exact average_bound (valid each mem) hπ hμ (table_zeros ▸ dominated (valid each mem) gain)
      (dominated_priced (valid each mem) bias) fun s hs => by simp [nth_range hs]

theorem law_sum {initial : List Rat} (law : is_law initial n = true) (x : Rat) : sumTo n (fun s => x * nth initial s) = x := by
  obtain ⟨rfl, _, one⟩ := is_law_iff.1 law
  rw [sumTo_mul, sumTo_nth (f := fun x => x), List.map_id', one, Rat.mul_one]

theorem any_start {initial : List Rat} (forgets : forgets_its_start p claim = true) (law : is_law initial p.model.length = true)
    (h : (check (network (walked p claim) groups place) p claim).accepted = true) :
    check (network (walked p claim) groups place) { p with initial } claim =
      check (network (walked p claim) groups place) p claim := by
  simp only [forgets_its_start, Bool.and_eq_true, and_assoc, Py.all_map, Py.len_def, Py.forall_range, Py.get_nat,
    Py.first_list, Py.eq_def, decide_eq_true_eq, Py.sum, sum_range] at forgets
  have ⟨kind, level, alone⟩ := forgets
  have ⟨infinite, free⟩ := average_kind kind
  rw [show walked p claim = p.model from if_neg (by simp [free])] at h ⊢
  suffices (check (network p.model groups place) { p with initial } claim).accepted = true by
    simp only [check, infinite, Bool.false_eq_true, if_false, check_lottery, Totals.mk.injEq, and_true] at this h ⊢
    rw [this, h]
  have bound {x : List Rat} (law : is_law x p.model.length = true) :
      inner p.model.length x (nth claim.v 0) = nth (nth claim.v 0) 0 := by
    rw [inner_eq, ← law_sum law (nth (nth claim.v 0) 0)]
    exact sumTo_congr fun s hs => by rw [level s hs, Rat.mul_comm]
  have ⟨drawn, holds, met⟩ := (check_lottery_iff infinite).1 h
  refine (check_lottery_iff (p := { p with initial }) infinite).2 ⟨drawn, ?_, ?_⟩
  · simp only [kind, if_true, holds_on_average, Bool.and_eq_true, and_assoc, Py.all_map] at holds ⊢
    refine ⟨fun each mem => ?_, holds.2⟩
    have ⟨valid, legal, stationary, _⟩ := is_long_run_iff.1 (holds.1 each mem)
    exact is_long_run_iff.2 ⟨valid, legal, stationary, .inl
      ⟨by simp only [sumTo_sub, Discounted.nth_scaled, law_sum law, (alone each mem).1, Rat.sub_self], (alone each mem).2⟩⟩
  · simp only [meets, Bool.and_eq_true, and_assoc, Py.len_def] at met ⊢
    have ⟨hd, he, old, kept, tight⟩ := met
    exact ⟨hd, he, law, kept, by rwa [bound law, ← bound old]⟩

end Kernel.Constrained
