import Lemmas.Bounds
import Lemmas.Until

/-! The bounds with no discount, where each step gains a margin on them: discount 1, reach and until. -/
namespace Kernel.Bounds
open Spec Py.Arrays Kernel.Rounded
variable {m : Model} {r : Rounded} {v w ends strict : Bounds} {b : Bool} {s a : Nat} {k : Rat} {d : Int} {π : Policy}
variable {live states sources goal avoid : Ints}

/-- If each step in a live state gains ε on `V`, then `V` is a bound from some step on, however it was at the start. -/
theorem settles (hm : Valid m) (live : Nat → Bool) (f : Nat → History → Nat → Rat) {V : Nat → Rat} {k ε : Rat}
    (pos : 0 < ε) (start : ∀ h s, f 0 h s = f 0 [] s)
    (rest : ∀ s < m.length, live s = false → ∀ n h, score b (f n h s) ≤ score b (V s))
    (go : ∀ s < m.length, live s = true → ∀ h, Distribution (π h s) (· < (nth m s).length) ∧
      (∀ n, f (n + 1) h s = advance m π k (f n) h s) ∧
      score b (expect (π h s) fun a => k * R (nth (nth m s) a) + P (nth (nth m s) a) V) + ε ≤ score b (V s)) :
    ∀ s < m.length, NoBetter b (f · [] s) (V s) := by
  have ⟨c, _, bounded⟩ := exists_bound (fun s => f 0 [] s - V s) m.length
  have bound (n : Nat) : ∀ h, ∀ s < m.length, score b (f n h s) ≤ score b (V s) + max 0 (c - n * ε) := by
    induction n with
    | zero => intro h s hs; have := abs_le.1 (bounded s hs); rw [start]; cases b <;> simp <;> grind
    | succ n ih =>
      intro h s hs
      cases hl : live s
      · have := rest s hs hl (n + 1) h; grind
      have ⟨draw, eq, gain⟩ := go s hs hl h
      generalize he : max 0 (c - n * ε) = e at ih
      have step := advance_le (b := b) (k := k) (f := f n) (V := fun t => V t + score b e) hm draw
        fun _ t ht => by have := ih (‹_› :: h) t ht; grind [score]
      rw [draw.congr (g := fun a => k * R (nth (nth m s) a) + P (nth (nth m s) a) V + score b e) fun a ha => by
        rw [P_add, P_const (hm.within ha)]; grind, expect_add, draw.const] at step
      rw [eq]; simp only [Rat.natCast_add]; cases b <;> simp only [score_true, score_false] at step gain ⊢ <;> grind
  intro s hs δ _
  refine (exists_nat_ge (c / ε)).imp fun N hN n hn => ?_
  have := Rat.mul_le_mul_of_nonneg_right (hN n hn) (Rat.le_of_lt pos)
  rw [Rat.div_mul_cancel (Rat.ne_of_gt pos)] at this
  have := bound n [] s hs
  grind

/-- What `narrows` says. -/
structure Narrows (k : Rat) (m : Model) (d : Int) (v w : Bounds) (live : Ints) (ends strict : Bounds) : Prop where
  size : ∀ b, (side v b).size = m.length
  acting : ∀ s, flagged live s = true → nth m s ≠ []
  rest : ∀ {b s x}, flagged live s = false → Bounded d ends b s x → score b x ≤ score b (edge d v b s)
  gain : ∀ {b s π past V}, flagged live s = true → Distribution (π past s) (· < (nth m s).length) →
    Steps k 1 m d v w b π → Inside m d v b V →
    score b (expect (π past s) fun a => k * R (nth (nth m s) a) + P (nth (nth m s) a) V) +
      (if flagged (side strict b) s then (d : Rat)⁻¹ else 0) ≤ score b (edge d v b s)

