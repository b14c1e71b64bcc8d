import Kernel.Durations
import Lemmas.LongRun
import Lemmas.Schedule
import Spec.Durations

/-! Rewards per unit of time, and a discount for each action. -/
namespace Kernel.Durations
open Spec Scaling Gaps
open LongRun (lex lex_scale)
variable {m : Model} {b minimize : Bool} {policy : List Int} {π : Policy} {s : Nat}

theorem _root_.Py.map_range {α : Type} {n : Nat} {f : Int → α} {g : Nat → α} (h : ∀ a < n, f (a : Nat) = g a) :
    (Py.range n).map f = (List.range n).map g := by simpa [Py.range] using h

/-- `π` draws only actions that have the property `A`. -/
def Only (m : Model) (π : Policy) (A : Nat → Nat → Prop) : Prop :=
  ∀ h s, nth m s ≠ [] → Distribution (π h s) fun a => a < (nth m s).length ∧ A s a

theorem Only.any {A : Nat → Nat → Prop} (hπ : Legal m π) (all : ∀ s, ∀ a < (nth m s).length, A s a) : Only m π A :=
  fun h s ne => ⟨fun x hx => have ⟨p, lt⟩ := (hπ h s ne).1 x hx; ⟨p, lt, all s _ lt⟩, (hπ h s ne).2⟩

theorem small_for_all {p : Nat → Nat → Rat → Prop} (h : ∀ s, ∀ a < (nth m s).length, ForSmall (p s a)) :
    ForSmall fun ε => ∀ s, ∀ a < (nth m s).length, p s a ε :=
  (ForSmall.states (n := m.length) fun s _ => .states (h s)).mono
    fun _ _ h s a ha => h s (lt_of_nth_ne_nil (List.ne_nil_of_length_pos (by omega))) a ha

theorem attains_range {n : Nat} {gap : Nat → Rat} {a : Int} (h : attains ((List.range n).map gap) a b = true) :
    0 ≤ a ∧ a < n ∧ gap a.toNat = 0 ∧ ∀ c < n, score b (gap c) ≤ 0 := by
  have ⟨low, high, equal, most⟩ := attains_iff.1 h
  have high : a < n := by simpa using high
  exact ⟨low, high, nth_map_range (f := gap) (show a.toNat < n by omega) ▸ equal, by simpa using most⟩

theorem mem_ties_range {n : Nat} {gap : Nat → Rat} {i : Int} :
    i ∈ ties ((List.range n).map gap) ↔ ∃ a < n, i = (a : Nat) ∧ gap a = 0 := by
  rw [mem_ties, List.length_map, List.length_range]
  exact exists_congr fun a => and_congr_right fun ha => by rw [nth_map_range ha]

section Rate
variable {time : Nat → Nat → Rat} {g h : Nat → Rat}

/-- The action doesn't beat the two nested equations. -/
def Behind (m : Model) (time : Nat → Nat → Rat) (b : Bool) (g h : Nat → Rat) (s a : Nat) : Prop :=
  score b (P (nth (nth m s) a) g - g s) < 0 ∨ score b (P (nth (nth m s) a) g - g s) = 0 ∧
    score b (R (nth (nth m s) a) + P (nth (nth m s) a) h - (time s a * g s + h s)) ≤ 0

