import Lemmas.Arrays
import Lemmas.Plays

/-! Each operator on bounds rounds outwards. The side `b` is the lower one when true, as in `score`. -/
namespace Kernel.Rounded
open Spec Py.Arrays
variable {m : Model} {r : Rounded} {u v w q outer inner : Bounds} {b : Bool} {i s a : Nat} {x y k γ : Rat} {d : Int}
variable {c : Chances} {mean : (Nat → Rat) → Rat} {flags : Ints} {V : Nat → Rat} {action : Action}

/-- The integer bound on one side. -/
abbrev limit (v : Bounds) (b : Bool) (i : Nat) : Rat := (side v b).at i

/-- Entry `i` has a bound on this side, which `x` keeps. -/
def Keeps (v : Bounds) (b : Bool) (i : Nat) (x : Rat) : Prop := i < (side v b).size ∧ score b x ≤ score b (limit v b i)

theorem Keeps.mono (h : Keeps v b i x) (le : score b y ≤ score b x) : Keeps v b i y := ⟨h.1, Rat.le_trans le h.2⟩

theorem contains_size (h : contains outer inner = true) (b : Bool) : (side outer b).size = (side inner b).size := by
  simp only [contains, Bool.and_eq_true, at_most_iff] at h
  cases b <;> simp [side, h.1.1, h.2.1]

theorem Keeps.widen (h : Keeps inner b i x) (hc : contains outer inner = true) : Keeps outer b i x := by
  refine ⟨contains_size hc b ▸ h.1, Rat.le_trans h.2 ?_⟩
  simp only [contains, Bool.and_eq_true] at hc
  have := Rat.intCast_le_intCast.2 (le_of_at_most hc.1 i)
  have := Rat.intCast_le_intCast.2 (le_of_at_most hc.2 i)
  cases b <;> simp only [score_true, score_false, limit, side] <;> grind

@[simp] theorem size_among : (side (among flags u v) b).size = (side v b).size := by cases b <;> simp [side, among]

theorem keeps_among (size : i < (side v b).size) (h : Keeps (if flagged flags i then u else v) b i x) :
    Keeps (among flags u v) b i x := by
  refine ⟨by simpa using size, Rat.le_trans h.2 ?_⟩
  cases b <;> simp only [side, Bool.false_eq_true, if_true, if_false] at size <;> cases e : flagged flags i <;>
    simp [limit, side, among, at_where size, e]

theorem keeps_hull (size : i < (side v b).size) (h : Keeps u b i x ∨ Keeps v b i x) : Keeps (hull u v) b i x := by
  refine ⟨by cases b <;> simpa [side, hull] using size, ?_⟩
  have := @Rat.intCast_le_intCast ((side u b).at i) ((side v b).at i)
  have := @Rat.intCast_le_intCast ((side v b).at i) ((side u b).at i)
  cases b <;> simp only [Keeps, limit, side, hull, Bool.false_eq_true, if_true, if_false, score] at * <;>
    simp only [at_where size, flagged, at_minus] <;> grind

theorem keeps_meet (hu : Keeps u b i x) (hv : Keeps v b i x) : Keeps (meet u v) b i x := by
  have size := hv.1
  refine ⟨by cases b <;> simpa [side, meet] using size, ?_⟩
  cases b <;> simp only [Keeps, limit, side, meet, Bool.false_eq_true, if_true, if_false] at * <;>
    rw [at_where size] <;> grind

theorem Keeps.spans {starts : Ints} (hq : Keeps q b i x) (hs : s + 1 < starts.size) (mem : i ∈ run starts s) :
    Keeps (spans q starts) b s x := by
  refine ⟨by cases b <;> simp [side, Rounded.spans] <;> omega, Rat.le_trans hq.2 ?_⟩
  cases b
  · exact Rat.intCast_le_intCast.2 (le_maxima hs mem)
  · have le := le_maxima (a := affine q.low (-1) 0 1) hs mem
    rw [at_affine (a := q.low) hq.1] at le
    refine Rat.neg_le_neg (Rat.intCast_le_intCast.2 ?_)
    simp only [side, Rounded.spans, if_true]
    rw [at_affine (by simp; omega)]; omega

theorem side_picked {places : Ints} : side (picked v places) b = take (side v b) places := by cases b <;> rfl

@[simp] theorem size_times {top bottom : Int} : (side (times top bottom v) b).size = (side v b).size := by
  cases b <;> simp [side, times]