theorem narrows_sound (h : Near k m r) (hd : 0 < d) (size : ∀ b, (side ends b).size = m.length)
    (accepted : narrows r v w live ends strict = true) : Narrows k m d v w live ends strict := by
  simp only [narrows, Bool.and_eq_true] at accepted
  have ⟨le, within⟩ := accepted
  have acting s (hs : flagged live s = true) : nth m s ≠ [] :=
    (h.acting s).1 (by have := le_of_at_most le s; simp [flagged] at hs ⊢; omega)
  refine ⟨fun b => by simp [contains_size within, size], acting,
    fun hs keeps => ((keeps.outside hd hs).widen hd within).2, ?_⟩
  intro b s π past V hs draw steps inside
  have step := steps V inside past s (acting s hs) draw
  simp only [worth_eq, Rat.one_mul] at step
  generalize expect (π past s) _ = x at step ⊢
  have wider : Bounded d ⟨«where» strict.low (affine w.low 1 (-1) 1) w.low, «where» strict.high (affine w.high 1 1 1) w.high⟩
      b s (x + score b (if flagged (side strict b) s then (d : Rat)⁻¹ else 0)) := by
    have ⟨size, le⟩ := step
    cases e : flagged (side strict b) s <;> cases b <;>
      simp only [Bounded, edge, side, Bool.false_eq_true, if_true, if_false, score] at size le e ⊢ <;>
      simp only [size_where, at_where size, e, Bool.false_eq_true, if_true, if_false, at_affine size, Rat.intCast_add,
        Rat.intCast_mul, Rat.intCast_neg, Rat.intCast_one] <;> grind
  have := ((wider.inside hd hs (size b ▸ lt_of_nth_ne_nil (acting s hs))).widen hd within).2
  grind [score]

theorem flagged_ones (h : Near k m r) (hs : s < m.length) : flagged (side (ones r) b) s = true := by
  simp [ones, flagged, at_constant h hs]

theorem margin_pos (hd : 0 < d) : 0 < (d : Rat)⁻¹ := Rat.inv_pos.2 (Rat.intCast_pos.2 hd)

/-- From outside the sources, whatever is 0 outside `states` has the expectation 0. -/
theorem never_enters (h : Near k m r) (accepted : entered_only_from r states sources = true)
    (hs : flagged sources s = false) (ha : a < (nth m s).length) {V : Nat → Rat}
    (hV : ∀ t, flagged states t = false → V t = 0) : P (nth (nth m s) a) V = 0 := by
  have ⟨⟨size, mem⟩, ⟨_, rows, columns, p, eq, _⟩, _⟩ := h.rows s a ha
  have none := le_of_at_most accepted s
  have lt : s < m.length := by have := h.states.2; omega
  rw [at_except h lt (by simp [h.states.2]), at_constant h lt, hs] at none
  have zero k (hk : k ∈ run r.transitions.matrix.starts (row r s a)) :
      V (r.transitions.matrix.columns.at k).toNat = 0 := by
    have := Int.le_trans (Int.le_trans (le_maxima rows hk) (le_maxima size mem)) none
    rw [take, at_tabulate (columns k hk)] at this
    exact hV _ (by simpa [flagged] using this)
  refine (eq V).trans ?_
  generalize run r.transitions.matrix.starts (row r s a) = ks at zero
  induction ks <;> simp_all [Rat.add_zero]

/-! ## Discount 1 -/

theorem size_zeros (h : Near k m r) (b : Bool) : (side (zeros r) b).size = m.length := by simp [h.states.1]

theorem total_narrows (h : Near 1 m r) (hd : 0 < d) (accepted : accepts_total r v w live strict = true) :
    Narrows 1 m d v w live (zeros r) strict :=
  narrows_sound h hd (size_zeros h) (by simp only [accepts_total, Bool.and_eq_true] at accepted; exact accepted.2)

theorem bounded_reward (h : Near 1 m r) (ha : a < (nth m s).length) (b : Bool) :
    Bounded r.scale (extremes r r.rewards) b s (R (nth (nth m s) a)) := by
  simpa only [Rat.one_mul, R] using ((h.rows s a ha).pays b).extremes h.scale (h.rows s a ha)

/-- Where a side isn't strict, it bounds the reward of a step of `π`. -/
def Lenient (m : Model) (d : Int) (v strict : Bounds) (b : Bool) (π : Policy) : Prop :=
  ∀ past s, nth m s ≠ [] → flagged (side strict b) s = false →
    score b (expect (π past s) fun a => R (nth (nth m s) a)) ≤ score b (edge d v b s)