/-- If no step of `π` beats T g + u, then that bounds what it earns by the time T, but for a constant. -/
theorem rate_of_potential (hm : Valid m) (takes : ∀ s, ∀ a < (nth m s).length, 0 < time s a)
    (terminal : ∀ s < m.length, nth m s = [] → g s = 0) (hπ : Legal m π) (u : Nat → Rat)
    (step : ∀ past s, nth m s ≠ [] → ∀ T, 0 < T → score b (expect (π past s) fun a =>
      Q (nth (nth m s) a) 1 fun t => (T - time s a) * g t + u t) ≤ score b (T * g s + u s))
    (hs : s < m.length) : RateNoBetter m time b π s (g s) := by
  -- Every time lies between ε and 1/ε.
  have ⟨ε, pos, small⟩ := (small_for_all (m := m) (p := fun s a ε => ε < time s a ∧ ε * time s a < 1)
    fun s a ha => (ForSmall.lt (takes s a ha)).and (ForSmall.mul_lt (by decide) _)).witness
  have inverse := Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)
  have large := Rat.inv_pos.2 pos
  have ⟨G, G₀, hG⟩ := exists_bound g m.length
  have ⟨U, U₀, hU⟩ := exists_bound u m.length
  have slack := Rat.mul_nonneg (Rat.le_of_lt large) G₀
  have late (T : Rat) (low : -ε⁻¹ ≤ T) (high : T ≤ 0) t (ht : t < m.length) :
      0 ≤ score b (T * g t + u t) + (ε⁻¹ * G + U) := by
    have ⟨g₁, g₂⟩ := abs_le.1 (hG t ht)
    have := abs_le.1 (hU t ht)
    have := Rat.mul_le_mul_of_nonneg_left g₁ (c := -T) (by grind)
    have := Rat.mul_le_mul_of_nonneg_left g₂ (c := -T) (by grind)
    have := Rat.mul_le_mul_of_nonneg_right low G₀
    cases b <;> simp only [score_true, score_false] <;> grind
  have bound (n : Nat) : ∀ T : Rat, -ε⁻¹ ≤ T → T ≤ n * ε → ∀ past, ∀ s < m.length,
      score b (earnedBy m time π n T past s) ≤ score b (T * g s + u s) + (ε⁻¹ * G + U) := by
    induction n with
    | zero => exact fun T low high _ s hs => by simpa [earnedBy] using late T low (by simpa using high) s hs
    | succ n ih =>
      intro T low high past s hs
      rw [earnedBy]
      split
      · next done =>
        rcases done with over | e
        · simpa using late T low over s hs
        · have := abs_le.1 (hU s hs)
          cases b <;> simp [terminal s hs e, Rat.zero_add] <;> grind
      next go =>
      have draw := hπ past s (by grind)
      refine Rat.le_trans ?_ (Rat.add_le_add_right.2 (step past s (by grind) T (by grind)))
      rw [score_expect, score_expect, ← draw.const (ε⁻¹ * G + U), ← expect_add]
      refine draw.mono fun a ha => ?_
      have ⟨short, long⟩ := small s a ha
      have long := Rat.mul_lt_mul_of_pos_left long large
      rw [← Rat.mul_assoc, inverse] at long
      rw [Q, score_expect, score_expect, ← (hm.within ha).const (ε⁻¹ * G + U), ← expect_add]
      refine (hm.within ha).mono fun o ho => ?_
      have := ih (T - time s a) (by grind) (by simp only [Rat.natCast_add] at high; grind)
        ((s, a, o.2) :: past) o.1.toNat (by omega)
      cases b <;> simp only [score_true, score_false] at this ⊢ <;> grind
  refine ⟨U + (ε⁻¹ * G + U), fun T T₀ => (exists_nat_ge (T * ε⁻¹)).imp fun N hN n hn => ?_⟩
  have enough := Rat.mul_le_mul_of_nonneg_right (hN n hn) (Rat.le_of_lt pos)
  rw [Rat.mul_assoc, inverse] at enough
  have := bound n T (by grind) (by grind) [] s hs
  have := abs_le.1 (hU s hs)
  cases b <;> simp only [score_true, score_false] at * <;> grind