theorem Keeps.times {top bottom : Int} (h : Keeps v b i x) (pos : 0 < bottom) (hγ : 0 ≤ γ) (e : (top : Rat) = γ * bottom) :
    Keeps (times top bottom v) b i (γ * x) := by
  have size := h.1
  refine Keeps.mono (x := γ * limit v b i) ⟨by simpa using size, (mul_le_mul_pos (Rat.intCast_pos.2 pos)).1 ?_⟩
    (by simpa only [score_mul] using Rat.mul_le_mul_of_nonneg_left h.2 hγ)
  cases b <;> simp only [side, Bool.false_eq_true, if_true, if_false] at size <;>
    simp only [Rounded.times, limit, side, Bool.false_eq_true, if_true, if_false, affine, at_tabulate size, score]
  · have := le_ceiling (top * v.high.at i) pos
    simp only [Rat.intCast_mul, e] at this; grind
  · have := floor_bounds (top * v.low.at i + 0) pos
    simp only [Rat.intCast_add, Rat.intCast_mul, e, Rat.intCast_zero] at this; grind

/-- Hölder's inequality: errors that add up to η move a sum by at most η‖x‖. -/
theorem sum_near {ks : List Nat} {u : Rat} {p w x : Nat → Rat} {size : Rat} (hx : ∀ k, -size ≤ x k ∧ x k ≤ size) :
    (u * (ks.map fun k => p k * x k).sum - (ks.map fun k => w k * x k).sum).abs ≤
      (ks.map fun k => (u * p k - w k).abs).sum * size := by
  induction ks with
  | nil => simp [Rat.sub_self]
  | cons k ks ih =>
    have := Rat.mul_le_mul_of_nonneg_left (hx k).1 (Rat.abs_nonneg (x := u * p k - w k))
    have := Rat.mul_le_mul_of_nonneg_left (hx k).2 (Rat.abs_nonneg (x := u * p k - w k))
    have : (u * p k - w k).abs = u * p k - w k ∨ (u * p k - w k).abs = -(u * p k - w k) := by grind [Rat.abs]
    simp only [abs_le, List.map_cons, List.sum_cons] at ih ⊢
    generalize (u * p k - w k).abs = e at *
    rcases this with rfl | rfl <;> grind

theorem near_dot (h : Rounds c i mean) (x : Ints) :
    (c.matrix.unit * mean (fun t => x.at t) - c.matrix.dot i fun t => x.at t).abs ≤ c.matrix.unit * (error c x).at i := by
  have ⟨hi, _, _, p, eq, close⟩ := h
  have pos := c.matrix.unit_pos
  have big := (floor_bounds (magnitude x) pos).2
  have bounded t : -(magnitude x : Rat) ≤ x.at t ∧ (x.at t : Rat) ≤ magnitude x :=
    ⟨Rat.intCast_neg _ ▸ Rat.intCast_le_intCast.2 (le_magnitude x t).1, Rat.intCast_le_intCast.2 (le_magnitude x t).2⟩
  rw [eq, Matrix.dot]
  refine Rat.le_trans (sum_near (size := c.matrix.unit * ((magnitude x / c.matrix.unit : Int) + 1))
    fun k => by have := bounded (c.matrix.columns.at k).toNat; grind) ?_
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_right close (by have := bounded 0; grind)) ?_
  rw [error, at_affine hi, Py.floordiv, Int.fdiv_eq_ediv_of_nonneg _ (Int.le_of_lt pos)]
  simp only [Rat.intCast_add, Rat.intCast_mul, Rat.intCast_zero, Rat.intCast_one]; grind

theorem keeps_expected (h : Rounds c i mean) (v : Bounds) (b : Bool) : Keeps (expected c v) b i (mean (limit v b)) := by
  have hi := h.2.1
  refine ⟨by cases b <;> simp [side, expected] <;> omega, (mul_le_mul_pos (Rat.intCast_pos.2 c.matrix.unit_pos)).1 ?_⟩
  have near := abs_le.1 (near_dot h (side v b))
  have low := product_bounds hi v.low
  have width := product_bounds hi (minus v.high v.low)
  rw [Matrix.dot_minus] at width
  unfold limit
  cases b <;> simp only [side, expected, Bool.false_eq_true, if_true, if_false, score, at_plus, at_minus] at near ⊢
  · rw [at_affine (by simp; omega)]
    simp only [at_plus, Rat.intCast_add, Rat.intCast_mul, Rat.intCast_ofNat]; grind
  · simp only [Rat.intCast_sub]; grind