theorem total_sound (h : Near 1 m r) (hd : 0 < d) (accepted : accepts_total r v w live strict = true) (b : Bool) :
    NearOne fun γ => 0 ≤ γ ∧ γ < 1 ∧
      ∀ π, Legal m π → Steps 1 1 m d v w b π → Lenient m d v strict b π →
        ∀ s < m.length, NoBetter b (returns m γ π s) (edge d v b s) := by
  have narrow := total_narrows h hd accepted
  simp only [accepts_total, Bool.and_eq_true] at accepted
  have ⟨⟨unpaid, closed⟩, _⟩ := accepted
  let V t := if flagged live t then edge d v b t else 0
  have below t (ht : t < m.length) : score b (V t) ≤ score b (edge d v b t) := by
    cases hl : flagged live t
    · simpa [V, hl] using narrow.rest hl (bounded_zero (b := b) h ht)
    · simp [V, hl]
  have inside : Inside m d v b V := fun t ht => ⟨narrow.size b ▸ ht, below t ht⟩
  have ⟨c, _, bounded⟩ := exists_bound V m.length
  have ⟨δ, _, small⟩ := (ForSmall.mul_lt (margin_pos hd) c).and (.lt (δ := 1) (by decide))
  refine ⟨1 - δ, by grind, fun γ _ h₁ => ?_⟩
  have ⟨tiny, _⟩ := small (1 - γ) (by grind) (by grind)
  refine ⟨by grind, h₁, fun π hπ steps lenient s hs ε hε => ?_⟩
  refine (returns_noBetter (b := b) (V := V) h.valid (by grind) h₁ hπ (fun t _ e => ?_) (fun past t ne => ?_) s hs ε hε).imp
    fun _ hN n hn => by have := hN n hn; have := below s hs; grind
  · have := narrow.acting t; simp only [V]; split <;> simp_all
  have ht := lt_of_nth_ne_nil ne
  cases hl : flagged live t
  · refine hπ.le ne fun a ha => ?_
    have := (((bounded_reward h ha b).outside h.scale hl).widen h.scale unpaid).2
    rw [Q_eq, never_enters h closed hl ha fun _ e => by simp [V, e]]
    simpa [V, hl, edge, at_constant h ht, Rat.add_zero, Rat.div_def] using this
  · have gain := narrow.gain hl (hπ past t ne) steps inside
    rw [show V t = edge d v b t by simp [V, hl]]
    cases is : flagged (side strict b) t <;> simp only [is, Bool.false_eq_true, if_true, if_false] at gain
    · -- r + γPV is a mean of r + PV and of r.
      rw [expect_congr (g := fun a => γ * (1 * R (nth (nth m t) a) + P (nth (nth m t) a) V) + (1 - γ) * R (nth (nth m t) a))
        fun _ _ => by rw [Q_eq]; grind, expect_add, expect_mul, expect_mul, score_add, score_mul, score_mul]
      have := Rat.mul_le_mul_of_nonneg_left gain (c := γ) (by grind)
      have := Rat.mul_le_mul_of_nonneg_left (lenient past t ne is) (c := 1 - γ) (by grind)
      grind
    have := (hπ past t ne).mono (f := fun a => score b (Q (nth (nth m t) a) γ V))
      (g := fun a => score b (1 * R (nth (nth m t) a) + P (nth (nth m t) a) V) + (1 - γ) * c) fun a ha => by
        have low : -c ≤ P (nth (nth m t) a) V := (h.valid.within ha).ge fun _ _ => (abs_le.1 (bounded _ (by omega))).1
        have high : P (nth (nth m t) a) V ≤ c := (h.valid.within ha).le fun _ _ => (abs_le.1 (bounded _ (by omega))).2
        have := Rat.mul_le_mul_of_nonneg_left low (c := 1 - γ) (by grind)
        have := Rat.mul_le_mul_of_nonneg_left high (c := 1 - γ) (by grind)
        simp only [Q_eq]; cases b <;> simp only [score_true, score_false] <;> grind
    rw [expect_add, (hπ past t ne).const, ← score_expect, ← score_expect] at this
    grind