theorem rate_bound (hm : Valid m) (takes : ∀ s, ∀ a < (nth m s).length, 0 < time s a)
    (terminal : ∀ s < m.length, nth m s = [] → g s = 0) (legal : Legal m π) (hπ : Only m π (Behind m time b g h))
    (hs : s < m.length) : RateNoBetter m time b π s (g s) := by
  -- With g/ε added to h, one inequality serves for every action.
  have ⟨ε, pos, small⟩ := (small_for_all (m := m) (p := fun s a ε =>
      Behind m time b g h s a → score b (P (nth (nth m s) a) g - g s) +
        ε * score b (R (nth (nth m s) a) + P (nth (nth m s) a) h - (time s a * P (nth (nth m s) a) g + h s)) ≤ 0)
    fun s a ha => .imp fun behind => .linear <| behind.imp id fun ⟨tie, le⟩ => ⟨tie, by
        have : P (nth (nth m s) a) g = g s := by cases b <;> simp at tie <;> grind
        rwa [this]⟩).witness
  refine rate_of_potential hm takes terminal legal (fun t => ε⁻¹ * g t + h t) (fun past s ne T T₀ => ?_) hs
  rw [score_expect]
  refine (hπ past s ne).le fun a ⟨ha, behind⟩ => ?_
  have step := (mul_nonpos_pos (Rat.inv_pos.2 pos)).2 (small s a ha behind)
  rw [Rat.mul_add, ← Rat.mul_assoc, Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)] at step
  have falls := Rat.mul_le_mul_of_nonneg_left
    (show score b (P (nth (nth m s) a) g - g s) ≤ 0 by grind [Behind]) (Rat.le_of_lt T₀)
  simp only [Q_eq, P_add, P_mul]
  cases b <;> simp only [score_true, score_false] at step falls ⊢ <;> grind

/-- What an accepted certificate says, of the unscaled model. -/
structure Rated (m : Model) (time : Nat → Nat → Rat) (b : Bool) (policy : List Int) (g h : Nat → Rat) : Prop where
  valid : Valid m
  chooses : Chooses m policy
  takes : ∀ s, ∀ a < (nth m s).length, 0 < time s a
  terminal : ∀ s < m.length, nth m s = [] → g s = 0 ∧ h s = 0
  attained : ∀ s, nth m s ≠ [] → P (taken m policy s) g = g s ∧
    R (taken m policy s) + P (taken m policy s) h = time s (nth policy s).toNat * g s + h s
  best : ∀ s, ∀ a < (nth m s).length, Behind m time b g h s a

theorem Rated.optimal (hc : Rated m time minimize policy g h) : RateOptimal m time minimize (always policy) g :=
  have terminal s hs e := (hc.terminal s hs e).1
  ⟨hc.chooses.legal, fun _ hs => ⟨fun _ => rate_bound (h := h) hc.valid hc.takes terminal hc.chooses.legal
      (fun _ s ne => .single ⟨hc.chooses.lt ne, .inr (by simp [hc.attained s ne, Rat.sub_self])⟩) hs,
    fun _ hσ => rate_bound hc.valid hc.takes terminal hσ (.any hσ hc.best) hs⟩⟩

variable {times : List (List Rat)} {c : Rates}

theorem rate_gaps_eq (hm : Valid m) (hd : (0 : Rat) < c.d) (s : Nat) : rate_gaps (scale_model m) times c s =
    (List.range (nth m s).length).map fun a => scaleOf (nth (nth m s) a) * c.d *
      lex (P (nth (nth m s) a) (over c.g c.d) - over c.g c.d s) (R (nth (nth m s) a) + P (nth (nth m s) a) (over c.h c.d) -
        (nth (nth times s) a * over c.g c.d s + over c.h c.d s)) := by
  simp only [rate_gaps, Py.get_nat, nth_rows, Py.len_def, List.length_map]
  refine Py.map_range fun a ha => ?_
  simp only [nth_map ha, rate_gap, hm.dot (nth_mem ha), scale_eq, reward_eq, Py.get_nat, P_over]
  exact lex_scale (Rat.mul_pos (scaleOf_pos _) hd) (by grind [over]) (by grind [over])

