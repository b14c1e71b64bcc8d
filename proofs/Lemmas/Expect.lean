import Spec.Model

/-! Expectations, scores and a little arithmetic. -/
namespace Spec
variable {α β : Type} {d : List (Rat × α)} {p : α → Prop} {f g : α → Rat}

@[simp] theorem expect_nil : expect [] f = 0 := rfl
@[simp] theorem expect_cons {x : Rat × α} : expect (x :: d) f = x.1 * f x.2 + expect d f := by simp [expect]

theorem expect_single (a : α) : expect [(1, a)] f = f a := by simp [Rat.add_zero]

theorem expect_append {e : List (Rat × α)} : expect (d ++ e) f = expect d f + expect e f := by
  induction d <;> simp <;> grind

theorem expect_add : expect d (fun a => f a + g a) = expect d f + expect d g := by
  induction d <;> simp <;> grind

theorem expect_sub : expect d (fun a => f a - g a) = expect d f - expect d g := by
  induction d <;> simp <;> grind

theorem expect_mul (c : Rat) : expect d (fun a => c * f a) = c * expect d f := by
  induction d <;> simp <;> grind

theorem expect_neg : expect d (fun a => -f a) = -expect d f := by
  induction d <;> simp <;> grind

theorem expect_div (c : Rat) : expect d (fun a => f a / c) = expect d f / c := by
  induction d <;> simp <;> grind

theorem expect_congr (h : ∀ x ∈ d, f x.2 = g x.2) : expect d f = expect d g := by
  induction d <;> simp <;> grind

/-- Only cases of positive probability count. -/
theorem expect_le_expect (hd : ∀ x ∈ d, 0 ≤ x.1) (h : ∀ x ∈ d, 0 < x.1 → f x.2 ≤ g x.2) :
    expect d f ≤ expect d g := by
  induction d with
  | nil => simp
  | cons x d ih =>
    have := ih (by grind) (by grind)
    have : x.1 * f x.2 ≤ x.1 * g x.2 := by
      by_cases hx : x.1 = 0
      · simp [hx]
      · exact Rat.mul_le_mul_of_nonneg_left (by grind) (by grind)
    simp; grind

theorem Distribution.const (hd : Distribution d p) (c : Rat) : expect d (fun _ => c) = c := by
  simpa [hd.2] using expect_mul (d := d) (f := fun _ => 1) c

theorem Distribution.mono (hd : Distribution d p) (h : ∀ a, p a → f a ≤ g a) : expect d f ≤ expect d g :=
  expect_le_expect (fun x hx => (hd.1 x hx).1) fun x hx _ => h _ (hd.1 x hx).2

theorem Distribution.congr (hd : Distribution d p) (h : ∀ a, p a → f a = g a) : expect d f = expect d g :=
  expect_congr fun x hx => h _ (hd.1 x hx).2

theorem Distribution.le (hd : Distribution d p) {c : Rat} (h : ∀ a, p a → f a ≤ c) : expect d f ≤ c := by
  simpa [hd.const] using hd.mono (g := fun _ => c) h

theorem Distribution.ge (hd : Distribution d p) {c : Rat} (h : ∀ a, p a → c ≤ f a) : c ≤ expect d f := by
  simpa [hd.const] using hd.mono (f := fun _ => c) h

theorem Distribution.single {a : α} (h : p a) : Distribution [(1, a)] p :=
  ⟨by simp [h]; decide, expect_single a⟩

@[simp] theorem score_false (x : Rat) : score false x = x := rfl
@[simp] theorem score_true (x : Rat) : score true x = -x := rfl
@[simp] theorem score_zero (b : Bool) : score b 0 = 0 := by cases b <;> simp
theorem score_add (b : Bool) (x y : Rat) : score b (x + y) = score b x + score b y := by grind [score]
theorem score_sub (b : Bool) (x y : Rat) : score b (x - y) = score b x - score b y := by grind [score]
theorem score_mul (b : Bool) (c x : Rat) : score b (c * x) = c * score b x := by grind [score]
theorem score_not (b : Bool) (x : Rat) : score (!b) x = -score b x := by cases b <;> simp
theorem score_inj {b : Bool} {x y : Rat} : score b x = score b y ↔ x = y := by grind [score]

theorem score_expect (b : Bool) : score b (expect d f) = expect d fun a => score b (f a) := by
  cases b <;> simp [expect_neg]

theorem abs_le {x c : Rat} : x.abs ≤ c ↔ -c ≤ x ∧ x ≤ c := by grind [Rat.abs]

/-- A bound in both directions. -/
theorem abs_le_iff_score {x y c : Rat} : (x - y).abs ≤ c ↔ ∀ b, score b x ≤ score b y + c := by
  simp [abs_le]; grind