theorem _root_.Spec.NearOne.and {p q : Rat → Prop} (hp : NearOne p) (hq : NearOne q) : NearOne fun γ => p γ ∧ q γ :=
  have ⟨a, _, hp⟩ := hp
  have ⟨b, _, hq⟩ := hq
  ⟨max a b, by grind, fun γ _ h => ⟨hp γ (by grind) h, hq γ (by grind) h⟩⟩

theorem _root_.Spec.NearOne.witness {p : Rat → Prop} (h : NearOne p) : ∃ γ, p γ :=
  have ⟨a, _, h⟩ := h
  ⟨(a + 1) / 2, h _ (by grind) (by grind)⟩

/-- A limit keeps bounds that hold near 1. -/
theorem limit_between {f : Rat → Rat} {V : Extended} (lim : LimitAtOne f V) (h : NearOne fun γ => Between d v s (f γ)) :
    ∃ x, V = .finite x ∧ Between d v s x := by
  cases V with
  | negInf => have ⟨_, h, _⟩ := (h.and (lim (edge d v true s - 1))).witness; have := (h true).2; grind [score]
  | posInf => have ⟨_, h, _⟩ := (h.and (lim (edge d v false s + 1))).witness; have := (h false).2; grind [score]
  | finite x =>
    refine ⟨x, rfl, fun b => ⟨have ⟨_, h⟩ := h.witness; (h b).1, Rat.not_lt.1 fun lt => ?_⟩⟩
    have ⟨γ, between, near⟩ := (h.and (lim ((score b x - score b (edge d v b s)) / 2) (by grind))).witness
    have := (between b).2
    have := abs_le.1 near
    grind [score]

/-! ## Reaching a goal -/

/-- 1 in the goal, and 0 elsewhere. -/
def prizes (r : Rounded) (goal : Ints) (d : Int) : Bounds :=
  ⟨«where» goal (constant r d) (constant r 0), «where» goal (constant r d) (constant r 0)⟩

theorem size_prizes (h : Near k m r) (b : Bool) : (side (prizes r goal d) b).size = m.length := by
  simp [prizes, h.states.1]

theorem bounded_prize (h : Near k m r) (hd : 0 < d) (hs : s < m.length) :
    Bounded d (prizes r goal d) b s (if flagged goal s then 1 else 0) := by
  refine (keeps_iff hd).1 ⟨size_prizes h b ▸ hs, ?_⟩
  simp only [limit, prizes, side_same]
  rw [at_where (by simpa [h.states.1] using hs), at_constant h hs, at_constant h hs]
  split <;> simp

theorem flagged_going (h : Near k m r) (hs : s < m.length) :
    flagged (except_in r goal (except_in r avoid r.acting)) s = true ↔
      flagged goal s = false ∧ ¬(flagged avoid s ∨ nth m s = []) := by
  have := h.acting s
  rw [flagged, at_except h hs (by simp [h.states.1]), at_except h hs h.states.1]
  grind [flagged]

theorem reach_narrows (h : Near 0 m r) (hd : 0 < d) (accepted : accepts_reach r goal avoid d v w live = true) :
    Narrows 0 m d v w live (prizes r goal d) ⟨v.low, constant r 0⟩ :=
  narrows_sound h hd (size_prizes h) (by simp only [accepts_reach, Bool.and_eq_true] at accepted; exact accepted.2)