theorem rated (h : accepts_rate (scale_model m) times minimize policy c = true) :
    (0 : Rat) < c.d ∧ Rated m (fun s => nth (nth times s)) minimize policy (over c.g c.d) (over c.h c.d) := by
  simp only [accepts_rate, Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length, Py.all_range] at h
  obtain ⟨⟨hm, positive⟩, h⟩ := h
  have hd : (0 : Rat) < c.d := Rat.intCast_pos.2 positive
  have pos action := Rat.mul_pos (scaleOf_pos action) hd
  have on s (ne : nth m s ≠ []) := h s (lt_of_nth_ne_nil ne)
  simp only [rate_holds_at, rate_gaps_eq hm hd, Py.get_nat, nth_rows, Py.len_def, List.length_map, Py.eq_def] at on
  replace on s (ne : nth m s ≠ []) := Bool.and_eq_true_iff.1 ((if_neg (by simpa using ne)).symm.trans (on s ne))
  have best s ne := attains_range (on s ne).2
  have some {s a : Nat} (ha : a < (nth m s).length) : nth m s ≠ [] := List.ne_nil_of_length_pos (by omega)
  refine ⟨hd, hm, fun s ne => ⟨(best s ne).1, (best s ne).2.1⟩, fun s a ha => ?_, fun s hs e => ?_, fun s ne => ?_,
    fun s a ha => ?_⟩
  · simpa using Py.all_range.1 (on s (some ha)).1 a ha
  · have : nth c.g s = 0 ∧ nth c.h s = 0 := by simpa [rate_holds_at, e] using h s hs
    grind [over]
  · exact LongRun.lex_eq_zero.1 ((mul_eq_zero_pos (pos _)).1 (best s ne).2.2.1)
  · have := (best s (some ha)).2.2.2 a ha
    rw [score_mul, mul_nonpos_pos (pos _)] at this
    have nested (x y : Rat) : score minimize (lex x y) ≤ 0 →
        score minimize x < 0 ∨ score minimize x = 0 ∧ score minimize y ≤ 0 := by
      cases minimize <;> simp only [score_true, score_false] <;> grind [lex]
    exact nested _ _ this

theorem rate_ties (h : accepts_rate (scale_model m) times minimize policy c = true) (s : Nat) :
    let gain a := P (nth (nth m s) a) (over c.g c.d)
    let q a := Q (nth (nth m s) a) 1 (over c.h c.d) - nth (nth times s) a * over c.g c.d s
    BestBy minimize (nth m s).length (fun a b => gain a < gain b ∨ gain a = gain b ∧ q a ≤ q b)
      (ties (rate_gaps (scale_model m) times c s)) := by
  have ⟨hd, hc⟩ := rated h
  intro gain q i
  rw [rate_gaps_eq hc.valid hd, mem_ties_range]
  refine exists_congr fun a => and_congr_right fun ha => and_congr_right fun _ => ?_
  have ne := List.ne_nil_of_mem (nth_mem ha)
  rw [mul_eq_zero_pos (Rat.mul_pos (scaleOf_pos _) hd), LongRun.lex_eq_zero]
  simp only [gain, q, Q_eq]
  refine ⟨fun tie b hb => ?_, fun top => ?_⟩
  · have := hc.best s b hb
    cases minimize <;> simp only [Behind, score_true, score_false] at this <;> grind
  · have top := top _ (hc.chooses.lt ne)
    have attained := hc.attained s ne
    have := hc.best s a ha
    cases minimize <;> simp only [Behind, score_true, score_false, taken] at this attained <;> grind

end Rate

