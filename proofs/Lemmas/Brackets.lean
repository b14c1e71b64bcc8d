import Lemmas.BoundsEnding
import Spec.Brackets

/-! The check of a claim makes a backup that bounds a step: of its policy on both sides, and of all policies on one. -/
namespace Kernel.Brackets
open Spec Spec.Bracketing Py.Arrays Kernel.Rounded Kernel.Bounds
open Kernel.Questions (DISCOUNTED TOTAL AVERAGE REACH UNTIL HORIZON)
variable {m : Model} {p : Problem} {c : Claim} {v held : Bounds} {b : Bool} {s a i k : Nat} {V : Nat → Rat} {π : Policy}
variable {x actions : Ints} {found : Bracket} {clamp : Bool}

theorem natural (h : is_natural x = true) (i : Nat) : 0 ≤ x.at i := by simpa using le_of_at_most h i

/-- Q(s, a), when `V` follows. -/
abbrev value (m : Model) (p : Problem) (V : Nat → Rat) (s a : Nat) : Rat :=
  worth (paid p) (discount p) V (nth (nth m s) a)

/-- Where the part has action `a` of state `s`. -/
abbrev place (p : Problem) (s a : Nat) : Int := p.part.place.at (row p.whole s a)

theorem lt_of_action (ha : a < (nth m s).length) : s < m.length := lt_of_nth_ne_nil (List.ne_nil_of_mem (nth_mem ha))

@[simp] theorem fine_q_of : (q_of p v clamp).fine = q_bounds p.part.model (discount p) v clamp := by unfold q_of; split <;> rfl
@[simp] theorem complete_q_of : (q_of p v clamp).complete = is_natural p.part.place := by unfold q_of; split <;> simp_all

section
variable (h : About m p)
include h

theorem flagged_held (ha : a < (nth m s).length) :
    flagged (affine p.part.place 1 1 1) (row p.whole s a) = decide (0 ≤ place p s a) := by
  rw [flagged, at_affine (h.owner s a ha).2.1]; grind