theorem mul_le_mul_pos {c x y : Rat} (hc : 0 < c) : c * x ≤ c * y ↔ x ≤ y :=
  ⟨(Rat.le_of_mul_le_mul_left · hc), (Rat.mul_le_mul_of_nonneg_left · (Rat.le_of_lt hc))⟩

theorem mul_nonpos_pos {c x : Rat} (hc : 0 < c) : c * x ≤ 0 ↔ x ≤ 0 := by
  simpa using mul_le_mul_pos (x := x) (y := 0) hc

theorem mul_eq_zero_pos {c x : Rat} (hc : 0 < c) : c * x = 0 ↔ x = 0 := by grind

/-! ## Lists -/

theorem nth_eq_getElem [Inhabited α] {xs : List α} {i : Nat} (h : i < xs.length) : nth xs i = xs[i] := by
  simp [nth, h]

theorem nth_of_le [Inhabited α] {xs : List α} {i : Nat} (h : xs.length ≤ i) : nth xs i = default := by
  simp [nth, h]

theorem nth_mem [Inhabited α] {xs : List α} {i : Nat} (h : i < xs.length) : nth xs i ∈ xs := by
  simp [nth_eq_getElem h]

theorem mem_iff_nth [Inhabited α] {xs : List α} {x : α} : x ∈ xs ↔ ∃ i < xs.length, nth xs i = x := by
  rw [List.mem_iff_getElem]
  exact exists_congr fun i => ⟨fun ⟨h, e⟩ => ⟨h, nth_eq_getElem h ▸ e⟩, fun ⟨h, e⟩ => ⟨h, nth_eq_getElem h ▸ e⟩⟩

theorem forall_mem_iff_nth [Inhabited α] {xs : List α} : (∀ x ∈ xs, p x) ↔ ∀ i < xs.length, p (nth xs i) :=
  ⟨fun h _ hi => h _ (nth_mem hi), fun h _ hx => have ⟨i, hi, e⟩ := mem_iff_nth.1 hx; e ▸ h i hi⟩

theorem nth_map [Inhabited α] [Inhabited β] {xs : List α} {i : Nat} {f : α → β} (h : i < xs.length) :
    nth (xs.map f) i = f (nth xs i) := by
  simp [nth, h]

theorem lt_of_nth_ne_nil {xs : List (List α)} {i : Nat} (h : nth xs i ≠ []) : i < xs.length :=
  Nat.lt_of_not_le fun hi => h (nth_of_le hi)

/-- A function on finitely many states is bounded. -/
theorem exists_bound (f : Nat → Rat) (n : Nat) : ∃ c : Rat, 0 ≤ c ∧ ∀ s < n, (f s).abs ≤ c := by
  induction n with
  | zero => exact ⟨0, by simp⟩
  | succ n ih => obtain ⟨c, _, _⟩ := ih; exact ⟨max c (f n).abs, by grind, by grind⟩

/-! ## One step of a model -/

/-- The expected next `V`. -/
def P (action : Action) (V : Nat → Rat) : Rat := expect action fun o => V o.1.toNat

/-- The expected reward. -/
def R (action : Action) : Rat := expect action (·.2)

theorem Q_eq (action : Action) (γ : Rat) (V : Nat → Rat) : Q action γ V = R action + γ * P action V := by
  simp [Q, R, P, expect_add, expect_mul]

theorem P_over (action : Action) (x : List Rat) (d : Int) : P action (over x d) = P action (nth x) / d :=
  expect_div _

/-- `action` is a distribution over `n` states. -/
abbrev Within (n : Nat) (action : Action) : Prop := Distribution action fun o => 0 ≤ o.1 ∧ o.1 < n

theorem Valid.within {m : Model} (hm : Valid m) {s a : Nat} (ha : a < (nth m s).length) :
    Within m.length (nth (nth m s) a) := hm s _ (nth_mem ha)

/-- Behind monotonicity, contraction and every bound: U ≤ V + c gives Q U ≤ Q V + γc. -/
theorem Q_le {n : Nat} {action : Action} (ha : Within n action) {γ c : Rat} (hγ : 0 ≤ γ) {b : Bool}
    {U V : Nat → Rat} (h : ∀ t < n, score b (U t) ≤ score b (V t) + c) :
    score b (Q action γ U) ≤ score b (Q action γ V) + γ * c := by
  rw [Q, Q, score_expect, score_expect, ← ha.const (γ * c), ← expect_add]
  refine ha.mono fun o ho => ?_
  have := Rat.mul_le_mul_of_nonneg_left (h o.1.toNat (by omega)) hγ
  simp only [score_add, score_mul]; grind

theorem Q_congr {n : Nat} {action : Action} (ha : Within n action) {γ : Rat} {U V : Nat → Rat}
    (h : ∀ t < n, U t = V t) : Q action γ U = Q action γ V :=
  ha.congr fun o ho => by rw [h _ (by omega)]

end Spec
