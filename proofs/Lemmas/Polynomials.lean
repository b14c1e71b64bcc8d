import Kernel.Polynomials
import Lemmas.Builtins
import Spec.Pieces

/-! The kernel's arithmetic on polynomials, and why Bernstein coefficients of one sign give a polynomial that sign. -/
namespace Kernel.Polynomials
open Spec
variable {p q : List Rat} {a b c t X Y : Rat} {low high : Rat × Rat}

/-- Yⁿ p(X/Y), which has a value at the infinities too. -/
def form : List Rat → Rat → Rat → Rat
  | [], _, _ => 0
  | c :: p, X, Y => c * X ^ p.length + Y * form p X Y

theorem form_scaled (p : List Rat) (t k : Rat) : k * form p (k * t) k = k ^ p.length * valueAt p t := by
  have power (n : Nat) : (k * t) ^ n = k ^ n * t ^ n := by induction n <;> grind
  induction p <;> simp only [form, valueAt, List.length_cons, Rat.pow_succ, power] <;> grind

theorem form_one (p : List Rat) (t : Rat) : form p t 1 = valueAt p t := by
  induction p <;> simp [form, valueAt, *]

theorem form_snoc : form (p ++ [c]) X Y = X * form p X Y + c * Y ^ p.length := by
  induction p <;> simp [form, Rat.pow_succ, *] <;> grind

theorem form_zip (a : Rat) (h : p.length = q.length) :
    form ((p.zip q).map fun x => a * x.1 + x.2) X Y = a * form p X Y + form q X Y := by
  induction p generalizing q with
  | nil => cases q <;> simp_all [form, Rat.add_zero]
  | cons c p ih => cases q with
    | nil => simp at h
    | cons d q => replace h : p.length = q.length := by simpa using h
                  simp [form, ih h, h]; grind

theorem valueAt_zeros (h : ∀ c ∈ p, c = 0) : valueAt (p ++ q) t = valueAt q t := by
  induction p <;> simp_all [valueAt, Rat.zero_add]