theorem at_counts (hs : s < m.length) : (counts p.whole).at s = (nth m s).length := by
  have hs' : s < p.whole.acting.size := h.near.states.1 ▸ hs
  have := (h.layout s hs).2
  simp only [counts, at_minus]
  rw [at_take (by simpa), at_take (by simpa), at_affine (by simpa), at_positions hs']
  rw [show (1 * (s : Int) + 1).toNat = s + 1 by omega]; simp; omega

theorem size_counts : (counts p.whole).size = m.length := by simp [counts, h.near.states.1]

theorem at_rows_of (hs : s < m.length) : (rows_of p.whole actions).at s = p.whole.first_row.at s + actions.at s := by
  have hs' : s < p.whole.acting.size := h.near.states.1 ▸ hs
  rw [rows_of, at_plus, at_take (by simpa), at_positions hs']; rfl

theorem at_if_acting (ne : nth m s ≠ []) : (if_acting p.whole x).at s = x.at s := by
  rw [if_acting, at_where (by simpa [h.near.states.1] using lt_of_nth_ne_nil ne), (h.near.acting s).2 ne]; rfl

theorem size_if_acting : (if_acting p.whole x).size = m.length := by simp [if_acting, h.near.states.1]

theorem chooses_sound (ok : chooses p actions = true) (ne : nth m s ≠ []) :
    (0 ≤ actions.at s ∧ actions.at s < (nth m s).length) ∧
      0 ≤ (places_of p actions).at s ∧ (places_of p actions).at s = place p s (actions.at s).toNat := by
  have hs := lt_of_nth_ne_nil ne
  simp only [chooses, Bool.and_eq_true] at ok
  have low := natural ok.1.1 s
  have high := natural ok.1.2 s
  rw [at_if_acting h ne] at low high
  rw [at_affine (by simp [size_counts h]; omega), at_minus, at_counts h hs] at high
  refine ⟨⟨low, by omega⟩, natural ok.2 s, ?_⟩
  rw [places_of, at_if_acting h ne, at_take (size_if_acting h ▸ hs), at_if_acting h ne, at_rows_of h hs]
  have := (h.layout s hs).1
  exact congrArg _ (by unfold row; omega)

theorem chooses_actions (ok : chooses p actions = true) : Chooses m actions.items := fun _ ne => (chooses_sound h ok ne).1

variable (hγ : 0 ≤ discount p) (hV : Inside m (scaleIn p) v b V)
include hγ hV

theorem bounded_fine (ha : a < (nth m s).length) (has : 0 ≤ place p s a) :
    Bounded (scaleIn p) (q_of p v clamp).fine b (place p s a).toNat (value m p V s a) :=
  fine_q_of ▸ bounded_q (h.part s a ha _ (Int.toNat_of_nonneg has).symm).2.2 h.scale (h.near.valid.within ha) hγ hV

theorem bounded_coarse (ha : a < (nth m s).length) (lacks : is_natural p.part.place = false) :
    Bounded p.whole.scale (q_of p v clamp).coarse b (row p.whole s a) (value m p V s a) := by
  simpa [q_of, lacks] using bounded_q (clamp := clamp) (h.near.rows s a ha) h.near.scale (h.near.valid.within ha) hγ
    fun t ht => (hV t ht).rescaled h.scale h.near.scale

/-- Each action is bounded by the part, or else by the rest. -/
theorem bounded_joined (ha : a < (nth m s).length)
    (own : 0 ≤ place p s a → Bounded (scaleIn p) held b s (value m p V s a)) :
    Bounded (scaleIn p) (joined p (q_of p v clamp) held) b s (value m p V s a) := by
  have rounds := h.near.rows s a ha
  simp only [joined, complete_q_of]
  cases all : is_natural p.part.place
  case true => exact own (natural all _)
  refine (keeps_iff h.scale).1 (keeps_hull (by have := rounds.own.1; simp [others]; omega) ?_)
  simp only [keeps_iff h.scale]
  by_cases has : 0 ≤ place p s a
  · exact .inl (own has)
  · exact .inr ((bounded_others (bounded_coarse h hγ hV ha all) h.near.scale rounds
      (by simpa [flagged_held h ha] using has)).rescaled h.near.scale h.scale)

/-- The better side of an optimum's backup holds whatever is drawn. -/
theorem backup_of_any {draws : List (Rat × Nat)} (best : p.given = []) (e : b = p.minimize) (ne : nth m s ≠ [])
    (draw : Distribution draws (· < (nth m s).length)) :
    Bounded (scaleIn p) (backup p c k (q_of p v clamp) clamp) b s (expect draws (value m p V s)) := by
  have each a ha := bounded_joined (clamp := clamp) (a := a) (s := s) h hγ hV ha fun has =>
    (bounded_fine (clamp := clamp) h hγ hV ha has).extremes h.scale (h.part s a ha _ (Int.toNat_of_nonneg has).symm).2.2
  refine Bounded.same_side ⟨(each 0 (List.length_pos_iff.2 ne)).1, ?_⟩ (by cases b <;> simp [backup, best, ← e, side])
  rw [score_expect]; exact draw.le fun a ha => (each a ha).2

theorem backup_of_claimed (best : p.given = []) (ok : chooses p (nth c.policies k) = true) (ne : nth m s ≠ []) :
    Bounded (scaleIn p) (backup p c k (q_of p v clamp) clamp) b s (value m p V s ((nth c.policies k).at s).toNat) := by
  have ⟨_, has, e⟩ := chooses_sound h ok ne
  have ha : ((nth c.policies k).at s).toNat < (nth m s).length := by omega
  by_cases better : b = p.minimize
  · simpa only [expect_single] using backup_of_any (clamp := clamp) (c := c) (k := k) h hγ hV best better ne (.single ha)
  refine (Bounded.picked (places := places_of p (nth c.policies k)) (e ▸ bounded_fine (clamp := clamp) h hγ hV ha (e ▸ has))
    (by simpa [places_of, size_if_acting h] using lt_of_nth_ne_nil ne)).same_side ?_
  cases b <;> simp_all [backup, side]

theorem backup_of_given {d : Draws} {rest : List Draws} {n : Int} (given : p.given = d :: rest) (ok : fits p c n = true)
    (follows : Follows m p.whole d π) (past : History) (ne : nth m s ≠ []) :
    Bounded (scaleIn p) (backup p c k (q_of p v clamp) clamp) b s (expect (π past s) (value m p V s)) := by
  have ⟨legal, at_, each⟩ := follows
  have ⟨rounds, drawn⟩ := each past s ne
  have draw := legal past s ne
  have ok : is_natural (take p.part.place d.rows) = true := by simpa [fits, given, nth] using ok
  rw [show backup p c k (q_of p v clamp) clamp = Rounded.mean d.chances (picked (q_of p v clamp).fine (take p.part.place d.rows)) clamp by
    simp [backup, given, nth]]
  refine (keeps_iff h.scale).1 ((keeps_mean draw rounds _ b clamp).mono ?_)
  rw [← expect_mul, score_expect, score_expect]
  refine expect_le_expect (fun x hx => (draw.1 x hx).1) fun x hx pos => ((keeps_iff h.scale).2 ?_).2
  have ⟨lt, e⟩ := drawn x hx pos
  have e : (take p.part.place d.rows).at (at_ s x.2) = place p s x.2 := by rw [at_take lt, e]; rfl
  exact .picked (e ▸ bounded_fine h hγ hV (draw.1 x hx).2 (e ▸ natural ok _)) (by simpa using lt)

end

theorem fits_chooses {n : Int} (best : p.given = []) (ok : fits p c n = true) :
    c.policies.length = n ∧ ∀ k : Nat, k < n → chooses p (nth c.policies k) = true := by
  have ⟨e, all⟩ : c.policies.length = n ∧ ∀ x ∈ c.policies, chooses p x = true := by
    simpa [fits, best, Py.all_map] using ok
  exact ⟨e, fun k hk => all _ (nth_mem (by omega))⟩

/-! ## With no horizon -/

/-- What the backup is applied to. -/
abbrev input (p : Problem) (c : Claim) : Bounds := if p.kind = AVERAGE then ⟨c.witness, c.witness⟩ else c.values

theorem check_stationary (kind : p.kind ≠ HORIZON) (ok : found ∈ check p c) : fits p c 1 = true ∧ ∃ clamp,
    is_kept p c found.step clamp = true ∧
    found = ⟨c.values, backup p c (0 : Nat) (q_of p (input p c) clamp) clamp, q_of p (input p c) clamp⟩ := by
  have ⟨fit, clamp, mem⟩ : fits p c 1 = true ∧ ∃ clamp, found ∈ stationary p c clamp := by
    simp only [check, Py.eq_def, kind, decide_false] at ok
    grind
  simp only [stationary, Py.eq_def, decide_eq_true_eq] at mem
  exact ⟨fit, clamp, by grind⟩

theorem discount_nonneg (ok : found ∈ check p c) : 0 ≤ discount p := by
  by_cases kind : p.kind = HORIZON
  · simp [check, kind] at ok; simp [discount, kind, ok]
  have ⟨_, _, kept, _⟩ := check_stationary kind ok
  by_cases kind' : p.kind = DISCOUNTED
  · simp [is_kept, kind', accepts_discounted] at kept; simp [discount, kind', kept]
  · simp [discount, kind, kind']; decide

/-- `w` bounds a backup of `v`: for `π` on both sides and, for an optimum, for every policy on the better one. -/
structure BacksUp (k γ : Rat) (m : Model) (p : Problem) (v w : Bounds) (π : Policy) : Prop where
  near : Near k m p.whole
  legal : Legal m π
  own : ∀ b, Steps k γ m (scaleIn p) v w b π
  every : p.given = [] → ∀ σ, Steps k γ m (scaleIn p) v w p.minimize σ

theorem backs_up (h : About m p) (hγ : 0 ≤ discount p) (fit : fits p c 1 = true) (hπ : Subject m p (claimed c) π) :
    BacksUp (paid p) (discount p) m p v (backup p c (0 : Nat) (q_of p v clamp) clamp) π := by
  have every (best : p.given = []) σ :
      Steps (paid p) (discount p) m (scaleIn p) v (backup p c (0 : Nat) (q_of p v clamp) clamp) p.minimize σ :=
    fun _ hV _ _ ne draw => backup_of_any h hγ hV best rfl ne draw
  unfold Subject at hπ
  split at hπ
  next best =>
    have chosen := (fits_chooses best fit).2 0 (by decide)
    subst hπ
    exact ⟨h.near, (chooses_actions h chosen).legal, fun b V hV _ s ne _ => by
      rw [claimed, always, expect_single]; exact backup_of_claimed h hγ hV best chosen ne, every⟩
  next given => exact ⟨h.near, hπ.1, fun b V hV past s ne _ => backup_of_given h hγ hV given fit hπ past ne, every⟩

theorem kept (h : About m p) (kind : p.kind ≠ HORIZON) (ok : found ∈ check p c) (hπ : Subject m p (claimed c) π) :
    ∃ clamp, BacksUp (paid p) (discount p) m p (input p c) found.step π ∧ found.values = c.values ∧
      is_kept p c found.step clamp = true := by
  have hγ := discount_nonneg ok
  obtain ⟨fit, clamp, is, rfl⟩ := check_stationary kind ok
  exact ⟨clamp, backs_up h hγ fit hπ, rfl, is⟩

/-- A backup of zeros bounds the reward of one step. -/
theorem lenient (h : About m p) (legal : Legal m π)
    (steps : Steps 1 1 m (scaleIn p) (zeros p.whole) (backup p c (0 : Nat) (q_of p (zeros p.whole) true) true) b π) :
    Lenient m (scaleIn p) c.values (if clamp = true then outside_rewards p c else ones p.whole) b π := by
  intro past s ne off
  cases clamp
  · simp [flagged_ones h.near (lt_of_nth_ne_nil ne)] at off
  have step := steps (fun _ => 0) (fun _ ht => bounded_zero h.near ht) past s ne (legal past s ne)
  rw [(legal past s ne).congr (g := fun a => R (nth (nth m s) a)) fun a ha => by
    rw [worth_eq, P_const (h.near.valid.within ha)]; grind] at step
  refine Rat.le_trans step.2 ?_
  simp only [if_true, outside_rewards, Int.natCast_zero] at off ⊢
  generalize backup p c 0 _ true = rewards at off ⊢
  have scaled {x y : Int} (le : x ≤ y) : (x : Rat) / scaleIn p ≤ y / scaleIn p :=
    Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.2 le) (Rat.le_of_lt (margin_pos h.scale))
  cases b <;> simp [side, flagged] at off
  · exact scaled (by simp [side]; omega)
  · exact Rat.neg_le_neg (scaled (by simp [side]; omega))

theorem hopeful_sound (h : About m p) (ok : is_hopeful p = true) (hs : s < m.length) (named : s < p.named) :
    flagged p.goal s = true ∨ nth m s ≠ [] := by
  have size := h.near.states.1
  have le := le_of_at_most ok s
  rw [at_except h.near hs (by simp [size]), at_except h.near hs (by simp [size]), at_constant h.near hs,
    at_affine (by simpa [size]), at_positions (by omega)] at le
  have := h.near.acting s
  grind

/-! ## Stage by stage -/

theorem check_horizon (kind : p.kind = HORIZON) (ok : found ∈ check p c) :
    0 < p.horizon ∧ fits p c p.horizon = true ∧ found = induction p c p.horizon := by
  simp [check, kind] at ok; grind

theorem induction_succ (n : Nat) : induction p c (n + 1 : Nat) = earlier p c n (induction p c n).values := by
  simp only [induction, Py.range, Int.toNat_natCast, List.range_succ, List.map_append, List.foldl_append]; rfl

/-- Bounds on each of the steps of `π` bound its return. -/
theorem induction_sound {final : Nat → Rat} {n : Nat} (h : About m p) (kind : p.kind = HORIZON) (hγ : 0 ≤ p.discount)
    (last : Inside m (scaleIn p) p.final b final) (hπ : Legal m π)
    (steps : ∀ k < n, ∀ v V, Inside m (scaleIn p) v b V → ∀ past s, nth m s ≠ [] → past.length + k + 1 = n →
      Bounded (scaleIn p) (backup p c k (q_of p v false) false) b s (expect (π past s) (value m p V s))) :
    Inside m (scaleIn p) (induction p c n).values b (ret m p.discount final π n []) := by
  have ⟨k₁, γ₁⟩ : paid p = 1 ∧ discount p = p.discount := by simp +decide [paid, discount, kind]
  suffices all : ∀ k ≤ n, ∃ V, Inside m (scaleIn p) (induction p c k).values b V ∧ ∀ past, ∀ s < m.length,
      (nth m s ≠ [] → past.length + k = n) → score b (ret m p.discount final π k past s) ≤ score b (V s) from
    have ⟨V, inside, bound⟩ := all n (Nat.le_refl n)
    fun s hs => (inside s hs).mono (bound [] s hs (by simp))
  intro k hk
  induction k with
  | zero => exact ⟨final, last, fun _ _ _ _ => Rat.le_refl⟩
  | succ k ih =>
    have ⟨V, inside, bound⟩ := ih (by omega)
    have waits t ht := (inside t ht).discounted h.scale hγ
    rw [induction_succ]
    refine ⟨_, fun t ht => ⟨by simpa [earlier] using (waits t ht).1, Rat.le_refl⟩, fun past s hs clock => ?_⟩
    by_cases e : nth m s = []
    · refine Rat.le_trans ?_ ((waits s hs).outside h.scale (idle h.near e)).2
      rw [ret, if_pos e, score_mul, score_mul]
      exact Rat.mul_le_mul_of_nonneg_left (bound past s hs (absurd e)) hγ
    · have := clock e
      refine Rat.le_trans (ret_succ_le h.near.valid hγ hπ e fun _ t ht => bound _ t ht fun _ => by simp; omega) ?_
      have step := (steps k (by omega) _ V inside past s e (by omega)).inside h.scale ((h.near.acting s).2 e) (waits s hs).1
      unfold value at step
      simp only [k₁, γ₁, worth_one] at step
      exact step.2

/-- The plan is legal, and the backups bound its steps. -/
theorem plan_steps {n : Nat} (h : About m p) (hγ : 0 ≤ discount p) (fit : fits p c p.horizon = true) (hn : n ≤ p.horizon)
    (hπ : Subject m p (planned c n) π) : Legal m π ∧
    ∀ b, ∀ k < n, ∀ v V, Inside m (scaleIn p) v b V → ∀ past s, nth m s ≠ [] → past.length + k + 1 = n →
      Bounded (scaleIn p) (backup p c k (q_of p v false) false) b s (expect (π past s) (value m p V s)) := by
  unfold Subject at hπ
  split at hπ
  case h_2 given => exact ⟨hπ.1, fun _ _ _ _ _ hV past _ ne _ => backup_of_given h hγ hV given fit hπ past ne⟩
  next best =>
  have ⟨count, chosen⟩ := fits_chooses best fit
  subst hπ
  refine ⟨fun past s ne => ?_, fun b k hk v V hV past s ne clock => ?_⟩
  · rw [planned, staged]
    split
    · rw [nth_map (by omega)]; exact (chooses_actions h (chosen _ (by omega))).legal past s ne
    · exact .single (List.length_pos_iff.2 ne)
  · rw [planned, staged, if_pos (by omega), show n - past.length - 1 = k by omega, nth_map (by omega), always, expect_single]
    exact backup_of_claimed h hγ hV best (chosen k (by omega)) ne

/-! ## Q-values and decided actions -/

theorem q_is_of_afterwards (kind : p.kind ≠ AVERAGE) (ok : found ∈ check p c) :
    ∃ clamp, found.q = q_of p (afterwards p c found) clamp := by
  by_cases staged : p.kind = HORIZON
  · obtain ⟨pos, _, rfl⟩ := check_horizon staged ok
    obtain ⟨n, e⟩ : ∃ n : Nat, p.horizon = (n + 1 : Nat) := ⟨p.horizon.toNat - 1, by omega⟩
    rw [afterwards, if_pos staged, show p.horizon - 1 = n by omega, e, induction_succ]; exact ⟨false, rfl⟩
  · obtain ⟨_, clamp, _, rfl⟩ := check_stationary staged ok
    exact ⟨clamp, by simp [afterwards, staged, input, kind]⟩

theorem flagged_settled (h : About m p) (hs : s < m.length) : flagged (settled p) s = Settled p s := by
  rw [flagged, settled, at_where (h.sets.2 ▸ hs), Settled]; grind [flagged]

theorem q_values_sound {y : Rat} (h : About m p) (hγ : 0 ≤ discount p) (hV : Inside m (scaleIn p) v b V)
    (e : found.q = q_of p v clamp) (ha : a < (nth m s).length) (now : Settled p s → Bounded (scaleIn p) found.values b s y) :
    Bounded (scaleIn p) (q_values p found) b (row p.whole s a) (if Settled p s then y else value m p V s a) := by
  have ⟨owned, placed, owner⟩ := h.owner s a ha
  have isSettled := flagged_settled h (lt_of_action ha)
  simp only [q_values, e, complete_q_of]
  generalize hq : (if is_natural p.part.place = true then _ else _ : Bounds) = q
  have plain : Bounded (scaleIn p) q b (row p.whole s a) (value m p V s a) := by
    have fine (has : 0 ≤ place p s a) : Bounded (scaleIn p) (picked (q_of p v clamp).fine
        («where» (affine p.part.place 1 1 1) p.part.place (affine p.part.place 1 1 1))) b (row p.whole s a) (value m p V s a) :=
      .picked (by rw [at_where (by simpa), flagged_held h ha, decide_eq_true has]; exact bounded_fine h hγ hV ha has)
        (by simpa)
    subst hq
    cases all : is_natural p.part.place
    case true => exact fine (natural all _)
    have coarse := (bounded_coarse (clamp := clamp) h hγ hV ha all).rescaled h.near.scale h.scale
    by_cases has : 0 ≤ place p s a
    · exact (fine has).inside h.scale (by simpa [flagged_held h ha] using has) coarse.1
    · exact coarse.outside h.scale (by simpa [flagged_held h ha] using has)
  have byRow : flagged (take (settled p) p.owner) (row p.whole s a) = Settled p s := by
    rw [← isSettled, flagged, at_take owned, owner]; rfl
  split
  next none =>
    have := at_constant (c := 0) h.near (lt_of_action ha) ▸ le_of_at_most none s
    have : Settled p s = false := by simp [← isSettled, flagged]; omega
    simpa [this] using plain
  cases is : Settled p s
  · exact plain.outside h.scale (byRow.trans is)
  · exact (Bounded.picked (by rw [owner]; exact now is) owned).inside h.scale (byRow.trans is) plain.1

theorem rivals_sound (h : About m p) (hγ : 0 ≤ discount p) (hV : Inside m (scaleIn p) v b V) (e : found.q = q_of p v clamp)
    (ha : a < (nth m s).length) (other : actions.at s ≠ a) :
    Bounded (scaleIn p) (rivals p found actions) b s (value m p V s a) := by
  have hs := lt_of_action ha
  simp only [rivals, e]
  refine bounded_joined h hγ hV ha fun has => ?_
  have ⟨owned, _, owner⟩ := h.owner s a ha
  have ⟨lt, back, rounds⟩ := h.part s a ha _ (Int.toNat_of_nonneg has).symm
  refine bounded_others (bounded_fine h hγ hV ha has) h.scale rounds ?_
  generalize hx : minus (take (take (rows_of p.whole actions) p.owner) p.part.rows) p.part.rows = apart
  have size : (place p s a).toNat < apart.size := by simpa [← hx] using lt
  have : apart.at (place p s a).toNat ≠ 0 := by
    rw [← hx, at_minus, at_take lt, back, Int.toNat_natCast, at_take owned, owner, Int.toNat_natCast, at_rows_of h hs, row]
    have := (h.layout s hs).1
    omega
  rw [flagged, at_where (by simpa using size), at_affine size, at_minus, flagged]
  grind

theorem decided_sound (h : About m p) (is : flagged (decided p found actions) s = true) (several : 1 < (nth m s).length) :
    p.kind ≠ AVERAGE ∧ Settled p s = false ∧ flagged (lead p.minimize found.values (rivals p found actions)) s = true := by
  have hs := lt_of_action several
  have is : 0 < (decided p found actions).at s := of_decide_eq_true is
  simp only [decided] at is
  rw [at_where (by simpa [h.near.states.1]), flagged, at_affine (size_counts h ▸ hs), at_counts h hs,
    if_pos (by simp; omega), except_in] at is
  generalize hx : (if Py.eq p.kind AVERAGE = true then _ else _ : Ints) = ahead at is
  have size : s < ahead.size := Nat.not_le.1 fun le => by rw [at_of_le (by simpa using le)] at is; omega
  rw [at_where size, flagged_settled h hs, at_constant h.near hs] at is
  have := at_constant (c := 0) h.near hs
  simp only [Py.eq_def] at hx
  grind [flagged]

end Kernel.Brackets