theorem reach_sound (h : Near 0 m r) (hd : 0 < d) (accepted : accepts_reach r goal avoid d v w live = true)
    (hπ : LegalUntil m (fun s => flagged goal s || flagged avoid s) π) (steps : Steps 0 1 m d v w b π) :
    ∀ s < m.length, NoBetter b (reaches m (flagged goal) (flagged avoid) π · [] s) (edge d v b s) := by
  have narrow := reach_narrows h hd accepted
  simp only [accepts_reach, Bool.and_eq_true] at accepted
  have ⟨⟨⟨going, closed⟩, nonneg⟩, _⟩ := accepted
  have size : live.size = m.length := by simpa [h.states.1] using (at_most_iff.1 going).1
  have either {x y : Ints} {t} (ht : t < y.size) : flagged («where» x x y) t = (flagged x t || flagged y t) := by
    rw [flagged, at_where ht]; grind [flagged]
  have lost n : ∀ past, ∀ t < m.length, flagged goal t = false → flagged live t = false →
      reaches m (flagged goal) (flagged avoid) π n past t = 0 := by
    induction n with
    | zero => intro _ t _ hg _; simp [reaches, hg]
    | succ n ih =>
      intro past t ht hg hl
      by_cases stuck : flagged avoid t ∨ nth m t = []
      · exact Reach.reaches_stuck hg stuck _ _
      have draw := hπ past t (by grind) (by grind)
      rw [Reach.reaches_succ hg stuck, advance]
      refine (draw.congr fun a ha => ?_).trans (draw.const 0)
      have within := h.valid.within ha
      have stays := never_enters h closed (s := t) (by rw [either (by simp; omega), either (by omega)]; grind) ha
        (V := fun u => if flagged («where» goal goal live) u then 1 else 0) (by simp +contextual)
      have zero o (ho : o ∈ nth (nth m t) a) (pos : 0 < o.1) :
          0 * o.2.2 + reaches m (flagged goal) (flagged avoid) π n ((t, a, o.2.2) :: past) o.2.1.toNat = 0 := by
        have range := (within.1 o ho).2
        have share := le_P (fun o ho => (within.1 o ho).1)
          (V := fun u => if flagged («where» goal goal live) u then 1 else 0) (fun _ => by split <;> decide) ho
        rw [stays, either (by omega)] at share
        have out : (flagged goal o.2.1.toNat || flagged live o.2.1.toNat) = false :=
          Bool.eq_false_iff.2 fun e => Rat.not_le.2 pos (by rwa [if_pos e, Rat.mul_one] at share)
        rw [ih _ _ (by omega) (by grind) (by grind)]; grind
      have nonneg o ho := (within.1 o ho).1
      exact Eq.trans (Rat.le_antisymm (expect_le_expect nonneg fun o ho pos => Std.le_of_eq (zero o ho pos))
        (expect_le_expect nonneg fun o ho pos => Std.le_of_eq (zero o ho pos).symm)) (within.const 0)
  have rest s (hs : s < m.length) (hl : flagged live s = false) n past :
      score b (reaches m (flagged goal) (flagged avoid) π n past s) ≤ score b (edge d v b s) := by
    refine Rat.le_trans ?_ (narrow.rest hl (bounded_prize h hd hs))
    cases hg : flagged goal s
    · simp [lost n past s hs hg hl]
    · simp [Reach.reaches_goal hg]
  have goes s (hs : s < m.length) (hl : flagged live s = true) := (flagged_going (goal := goal) (avoid := avoid) h hs).1
    (by have := le_of_at_most going s; simp [flagged] at hl ⊢; omega)
  have draw s hs hl past := have ⟨_, _⟩ := goes s hs hl; hπ past s (by grind) (by grind)
  have gain s hs hl past := narrow.gain hl (draw s hs hl past) steps (inside_edge (narrow.size b))
  cases b
  · -- An upper bound holds from the start.
    suffices all : ∀ n past, ∀ s < m.length, reaches m (flagged goal) (flagged avoid) π n past s ≤ edge d v false s from
      fun s hs => Reach.noBetter_of_le fun n => all n [] s hs
    intro n
    induction n with
    | zero =>
      intro past s hs
      cases hl : flagged live s
      · exact rest s hs hl 0 past
      have := le_of_at_most nonneg s
      rw [at_constant h hs] at this
      simpa [reaches, (goes s hs hl).1, edge, side, Rat.div_def] using
        Rat.mul_nonneg (Rat.intCast_nonneg.2 this) (Rat.le_of_lt (margin_pos hd))
    | succ n ih =>
      intro past s hs
      cases hl : flagged live s
      · exact rest s hs hl (n + 1) past
      have step := advance_le (b := false) (k := 0) (V := edge d v false) h.valid (draw s hs hl past) fun _ => ih _
      have := gain s hs hl past
      have := margin_pos hd
      rw [Reach.reaches_succ (goes s hs hl).1 (goes s hs hl).2]
      simp only [score_false] at *; grind
  refine settles (π := π) (k := 0) h.valid (fun s => flagged live s && flagged v.low s) (reaches m _ _ π) (margin_pos hd)
    (fun _ _ => rfl) (fun s hs idle n past => ?_) fun s hs both past => ?_
  · cases hl : flagged live s
    · exact rest s hs hl n past
    have low : v.low.at s ≤ 0 := by rw [hl] at idle; simpa [flagged] using idle
    have := Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.2 low) (Rat.le_of_lt (margin_pos hd))
    exact Rat.neg_le_neg (Rat.le_trans (by simpa [edge, side, Rat.div_def] using this) (Reach.reaches_nonneg h.valid hπ n past hs))
  · have ⟨hl, positive⟩ := Bool.and_eq_true_iff.1 both
    exact ⟨draw s hs hl past, fun n => Reach.reaches_succ (goes s hs hl).1 (goes s hs hl).2 n past,
      by simpa only [side, if_true, positive] using gain s hs hl past⟩