/-- Whatever passes the span of a row's columns is 0 on those, so it adds nothing to the mean. -/
theorem keeps_mean {α : Type} {xs : List (Rat × α)} {P : α → Prop} {g : α → Nat} (draw : Distribution xs P)
    (h : Rounds c i fun f => expect xs fun o => f (g o)) (v : Bounds) (b clamp : Bool) :
    Keeps (Rounded.mean c v clamp) b i (expect xs fun o => limit v b (g o)) := by
  cases clamp
  · exact keeps_expected h v b
  have ⟨_, hi, columns, p, eq, _⟩ := h
  refine keeps_meet (keeps_expected h v b) ⟨by cases b <;> simp [side, spans] <;> omega, ?_⟩
  generalize ht : score b (limit (spans (picked v c.matrix.columns) c.matrix.starts) b i) = top
  have inside k (hk : k ∈ run c.matrix.starts i) : max 0 (score b (limit v b (c.matrix.columns.at k).toNat) - top) = 0 := by
    have own : Keeps (picked v c.matrix.columns) b k (limit v b (c.matrix.columns.at k).toNat) := by
      simp [Keeps, limit, side_picked, at_take (columns k hk), columns k hk]
    have := (own.spans hi hk).2
    grind
  have none : (expect xs fun o => max 0 (score b (limit v b (g o)) - top)) = 0 := by
    refine (eq fun t => max 0 (score b (limit v b t) - top)).trans ?_
    generalize run c.matrix.starts i = ks at inside
    clear ht eq
    induction ks with
    | nil => rfl
    | cons k ks ih => rw [List.map_cons, List.sum_cons, ih fun j hj => inside j (by simp [hj]), inside k (by simp)]; grind
  have := draw.mono (f := fun o => score b (limit v b (g o)))
    (g := fun o => max 0 (score b (limit v b (g o)) - top) + top) fun _ _ => by grind
  rwa [expect_add, none, draw.const, Rat.zero_add, ← score_expect] at this

/-! ## In the model's own units -/

theorem keeps_iff (hd : 0 < d) : Keeps v b i (d * x) ↔ Bounded d v b i x := by
  have pos := Rat.intCast_pos.2 hd
  have e : limit v b i = d * edge d v b i := by simp only [edge, limit]; grind
  rw [Keeps, Bounded, e, score_mul, score_mul, mul_le_mul_pos pos]

theorem _root_.Spec.Bounded.mono (h : Bounded d v b i x) (le : score b y ≤ score b x) : Bounded d v b i y :=
  ⟨h.1, Rat.le_trans le h.2⟩

theorem _root_.Spec.Bounded.widen (h : Bounded d inner b i x) (hd : 0 < d) (hc : contains outer inner = true) :
    Bounded d outer b i x := (keeps_iff hd).1 (((keeps_iff hd).2 h).widen hc)

theorem _root_.Spec.Bounded.inside (h : Bounded d u b i x) (hd : 0 < d) (e : flagged flags i = true)
    (size : i < (side v b).size) : Bounded d (among flags u v) b i x :=
  (keeps_iff hd).1 (keeps_among size (by simpa [e] using (keeps_iff hd).2 h))

theorem _root_.Spec.Bounded.outside (h : Bounded d v b i x) (hd : 0 < d) (e : flagged flags i = false) :
    Bounded d (among flags u v) b i x := (keeps_iff hd).1 (keeps_among h.1 (by simpa [e] using (keeps_iff hd).2 h))

theorem _root_.Spec.Bounded.discounted (h : Bounded d v b i x) (hd : 0 < d) (hγ : 0 ≤ γ) :
    Bounded d (times (Py.numerator γ) (Py.denominator γ) v) b i (γ * x) :=
  (keeps_iff hd).1 <| (((keeps_iff hd).2 h).times (Rat.intCast_pos.1 (Py.denominator_pos γ)) hγ (Py.numerator_eq γ)).mono
    (by simp only [score_mul]; grind)

theorem _root_.Spec.Bounded.rescaled {e : Int} (h : Bounded d v b i x) (hd : 0 < d) (he : 0 < e) :
    Bounded e (times e d v) b i x := by
  have pd := Rat.intCast_pos.2 hd
  have ratio : (0 : Rat) ≤ e / d := Rat.le_of_lt (Rat.mul_pos (Rat.intCast_pos.2 he) (Rat.inv_pos.2 pd))
  have := ((keeps_iff hd).2 h).times (top := e) hd ratio (by grind)
  exact (keeps_iff he).1 (by rwa [show (e : Rat) / d * (d * x) = e * x by grind] at this)