theorem discounted_bound {γ : Nat → Nat → Rat} {V : Nat → Rat} (hm : Valid m)
    (contracts : ∀ s, ∀ a < (nth m s).length, 0 ≤ γ s a ∧ γ s a < 1) (terminal : ∀ s < m.length, nth m s = [] → V s = 0)
    (hπ : Only m π fun s a => score b (Q (nth (nth m s) a) (γ s a) V) ≤ score b (V s)) (hs : s < m.length) :
    NoBetter b (discountedBy m γ π · [] s) (V s) := by
  have ⟨ε, pos, small, below⟩ := ((small_for_all (m := m) fun s a ha =>
    ForSmall.lt (δ := 1 - γ s a) (by have := contracts s a ha; grind)).and (.lt (δ := 1) (by decide))).witness
  have ⟨c, c₀, hc⟩ := exists_bound V m.length
  have bound n : ∀ past, ∀ s < m.length, score b (discountedBy m γ π n past s) ≤ score b (V s) + (1 - ε) ^ n * c := by
    induction n with
    | zero => intro _ s hs; have := abs_le.1 (hc s hs); simp only [discountedBy]; grind [score]
    | succ n ih =>
      intro past s hs
      have rest := Rat.mul_nonneg (Rat.pow_nonneg (n := n) (show 0 ≤ 1 - ε by grind)) c₀
      rw [discountedBy, Rat.pow_succ]
      split
      · next e => have := Rat.mul_nonneg rest (show 0 ≤ 1 - ε by grind); simp [terminal s hs e]; grind
      next ne =>
      rw [score_expect]
      refine (hπ past s ne).le fun a ⟨ha, behind⟩ => ?_
      have next : score b (expect (nth (nth m s) a) fun o =>
          o.2 + γ s a * discountedBy m γ π n ((s, a, o.2) :: past) o.1.toNat) ≤
          expect (nth (nth m s) a) fun o => score b (o.2 + γ s a * V o.1.toNat) + γ s a * ((1 - ε) ^ n * c) := by
        rw [score_expect]
        refine (hm.within ha).mono fun o ho => ?_
        have := Rat.mul_le_mul_of_nonneg_left (ih ((s, a, o.2) :: past) o.1.toNat (by omega)) (contracts s a ha).1
        simp only [score_add, score_mul]; grind
      conv at next => rhs; rw [expect_add, (hm.within ha).const, ← score_expect]
      have := Rat.mul_le_mul_of_nonneg_right (show γ s a ≤ 1 - ε by have := small s a ha; grind) rest
      simp only [Q] at behind
      grind
  intro δ hδ
  exact (pow_small (γ := 1 - ε) (by grind) (by grind) c hδ).imp fun N hN n hn => by
    have := bound n [] s hs; have := hN n hn; grind

theorem q_value_eq {γ : Rat} {x : List Rat} {d : Int} {action : Action} (hm : Valid m) (hd : (0 : Rat) < d)
    (ha : action ∈ nth m s) :
    q_value (scale_action action) γ x d = (scaleOf action * d * Q action γ (over x d), scaleOf action * d) := by
  simp only [q_value, hm.dot ha, scale_eq, reward_eq, Q_eq, P_over]
  congr 1; grind

variable {x : List Rat} {d : Int} {action : Action}

theorem q_value_sound {γ : Rat} (hm : Valid m) (hd : (0 : Rat) < d) (ha : action ∈ nth m s) :
    Denotes (q_value (scale_action action) γ x d) (Q action γ (over x d)) := by
  have pos := Rat.mul_pos (scaleOf_pos action) hd
  rw [q_value_eq hm hd ha]
  exact ⟨pos, by have := Rat.ne_of_gt pos; grind⟩

theorem relative_q_value_sound {τ : Rat} {c : Rates} (hm : Valid m) (hd : (0 : Rat) < c.d) (ha : action ∈ nth m s) :
    Denotes (relative_q_value (scale_action action) τ c s) (Q action 1 (over c.h c.d) - τ * over c.g c.d s) := by
  have pos := Rat.mul_pos (scaleOf_pos action) hd
  have q := q_value_eq (γ := 1) (x := c.h) hm hd ha
  have : relative_q_value (scale_action action) τ c s =
      (scaleOf action * c.d * (Q action 1 (over c.h c.d) - τ * over c.g c.d s), scaleOf action * c.d) := by
    simp only [q_value, relative_q_value, Prod.mk.injEq, Py.get_nat, scale_eq] at q ⊢
    grind [over]
  rw [this]
  exact ⟨pos, by have := Rat.ne_of_gt pos; grind⟩

/-- What an accepted certificate says, of the unscaled model. -/
structure Fixed (m : Model) (γ : Nat → Nat → Rat) (b : Bool) (policy : List Int) (V : Nat → Rat) : Prop where
  valid : Valid m
  chooses : Chooses m policy
  contracts : ∀ s, ∀ a < (nth m s).length, 0 ≤ γ s a ∧ γ s a < 1
  terminal : ∀ s < m.length, nth m s = [] → V s = 0
  attained : ∀ s, nth m s ≠ [] → Q (taken m policy s) (γ s (nth policy s).toNat) V = V s
  best : ∀ s, ∀ a < (nth m s).length, score b (Q (nth (nth m s) a) (γ s a) V) ≤ score b (V s)