/-! ## The sum until a goal -/

section
variable (h : Near 1 m r) (hd : 0 < d) (accepted : accepts_until r goal v w = true)
include h hd accepted

theorem until_narrows : Narrows 1 m d v w (except_in r goal r.acting) (zeros r) (ones r) :=
  narrows_sound h hd (size_zeros h) (by simp only [accepts_until, Bool.and_eq_true] at accepted; exact accepted.2)

omit hd accepted in
theorem flagged_outside (hs : s < m.length) :
    flagged (except_in r goal r.acting) s = true ↔ flagged goal s = false ∧ nth m s ≠ [] := by
  have := h.acting s
  rw [flagged, at_except h hs h.states.1]
  grind [flagged]

omit hd in
theorem until_nonneg : NonnegativeRewards m (flagged goal) := by
  intro s hg action mem
  obtain ⟨a, ha, rfl⟩ := mem_iff_nth.1 mem
  have hs := lt_of_nth_ne_nil (List.ne_nil_of_mem mem)
  simp only [accepts_until, Bool.and_eq_true] at accepted
  have least := le_of_at_most accepted.1.1 s
  rw [at_except h hs (by simp [extremes, spans, h.states.2]), at_constant h hs, hg] at least
  have paid := Rat.neg_le_neg_iff.1 ((keeps_iff h.scale).2 (bounded_reward h ha true)).2
  rw [← mul_le_mul_pos (Rat.intCast_pos.2 h.scale), Rat.mul_zero]
  exact Rat.le_trans (Rat.intCast_nonneg.2 least) paid

theorem until_rest (b : Bool) (hs : s < m.length) (hl : flagged (except_in r goal r.acting) s = false) :
    0 ≤ score b (edge d v b s) := by
  simpa using (until_narrows h hd accepted).rest (b := b) hl (bounded_zero h hs)

variable (hπ : LegalUntil m (flagged goal) π)
include hπ

theorem until_step (steps : Steps 1 1 m d v w b π) (hs : s < m.length)
    (hl : flagged (except_in r goal r.acting) s = true) (past : History) :
    Distribution (π past s) (· < (nth m s).length) ∧
      score b (expect (π past s) fun a => 1 * R (nth (nth m s) a) + P (nth (nth m s) a) (edge d v b)) +
        (d : Rat)⁻¹ ≤ score b (edge d v b s) :=
  have narrow := until_narrows h hd accepted
  have ⟨hg, ne⟩ := (flagged_outside h hs).1 hl
  ⟨hπ past s hg ne, by
    simpa only [flagged_ones h hs, if_true] using narrow.gain hl (hπ past s hg ne) steps (inside_edge (narrow.size b))⟩

theorem until_sound (steps : Steps 1 1 m d v w b π) :
    ∀ s < m.length, NoBetter b (sumUntil m (flagged goal) π · [] s) (edge d v b s) :=
  settles (π := π) (k := 1) h.valid (flagged (except_in r goal r.acting)) (sumUntil m _ π) (margin_pos hd) (fun _ _ => rfl)
    (fun s hs hl n past => by
      have stop : flagged goal s = true ∨ nth m s = [] := by have := flagged_outside (goal := goal) h hs; grind
      simpa [Until.sumUntil_stop stop] using until_rest h hd accepted b hs hl)
    fun s hs hl past =>
      have ⟨draw, gain⟩ := until_step h hd accepted hπ steps hs hl past
      ⟨draw, fun n => Until.sumUntil_succ (by have := (flagged_outside h hs).1 hl; grind) n past, gain⟩