/-- `V` keeps the bounds on this side, in every state. -/
abbrev Inside (m : Model) (d : Int) (v : Bounds) (b : Bool) (V : Nat → Rat) : Prop := ∀ t < m.length, Bounded d v b t (V t)

theorem inside_edge (size : (side v b).size = m.length) : Inside m d v b (edge d v b) :=
  fun _ ht => ⟨size ▸ ht, Rat.le_refl⟩

theorem worth_eq : worth k γ V action = k * R action + γ * P action V := rfl
theorem worth_one : worth 1 γ V action = Q action γ V := by rw [worth_eq, Q_eq, Rat.one_mul]

theorem bounded_q {clamp : Bool} (h : RoundsAction k r s i action) (hd : 0 < r.scale) (within : Within m.length action) (hγ : 0 ≤ γ)
    (hV : Inside m r.scale v b V) : Bounded r.scale (q_bounds r γ v clamp) b i (worth k γ V action) := by
  have ⟨_, next⟩ := (keeps_mean (g := fun o => o.1.toNat) within h.moves (times (Py.numerator γ) (Py.denominator γ) v) b clamp).mono
      (y := r.scale * (γ * P action V)) <| by
    rw [← P_mul, ← P_mul, P, score_expect, score_expect]
    exact within.mono fun o ho => ((keeps_iff hd).2 ((hV _ (by omega)).discounted hd hγ)).2
  have ⟨size, paid⟩ := (keeps_iff hd).2 (h.pays b)
  refine (keeps_iff hd).1 ?_
  cases b <;> simp only [Keeps, limit, side, q_bounds, Bool.false_eq_true, if_true, if_false, score, size_plus, at_plus,
    Rat.intCast_add, worth_eq, R] at size next paid ⊢ <;> exact ⟨by omega, by grind⟩

@[simp] theorem size_extremes : (side (extremes r q) b).size = r.first_row.size - 1 := by
  cases b <;> simp [side, extremes, spans]

theorem _root_.Spec.Bounded.extremes (hq : Bounded d q b i x) (hd : 0 < d) (h : RoundsAction k r s i action) :
    Bounded d (extremes r q) b s x := (keeps_iff hd).1 (((keeps_iff hd).2 hq).spans h.own.1 h.own.2)

theorem bounded_others {far : Int} (hq : Bounded d q b i x) (hd : 0 < d) (h : RoundsAction k r s i action)
    (e : flagged flags i = false) : Bounded d (others r q flags far) b s x := (hq.outside hd e).extremes hd h

theorem _root_.Spec.Bounded.picked {places : Ints} (h : Bounded d v b (places.at i).toNat x) (hi : i < places.size) :
    Bounded d (picked v places) b i x :=
  ⟨by simpa [side_picked] using hi, by simpa only [edge, side_picked, at_take hi] using h.2⟩

theorem _root_.Spec.Bounded.same_side (h : Bounded d u b i x) (e : side v b = side u b) : Bounded d v b i x := by
  simpa only [Bounded, edge, e] using h

/-- On this side, `w` bounds one step of `π` that is followed by any values within `v`. -/
def Steps (k γ : Rat) (m : Model) (d : Int) (v w : Bounds) (b : Bool) (π : Policy) : Prop :=
  ∀ V : Nat → Rat, Inside m d v b V → ∀ h s, nth m s ≠ [] → Distribution (π h s) (· < (nth m s).length) →
    Bounded d w b s (expect (π h s) fun a => worth k γ V (nth (nth m s) a))

theorem lead_sound (hd : 0 < d) (ahead : flagged (lead b v u) s = true) (hx : Bounded d v (!b) s x)
    (hy : Bounded d u b s y) : score b y < score b x := by
  have hx := ((keeps_iff hd).2 hx).2
  have hy := ((keeps_iff hd).2 hy).2
  refine (Rat.mul_lt_mul_left (Rat.intCast_pos.2 hd)).1 ?_
  have := Rat.intCast_pos.2 (of_decide_eq_true ahead)
  cases b <;> simp [lead, limit, side] at hx hy this ⊢ <;> grind

end Kernel.Rounded