theorem Fixed.optimal {γ : Nat → Nat → Rat} {V : Nat → Rat} (hc : Fixed m γ minimize policy V) :
    DiscountedByOptimal m γ minimize (always policy) V :=
  ⟨hc.chooses.legal, fun _ hs => ⟨tends_iff.2 fun _ => discounted_bound hc.valid hc.contracts hc.terminal
      (fun _ s ne => .single ⟨hc.chooses.lt ne, by simp [hc.attained s ne]⟩) hs,
    fun _ hσ => discounted_bound hc.valid hc.contracts hc.terminal (.any hσ hc.best) hs⟩⟩

variable {γ : List (List Rat)}

theorem discounted_gaps_eq (hm : Valid m) (hd : (0 : Rat) < d) (s : Nat) : discounted_gaps (scale_model m) γ x d s =
    (List.range (nth m s).length).map fun a =>
      scaleOf (nth (nth m s) a) * d * (Q (nth (nth m s) a) (nth (nth γ s) a) (over x d) - over x d s) := by
  simp only [discounted_gaps, Py.get_nat, nth_rows, Py.len_def, List.length_map]
  refine Py.map_range fun a ha => ?_
  simp only [Py.get_nat, nth_map ha, q_value_eq hm hd (nth_mem ha), Py.first_pair, scale_eq]
  grind [over]

theorem fixed (h : accepts_discounted (scale_model m) γ minimize policy x d = true) :
    (0 : Rat) < d ∧ Fixed m (fun s => nth (nth γ s)) minimize policy (over x d) := by
  simp only [accepts_discounted, Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length,
    Py.all_range] at h
  obtain ⟨⟨hm, positive⟩, h⟩ := h
  have hd : (0 : Rat) < d := Rat.intCast_pos.2 positive
  have pos action := Rat.mul_pos (scaleOf_pos action) hd
  have on s (ne : nth m s ≠ []) := h s (lt_of_nth_ne_nil ne)
  simp only [discounted_holds_at, discounted_gaps_eq hm hd, Py.get_nat, nth_rows, Py.len_def, List.length_map,
    Py.eq_def] at on
  replace on s (ne : nth m s ≠ []) := Bool.and_eq_true_iff.1 ((if_neg (by simpa using ne)).symm.trans (on s ne))
  have best s ne := attains_range (on s ne).2
  have some {s a : Nat} (ha : a < (nth m s).length) : nth m s ≠ [] := List.ne_nil_of_length_pos (by omega)
  refine ⟨hd, hm, fun s ne => ⟨(best s ne).1, (best s ne).2.1⟩, fun s a ha => ?_, fun s hs e => ?_, fun s ne => ?_,
    fun s a ha => ?_⟩
  · simpa using Py.all_range.1 (on s (some ha)).1 a ha
  · have : nth x s = 0 := by simpa [discounted_holds_at, e] using h s hs
    grind [over]
  · have := (mul_eq_zero_pos (pos _)).1 (best s ne).2.2.1
    grind
  · have := (best s (some ha)).2.2.2 a ha
    rw [score_mul, mul_nonpos_pos (pos _), score_sub] at this
    grind

theorem discounted_ties (h : accepts_discounted (scale_model m) γ minimize policy x d = true) (s : Nat) :
    Maximisers minimize (nth m s).length (fun a => Q (nth (nth m s) a) (nth (nth γ s) a) (over x d))
      (ties (discounted_gaps (scale_model m) γ x d s)) := by
  have ⟨hd, hc⟩ := fixed h
  intro i
  rw [discounted_gaps_eq hc.valid hd, mem_ties_range]
  refine exists_congr fun a => and_congr_right fun ha => and_congr_right fun _ => ?_
  have ne := List.ne_nil_of_mem (nth_mem ha)
  rw [mul_eq_zero_pos (Rat.mul_pos (scaleOf_pos _) hd)]
  refine ⟨fun tie b hb => by have := hc.best s b hb; grind, fun top => ?_⟩
  have := score_inj.1 (Rat.le_antisymm (hc.best s a ha) (hc.attained s ne ▸ top _ (hc.chooses.lt ne)))
  grind

end Kernel.Durations