theorem padded_eq (p : List Rat) (n : Nat) : padded p n = List.replicate (n - p.length) 0 ++ p := by
  show (if decide (Py.len p ≥ n) then p else (Py.range (n + -Py.len p)).map (fun _ => 0) ++ p) = _
  have : ((n : Int) + -p.length).toNat = n - p.length := by omega
  simp [Py.range, List.map_const', Function.comp_def, this]; omega

theorem valueAt_plus : valueAt (plus p q) t = valueAt p t + valueAt q t := by
  have := form_zip (X := t) (Y := 1) (p := padded p q.length) (q := padded q p.length) 1 (by simp [padded_eq]; omega)
  have same (p : List Rat) (n : Nat) : valueAt (padded p n) t = valueAt p t := by
    rw [padded_eq, valueAt_zeros fun _ => List.eq_of_mem_replicate]
  simp only [form_one, Rat.one_mul, same] at this
  exact this

theorem valueAt_scaled : valueAt (q.map (c * ·)) t = c * valueAt q t := by
  induction q <;> simp [valueAt, *] <;> grind

theorem valueAt_times : valueAt (times p q) t = valueAt p t * valueAt q t := by
  have multiple (c : Rat) : valueAt (if Py.eq c 0 then [] else if Py.eq c 1 then q else q.map (c * ·)) t = c * valueAt q t := by
    split
    · simp_all [valueAt]
    · split <;> simp_all [valueAt_scaled]
  have step (total first : List Rat) :
      valueAt (if Py.eq (Py.len total) 0 then first else plus (total ++ [0]) first) t = t * valueAt total t + valueAt first t := by
    cases total with
    | nil => simp [valueAt, Rat.zero_add]
    | cons => rw [if_neg (by simp; omega), valueAt_plus, ← form_one, form_snoc, form_one]; grind
  suffices ∀ start, valueAt (p.foldl (fun total c =>
      let multiple := if Py.eq c 0 then [] else if Py.eq c 1 then q else q.map (c * ·)
      if Py.eq (Py.len total) 0 then multiple else plus (total ++ [0]) multiple) start) t =
      valueAt start t * t ^ p.length + valueAt p t * valueAt q t from
    (this []).trans (by simp [valueAt, Rat.zero_add])
  induction p with
  | nil => simp [valueAt, Rat.add_zero]
  | cons c p ih =>
    intro start
    rw [List.foldl_cons, ih, step, multiple]
    clear ih step multiple
    simp only [valueAt, List.length_cons, Rat.pow_succ]; grind

theorem valueAt_product {factors : List (List Rat)} :
    valueAt (product factors) t = (factors.map (valueAt · t)).prod := by
  suffices ∀ start, valueAt (factors.foldl (fun total p =>
      if decide (Py.len p < Py.len total) then times p total else times total p) start) t =
      valueAt start t * (factors.map (valueAt · t)).prod from (this [1]).trans (by simp [valueAt, Rat.add_zero])
  induction factors with
  | nil => simp
  | cons p factors ih => intro start; rw [List.foldl_cons, ih]; split <;> simp only [valueAt_times, List.map_cons, List.prod_cons] <;> grind

theorem valueAt_combination {terms : List (List Rat × List Rat)} :
    valueAt (combination terms) t = (terms.map fun x => valueAt x.1 t * valueAt x.2 t).sum := by
  suffices ∀ start, valueAt (terms.foldl (fun total x => plus total (times x.1 x.2)) start) t =
      valueAt start t + (terms.map fun x => valueAt x.1 t * valueAt x.2 t).sum from
    (this []).trans (Rat.zero_add _)
  induction terms with
  | nil => simp [Rat.add_zero]
  | cons x terms ih =>
    intro start
    rw [List.foldl_cons, ih, valueAt_plus]
    simp [valueAt_times, Rat.add_assoc]

theorem value_at_sound : 0 < (value_at p t).2 ∧ (value_at p t).1 = valueAt p t * (value_at p t).2 := by
  let step (s : Rat × Rat) (c : Rat) : Rat × Rat :=
    (s.1 * Py.denominator t, s.2 * Py.numerator t + c * (s.1 * Py.denominator t))
  suffices ∀ (s : Rat × Rat) (v : Rat), 0 < s.1 → s.2 = v * s.1 →
      0 < (p.foldl step s).1 ∧ (p.foldl step s).2 = (v * t ^ p.length + valueAt p t) * (p.foldl step s).1 by
    have := this (1, 0) 0 (by decide) (by simp)
    rwa [Rat.zero_mul, Rat.zero_add] at this
  induction p with
  | nil => simp +contextual [valueAt, Rat.add_zero]
  | cons c p ih =>
    intro s v pos same
    have := ih (step s c) (v * t + c) (Rat.mul_pos pos (Py.denominator_pos t)) (by simp only [step, Py.numerator_eq, same]; grind)
    refine ⟨this.1, this.2.trans ?_⟩
    simp only [List.foldl_cons, valueAt, List.length_cons, Rat.pow_succ]; congr 1; grind

/-- The result is listed from the constant up, which swaps X and Y. -/
theorem form_shifted : form (shifted p a b) Y X = form p (X + a * Y) (b * Y) := by
  suffices ∀ (power : Rat) (total : List Rat), form (p.foldl (fun (s : Rat × List Rat) c =>
      (s.1 * b, ((s.2 ++ [0]).zip (c * s.1 :: s.2)).map fun (x : Rat × Rat) => a * x.1 + x.2)) (power, total)).2 Y X =
      form total Y X * (X + a * Y) ^ p.length + power * Y ^ total.length * form p (X + a * Y) (b * Y) from
    (this 1 []).trans (by simp [form, Rat.zero_add])
  induction p with
  | nil => simp [form, Rat.add_zero]
  | cons c p ih =>
    intro power total
    rw [List.foldl_cons, ih, form_zip a (by simp), form_snoc]
    simp [form, Rat.pow_succ]; grind

theorem form_nonneg (h : ∀ c ∈ p, 0 ≤ c) (hX : 0 ≤ X) (hY : 0 ≤ Y) : 0 ≤ form p X Y := by
  induction p with
  | nil => exact Rat.le_refl
  | cons c p ih =>
    rw [List.forall_mem_cons] at h
    exact Rat.add_nonneg (Rat.mul_nonneg h.1 (Rat.pow_nonneg hX)) (Rat.mul_nonneg hY (ih h.2))

theorem form_pos (h : ∀ c ∈ p, 0 ≤ c) (some : ∃ c ∈ p, 0 < c) (hX : 0 < X) (hY : 0 < Y) : 0 < form p X Y := by
  induction p with
  | nil => simp at some
  | cons c p ih =>
    rw [List.forall_mem_cons] at h
    have := Rat.mul_nonneg h.1 (Rat.le_of_lt (Rat.pow_pos (n := p.length) hX))
    have := Rat.mul_nonneg (Rat.le_of_lt hY) (form_nonneg h.2 (Rat.le_of_lt hX) (Rat.le_of_lt hY))
    rw [form]
    rcases (by simpa using some : 0 < c ∨ ∃ c ∈ p, 0 < c) with pos | some
    · have := Rat.mul_pos pos (Rat.pow_pos (n := p.length) hX); grind
    · have := Rat.mul_pos hY (ih h.2 some); grind

theorem sign_of_form {k : Rat} (hk : 0 < k) :
    (0 ≤ form p (k * t) k → 0 ≤ valueAt p t) ∧ (0 < form p (k * t) k → 0 < valueAt p t) := by
  have pos := Rat.pow_pos (n := p.length) hk
  refine ⟨fun h => (mul_le_mul_pos pos).1 ?_, fun h => (Rat.mul_pos_iff_of_pos_left pos).1 ?_⟩ <;> rw [← form_scaled]
  · simpa using Rat.mul_nonneg (Rat.le_of_lt hk) h
  · exact Rat.mul_pos hk h

theorem backwards_eq (p : List Rat) : backwards p = p.reverse := by
  refine List.ext_getElem (by simp [backwards, Py.range]) fun j _ h => ?_
  rw [List.length_reverse] at h
  have : (p.length : Int) + -1 + -j = (p.length - 1 - j : Nat) := by omega
  simp only [backwards, Py.range, Py.len_def, List.getElem_map, List.getElem_range, this, Py.get_nat, List.getElem_reverse]
  simp [nth, show p.length - 1 - j < p.length by omega]

theorem form_backwards : form (backwards p) Y X = form p X Y := by
  rw [backwards_eq]
  induction p <;> simp [form, form_snoc, *] <;> grind

/-- One term of Abel's test. Its state is (holds, once, power, thrice, twice). -/
def abel (a b : Rat) (s : Bool × Rat × Rat × Rat × Rat) (c : Rat) : Bool × Rat × Rat × Rat × Rat :=
  let once := a * s.2.1 + c * s.2.2.1
  let twice := a * s.2.2.2.2 + once
  let thrice := a * s.2.2.2.1 + twice
  (s.1 && decide (thrice ≥ 0), once, s.2.2.1 * b, thrice, twice)

theorem abel_holds {s : Bool × Rat × Rat × Rat × Rat} (h : (p.foldl (abel a b) s).1 = true) : s.1 = true := by
  induction p generalizing s with
  | nil => exact h
  | cons c p ih => exact (Bool.and_eq_true _ _ ▸ ih h).1

/-- With v = aα/(β + aα), the terms so far are at least vⁿ ((1 − v)² thrice + v (1 − v) twice + v once). -/
def tail (a α β : Rat) (s : Bool × Rat × Rat × Rat × Rat) : Rat :=
  β * β * s.2.2.2.1 + a * α * β * s.2.2.2.2 + a * α * (β + a * α) * s.2.1

theorem abel_bound {α β m sum : Rat} {s : Bool × Rat × Rat × Rat × Rat} (hα : 0 ≤ α) (hβ : 0 ≤ β) (hZ : 0 ≤ β + a * α)
    (hm : 0 ≤ m) (h : (p.foldl (abel a b) s).1 = true) (sign : s.1 = true → 0 ≤ s.2.2.2.1)
    (bound : m * tail a α β s ≤ (β + a * α) * (β + a * α) * sum) :
    m * α ^ p.length * tail a α β (p.foldl (abel a b) s) ≤ (β + a * α) * (β + a * α) *
      (sum * (β + a * α) ^ p.length + m * α * s.2.2.1 * form p (β + a * α) (b * α)) := by
  induction p generalizing s m sum with
  | nil => simp [form]; grind
  | cons c p ih =>
    have spare := Rat.mul_nonneg (Rat.mul_nonneg (Rat.mul_nonneg (Rat.mul_nonneg hm hβ) hβ) hβ) (sign (abel_holds h))
    have grown := Rat.mul_le_mul_of_nonneg_left bound hZ
    have := ih (s := abel a b s c) (m := m * α) (sum := sum * (β + a * α) + m * α * s.2.2.1 * c) (Rat.mul_nonneg hm hα) h
      (by simp [abel]) (by clear ih h bound sign; simp only [tail, abel] at grown ⊢; grind)
    rw [show (abel a b s c).2.2.1 = s.2.2.1 * b from rfl] at this
    simp only [List.foldl_cons, List.length_cons, Rat.pow_succ, form]
    clear ih spare grown bound sign h
    grind

/-- A form that is at least 0 for weights that are, and positive for positive weights. -/
def Signed (α β x : Rat) : Prop := (0 ≤ α → 0 ≤ β → 0 ≤ x) ∧ (0 < α → 0 < β → 0 < x)

theorem sums_sound {α β : Rat} (h : has_positive_sums q a b = true) (ha : 0 ≤ a) (hZ : 0 < β + a * α) :
    Signed α β (form q (β + a * α) (b * α)) := by
  change (let s := q.foldl (abel a b) (true, 0, 1, 0, 0)
    s.1 && decide (s.2.1 ≥ 0) && decide (s.2.2.2.2 ≥ 0) && decide (s.2.2.2.1 > 0)) = true at h
  simp only [Bool.and_eq_true, decide_eq_true_eq] at h
  obtain ⟨⟨⟨holds, once⟩, twice⟩, thrice⟩ := h
  cases q with
  | nil => exact absurd thrice (by simp)
  | cons c q =>
    rw [List.foldl_cons] at holds once twice thrice
    have square := Rat.mul_pos hZ hZ
    have key (hα : 0 ≤ α) (hβ : 0 ≤ β) : α ^ q.length * (β * β * (q.foldl (abel a b) (abel a b (true, 0, 1, 0, 0) c)).2.2.2.1) ≤
        (β + a * α) * (β + a * α) * form (c :: q) (β + a * α) (b * α) := by
      have bound := abel_bound (m := 1) (sum := c) hα hβ (Rat.le_of_lt hZ) (by decide) holds (by simp [abel])
        (by simp only [tail, abel]; grind)
      have step := Rat.mul_nonneg ha hα
      have rest := Rat.mul_nonneg (Rat.pow_nonneg (n := q.length) hα) (Rat.add_nonneg
        (Rat.mul_nonneg (Rat.mul_nonneg step hβ) twice) (Rat.mul_nonneg (Rat.mul_nonneg step (Rat.le_of_lt hZ)) once))
      rw [show (abel a b (true, 0, 1, 0, 0) c).2.2.1 = 1 * b from rfl, tail] at bound
      rw [form]
      generalize q.foldl (abel a b) (abel a b (true, 0, 1, 0, 0) c) = s at bound rest ⊢
      clear holds once twice thrice square step
      grind
    refine ⟨fun hα hβ => (mul_le_mul_pos square).1 ?_, fun hα hβ => (Rat.mul_pos_iff_of_pos_left square).1 ?_⟩
    · rw [Rat.mul_zero]
      exact Rat.le_trans (Rat.mul_nonneg (Rat.pow_nonneg hα) (Rat.mul_nonneg (Rat.mul_nonneg hβ hβ) (Rat.le_of_lt thrice))) (key hα hβ)
    · exact Std.lt_of_lt_of_le (Rat.mul_pos (Rat.pow_pos hα) (Rat.mul_pos (Rat.mul_pos hβ hβ) thrice))
        (key (Rat.le_of_lt hα) (Rat.le_of_lt hβ))

/-- If (t, 1) is a combination of the two ends with weights that aren't negative, p(t) has the sign that was found. -/
theorem from_sound {α β w : Rat} (h : is_positive_from p low high = true) (hb : 0 < low.2) (hd : 0 ≤ high.2) (hw : 0 < w)
    (top : β * low.1 + α * high.1 = w * t) (bottom : β * low.2 + α * high.2 = w) : Signed α β (valueAt p t) := by
  obtain ⟨⟨a, b⟩, c, d⟩ := low, high
  dsimp only at hb hd top bottom
  simp only [is_positive_from, Bool.or_eq_true] at h
  generalize hq : (if (Py.eq a 0 && Py.eq b 1) = true then backwards p else shifted p a b) = q at h
  have expanded X Y : form q Y X = form p (X + a * Y) (b * Y) := by
    subst hq; split
    · simp_all [form_backwards, Rat.add_zero]
    · exact form_shifted
  have same : form q (b * β + d * α) ((c * b + -(a * d)) * α) = form p (b * w * t) (b * w) := by
    rw [expanded]; clear hq h expanded; congr 1 <;> grind
  have signed : Signed α (b * β) (form q (b * β + d * α) ((c * b + -(a * d)) * α)) := by
    rcases h with h | h
    · exact sums_sound h hd (by clear same expanded hq; grind)
    · simp only [are_positive, Bool.and_eq_true, Py.all_map, Py.any_map, decide_eq_true_eq] at h
      rw [← form_shifted]
      exact ⟨form_nonneg h.1, form_pos h.1 h.2⟩
  have sign := same ▸ sign_of_form (p := p) (t := t) (Rat.mul_pos hb hw)
  exact ⟨fun hα hβ => sign.1 (signed.1 hα (Rat.mul_nonneg (Rat.le_of_lt hb) hβ)),
    fun hα hβ => sign.2 (signed.2 hα (Rat.mul_pos hb hβ))⟩

theorem is_below_iff : is_below low high = true ↔ 0 ≤ low.2 ∧ 0 ≤ high.2 ∧ low.1 * high.2 < high.1 * low.2 := by
  simp only [is_below, Py.first_pair, Py.second_pair, Bool.and_eq_true, decide_eq_true_eq, and_assoc, ge_iff_le]

/-- Whatever is at least `high` is above `low`, and whatever is at most `low` is below `high`. -/
theorem is_below_sound (h : is_below low high = true) :
    (high.1 ≤ t * high.2 → low.1 < t * low.2) ∧ (t * low.2 ≤ low.1 → t * high.2 < high.1) := by
  have ⟨hb, hd, lt⟩ := is_below_iff.1 h
  refine ⟨fun le => Rat.not_le.1 fun ge => ?_, fun ge => Rat.not_le.1 fun le => ?_⟩ <;>
  · have := Rat.mul_le_mul_of_nonneg_left le hb
    have := Rat.mul_le_mul_of_nonneg_left ge hd
    grind

theorem is_at_most_sound (h : is_at_most low high = true) : low = high ∨ is_below low high = true := by
  simpa only [is_at_most, Py.first_pair, Py.second_pair, Py.eq_def, Bool.or_eq_true, Bool.and_eq_true,
    decide_eq_true_eq, Prod.ext_iff] using h

/-- p is at least 0 from `low` to `high`, and positive strictly between them. -/
def Positive (p : List Rat) (low high : Rat × Rat) (t : Rat) : Prop :=
  (InRange low high t → 0 ≤ valueAt p t) ∧ (StrictlyInRange low high t → 0 < valueAt p t)

theorem segment_sound (h : is_positive_on_segment p low high = true) : is_below low high = true ∧ Positive p low high t := by
  simp only [is_positive_on_segment, Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq, Py.first_pair, Py.second_pair] at h
  obtain ⟨below, h⟩ := h
  have ⟨hb, hd, lt⟩ := is_below_iff.1 below
  have hw : 0 < high.1 * low.2 - low.1 * high.2 := by clear h; grind
  refine ⟨below, ?_⟩
  simp only [Positive, InRange, StrictlyInRange]
  rcases h with ⟨nonneg, h⟩ | h
  · have product := Rat.mul_nonneg nonneg hd
    have finite : 0 < low.2 := Rat.lt_of_le_of_ne hb fun e => by rw [← e] at lt; grind
    have top : 0 < high.1 := (Rat.mul_pos_iff_of_pos_right finite).1 (by grind)
    have : Signed t (high.1 - t * high.2) (valueAt p t) :=
      from_sound (low := (0, 1)) (high := high) (w := high.1) (by simp [is_positive_from, Rat.add_zero, h])
        (by decide) hd top (by grind) (by grind)
    exact ⟨fun _ => this.1 ((mul_le_mul_pos finite).1 (by grind)) (by grind),
      fun _ => this.2 ((Rat.mul_pos_iff_of_pos_right finite).1 (by grind)) (by grind)⟩
  by_cases finite : 0 < low.2 <;> simp only [gt_iff_lt, finite, if_true, if_false] at h
  · have := from_sound (t := t) (α := t * low.2 - low.1) (β := high.1 - t * high.2) h finite hd hw (by grind) (by grind)
    exact ⟨fun _ => this.1 (by grind) (by grind), fun _ => this.2 (by grind) (by grind)⟩
  · have zero : low.2 = 0 := by grind
    have finite : 0 < high.2 := Rat.lt_of_le_of_ne hd fun e => by simp [zero, ← e] at lt
    have := from_sound (t := t) (β := t * low.2 - low.1) (α := high.1 - t * high.2) h finite hb hw (by grind) (by grind)
    exact ⟨fun _ => this.1 (by grind) (by grind), fun _ => this.2 (by grind) (by grind)⟩

theorem positive_at_cut (below : is_below low high = true) (h : 0 < nth (shifted p high.1 high.2) 0)
    (at_cut : t * high.2 = high.1) : 0 < valueAt p t := by
  have ⟨_, hd, lt⟩ := is_below_iff.1 below
  have first (q : List Rat) : form q 1 0 = nth q 0 := by
    have one (n : Nat) : (1 : Rat) ^ n = 1 := by induction n <;> grind
    cases q <;> simp [form, nth, one, Rat.add_zero]; rfl
  rw [← first, form_shifted, Rat.zero_add, Rat.mul_one, Rat.mul_one, ← at_cut, Rat.mul_comm] at h
  exact (sign_of_form (Rat.lt_of_le_of_ne hd fun e => by simp [← at_cut, ← e] at lt)).2 h

theorem segments_sound {cuts : List (Rat × Rat)}
    (each : ∀ x ∈ (low :: cuts).zip (cuts ++ [high]), is_positive_on_segment p x.1 x.2 = true)
    (at_cuts : ∀ x ∈ cuts, 0 < nth (shifted p x.1 x.2) 0) : Positive p low high t := by
  induction cuts generalizing low with
  | nil => exact (segment_sound (each (low, high) (by simp))).2
  | cons cut cuts ih =>
    rw [List.cons_append, List.zip_cons_cons, List.forall_mem_cons] at each
    rw [List.forall_mem_cons] at at_cuts
    have ⟨below, before⟩ := segment_sound (t := t) each.1
    have after := ih each.2 at_cuts.2
    have := positive_at_cut (t := t) below at_cuts.1
    simp only [Positive, InRange, StrictlyInRange] at before after this ⊢
    clear ih each at_cuts
    grind

theorem is_positive_sound {cover : Cover} (h : is_positive p cover low high = true) : Positive p low high t := by
  simp only [is_positive, Bool.and_eq_true, Py.all_map, decide_eq_true_eq, Py.first_list] at h
  obtain ⟨⟨⟨lower, upper⟩, each⟩, at_cuts⟩ := h
  have wider := segments_sound (t := t) each at_cuts
  have lower := (is_at_most_sound lower).imp_right fun h => (is_below_sound (t := t) h).1
  have upper := (is_at_most_sound upper).imp_right fun h => (is_below_sound (t := t) h).2
  simp only [Positive, InRange, StrictlyInRange] at wider ⊢
  clear each at_cuts
  grind

end Kernel.Polynomials