/-- The upper bound falls with each step, so for any δ the chance of the goal comes to exceed 1 − δ times it. -/
theorem until_finishes (steps : Steps 1 1 m d v w false π) (hs : s < m.length)
    (hopeful : flagged goal s = true ∨ nth m s ≠ []) : Finishes m (flagged goal) π s := by
  refine tends_iff.2 fun b => ?_
  cases b
  · exact Reach.noBetter_of_le fun n => Reach.reaches_le h.valid (fun _ => 1) (by grind [score])
      (fun s hg _ => hπ.plays hg (by grind) fun _ ha => by simp [P_const (h.valid s _ ha)]) n [] s hs
  intro ε hε
  have ⟨δ, pos, small⟩ := (ForSmall.mul_lt (a := ε / 2) (by grind) (edge d v false s)).witness
  have closed := accepted
  simp only [accepts_until, Bool.and_eq_true] at closed
  have closed := closed.1.2
  have stuck_iff t (ht : t < m.length) : flagged (except_in r goal (except_in r r.acting (constant r 1))) t = true ↔
      flagged goal t = false ∧ nth m t = [] := by
    have := h.acting t
    rw [flagged, at_except h ht (by simp [h.states.1]), at_except h ht (by simp [h.states.1]), at_constant h ht]
    cases flagged goal t <;> cases e : flagged r.acting t <;> simp_all
  generalize except_in r goal (except_in r r.acting (constant r 1)) = stuck at closed stuck_iff
  let lost t := if flagged stuck t then 1 - δ * edge d v false t else 0
  have kept t (ht : t < m.length) (e : flagged goal t = true ∨ nth m t ≠ []) : lost t = 0 :=
    if_neg fun is => by have := (stuck_iff t ht).1 is; grind
  refine (settles (b := true) (π := π) (k := 0) (V := fun t => 1 - δ * edge d v false t - lost t) h.valid
    (flagged (except_in r goal r.acting)) (reaches m (flagged goal) (fun _ => false) π)
    (Rat.mul_pos pos (margin_pos hd)) (fun _ _ => rfl)
    (fun t ht hl n past => ?_) (fun t ht hl past => ?_) s hs (ε / 2) (by grind)).imp
    fun _ hN n hn => by have := hN n hn; simp only [score_true, kept s hs hopeful] at this ⊢; grind
  · cases hg : flagged goal t
    · have nil : nth m t = [] := by have := flagged_outside (goal := goal) h ht; grind
      simp [Reach.reaches_stuck hg (.inr nil), lost, (stuck_iff t ht).2 ⟨hg, nil⟩, Rat.sub_self]
    · have := Rat.mul_nonneg (Rat.le_of_lt pos) (until_rest h hd accepted false ht hl)
      simp only [Reach.reaches_goal hg, score_true, score_false, kept t ht (.inl hg)] at this ⊢; grind
  · have ⟨hg, ne⟩ := (flagged_outside h ht).1 hl
    have ⟨draw, gain⟩ := until_step h hd accepted hπ steps ht hl past
    refine ⟨draw, fun n => Reach.reaches_succ hg (by simpa using ne) n past, ?_⟩
    have := draw.mono (f := fun a => 1 - δ * (1 * R (nth (nth m t) a) + P (nth (nth m t) a) (edge d v false)))
      (g := fun a => 0 * R (nth (nth m t) a) + P (nth (nth m t) a) fun t => 1 - δ * edge d v false t - lost t)
      fun a ha => by
        have : 0 ≤ δ * R (nth (nth m t) a) :=
          Rat.mul_nonneg (Rat.le_of_lt pos) (until_nonneg h accepted t hg _ (nth_mem ha))
        rw [P_sub, P_sub, P_mul, P_const (h.valid.within ha),
          never_enters h closed hg ha (V := lost) fun _ e => by simp [lost, e]]
        grind
    rw [expect_sub, expect_mul, draw.const] at this
    have := (mul_le_mul_pos pos).2 gain
    simp only [score_true, score_false, kept t ht (.inr ne)] at *; grind

end
end Kernel.Bounds
