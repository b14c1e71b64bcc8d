import Kernel.Variance
import Lemmas.Bellman
import Lemmas.Ranking
import Lemmas.Sums
import Spec.Variance

/-! Sobel's equation, by way of the second moment. -/
namespace Kernel.Variance
open Spec
variable {γ : Rat} {final V W : Nat → Rat} {n s : Nat} {steps : List Chain} {chain : Chain} {action : Action} {c : Spread}

/-- The expected square of the return, if after the action it has the mean `V` and the expected square `M`. -/
def square (action : Action) (γ : Rat) (V M : Nat → Rat) : Rat :=
  expect action fun o => o.2 * o.2 + 2 * γ * o.2 * V o.1.toNat + γ * γ * M o.1.toNat

/-- The right side of Sobel's equation. -/
def sobel (action : Action) (γ : Rat) (V W : Nat → Rat) (mean : Rat) : Rat :=
  expect action (fun o => (o.2 + γ * V o.1.toNat - mean) * (o.2 + γ * V o.1.toNat - mean)) + γ * γ * P action W

theorem sobel_eq (ha : Within n action) : sobel action γ V W (Q action γ V) =
    square action γ V (fun t => W t + V t * V t) - Q action γ V * Q action γ V := by
  have (x : Rat) : sobel action γ V W x = square action γ V (fun t => W t + V t * V t) - 2 * x * Q action γ V +
      x * x * expect action fun _ => 1 := by
    simp only [sobel, square, Q, P, ← expect_mul, ← expect_add, ← expect_sub]
    exact expect_congr fun _ _ => by grind
  rw [this, ha.2]; grind

theorem within (h : ValidChain n chain) (hs : s < n) : Within n (nth chain s) := h.2 _ (nth_mem (h.1 ▸ hs))

/-- The expected square of the return. -/
def squareOf (γ : Rat) (final : Nat → Rat) (steps : List Chain) (s : Nat) : Rat := ofReturn γ final steps s fun g => g * g

theorem quadratic (h : ∀ chain ∈ steps, ValidChain n chain) (hs : s < n) (a b c : Rat) {f : Rat → Rat}
    (hf : ∀ g, f g = a + b * g + c * (g * g)) :
    ofReturn γ final steps s f = a + b * meanOf γ final steps s + c * squareOf γ final steps s := by
  induction steps generalizing s a b c f with
  | nil => exact hf _
  | cons chain later ih =>
    rw [List.forall_mem_cons] at h
    have ha := within h.1 hs
    rw [← ha.const a]
    simp only [meanOf, squareOf, ofReturn, ← expect_mul, ← expect_add]
    refine ha.congr fun o ho => ?_
    have ht : o.1.toNat < n := by omega
    rw [ih h.2 ht (a + b * o.2 + c * o.2 * o.2) (b * γ + 2 * c * o.2 * γ) (c * γ * γ) (f := fun g => f (o.2 + γ * g))
        (by intro g; rw [hf]; clear ih hf h; grind),
      ih h.2 ht o.2 γ 0 (f := fun g => id (o.2 + γ * g)) (by clear ih hf h; grind),
      ih h.2 ht (o.2 * o.2) (2 * o.2 * γ) (γ * γ) (f := fun g => (o.2 + γ * g) * (o.2 + γ * g)) (by clear ih hf h; grind)]
    clear ih hf h; grind

theorem varianceOf_eq (h : ∀ chain ∈ steps, ValidChain n chain) (hs : s < n) :
    varianceOf γ final steps s = squareOf γ final steps s - meanOf γ final steps s * meanOf γ final steps s := by
  rw [varianceOf, quadratic h hs (meanOf γ final steps s * meanOf γ final steps s) (-2 * meanOf γ final steps s) 1
    (by grind)]
  grind

theorem moments_cons (h : ∀ chain ∈ steps, ValidChain n chain) (ha : Within n (nth chain s)) :
    meanOf γ final (chain :: steps) s = Q (nth chain s) γ (meanOf γ final steps) ∧
    squareOf γ final (chain :: steps) s = square (nth chain s) γ (meanOf γ final steps) (squareOf γ final steps) := by
  rw [meanOf, squareOf, ofReturn, ofReturn, Q, square]
  constructor <;> refine ha.congr fun o _ => ?_
  · rw [quadratic (s := o.1.toNat) h (by omega) o.2 γ 0 (by grind only [id])]; grind only
  · exact quadratic h (by omega) _ _ _ (by grind only)

theorem surprise_eq (ha : Within n action) {x : List Rat} {mean : Rat} {d : Int} : surprise action γ x mean d =
    expect action fun o => (d * o.2 + γ * nth x o.1.toNat - mean) * (d * o.2 + γ * nth x o.1.toNat - mean) := by
  simp only [surprise, Py.sum, expect, List.map_map]
  refine congrArg List.sum (List.map_congr_left fun o ho => ?_)
  simp only [Function.comp, Py.get_of_nonneg _ (ha.1 o ho).2.1]; grind

theorem carried_eq (ha : Within n action) {w : List Rat} : carried action γ w = γ * γ * P action (nth w) :=
  congrArg (γ * γ * List.sum ·) (List.map_congr_left fun o ho => by simp only [Py.get_of_nonneg _ (ha.1 o ho).2.1])

theorem moments_sound {final : List Rat} (h : ∀ chain ∈ steps, ValidChain n chain) (hs : s < n) :
    nth (moments steps.reverse γ final).mean s = meanOf γ (nth final) steps s ∧
    nth (moments steps.reverse γ final).variance s = varianceOf γ (nth final) steps s := by
  induction steps generalizing s with
  | nil =>
    refine ⟨rfl, ?_⟩
    simp only [moments, List.reverse_nil, List.foldl_nil, varianceOf, meanOf, ofReturn, id, Rat.sub_self, Rat.mul_zero]
    by_cases lt : s < final.length
    · exact nth_map lt
    · exact nth_of_le (by simp; omega)
  | cons chain later ih =>
    have ⟨first, rest⟩ := List.forall_mem_cons.1 h
    have ha := within first hs
    have ⟨mean, second⟩ := moments_cons (γ := γ) (final := nth final) rest ha
    rw [varianceOf_eq h hs, mean, second,
      show moments (chain :: later).reverse γ final = earlier chain γ (moments later.reverse γ final) by simp [moments]]
    replace ih := fun t => @ih t rest
    generalize moments later.reverse γ final = after at *
    have lt : s < chain.length := first.1 ▸ hs
    have same : Q (nth chain s) γ (nth after.mean) = Q (nth chain s) γ (meanOf γ (nth final) later) :=
      Q_congr ha fun t ht => (ih t ht).1
    simp only [earlier, Py.len_def, nth_range lt, Py.get_nat, nth_map lt,
      Bellman.q_value_eq fun o ho => (ha.1 o ho).2.1, surprise_eq ha, carried_eq ha, Rat.intCast_one, Rat.one_mul]
    refine ⟨same, (sobel_eq ha).trans ?_⟩
    rw [same]
    refine congrArg (· - _) (ha.congr fun o ho => ?_)
    have ht : o.1.toNat < n := by omega
    simp only [ih _ ht, varianceOf_eq rest ht]; clear ih h same; grind

/-! ## For ever -/

/-- The equations at one state, for the mean `V` and the expected square `M`. -/
structure Solves (action : Action) (γ : Rat) (rank : Nat → Int) (V M : Nat → Rat) (s : Nat) : Prop where
  mean : V s = Q action γ V
  square : M s = square action γ V M
  closed : ∀ o ∈ action, 0 < o.1 → 0 ≤ rank o.2.1.toNat
  rests : rank s = 0 → V s = 0 ∧ M s = 0 ∧ ∀ o ∈ action, 0 < o.1 → rank o.2.1.toNat = 0
  ends : rank s ≠ 0 → γ < 1 ∨ Descends rank s action

theorem expect_eq_zero {f : Int × Rat → Rat} (ha : Within n action) (h : ∀ o ∈ action, 0 < o.1 → f o.2 = 0) :
    expect action f = 0 :=
  ha.const 0 ▸ Rat.le_antisymm (expect_le_expect (fun o ho => (ha.1 o ho).1) (by grind))
    (expect_le_expect (fun o ho => (ha.1 o ho).1) (by grind))

/-- The certified variance. -/
def spreadOf (c : Spread) (s : Nat) : Rat := nth c.w s / (c.e * c.d * c.d)

theorem solves (valid : ValidChain n chain) (h : accepts chain γ c = true) : 0 ≤ γ ∧ γ ≤ 1 ∧ ∀ s < n, 0 ≤ nth c.rank s →
    Solves (nth chain s) γ (nth c.rank) (over c.x c.d) (fun t => spreadOf c t + over c.x c.d t * over c.x c.d t) s := by
  simp only [accepts, Bool.and_eq_true, Py.len_def, Py.all_range, Py.get_nat, decide_eq_true_eq, Bool.or_eq_true,
    valid.1] at h
  have ⟨⟨⟨⟨h₀, h₁⟩, hd⟩, he⟩, each⟩ := h
  have hd : (c.d : Rat) ≠ 0 := by simp; omega
  have he : (c.e : Rat) ≠ 0 := by simp; omega
  have holds t (ht : t < n) (inside : 0 ≤ nth c.rank t) := (each t ht).resolve_left (by omega)
  have zeros t (ht : t < n) (zero : nth c.rank t = 0) : over c.x c.d t = 0 ∧ spreadOf c t = 0 := by
    have := holds t ht (by omega)
    simp [holds_at, zero] at this
    simp [over, spreadOf, this.1, Rat.div_def]
  refine ⟨h₀, h₁, fun s hs inside => ?_⟩
  have ha := within valid hs
  have get {α} [Inhabited α] (xs : List α) o (ho : o ∈ nth chain s) := Py.get_of_nonneg xs (ha.1 o ho).2.1
  have holds := holds s hs inside
  simp only [holds_at, Py.get_nat, Py.eq_def, decide_eq_true_eq] at holds
  clear h each
  split at holds <;> simp only [Bool.and_eq_true, Bool.or_eq_true, Py.all_map, Py.any_map, List.mem_filter,
    decide_eq_true_eq, and_imp] at holds
  · next zero =>
    have next o (ho : o ∈ nth chain s) (pos : 0 < o.1) := get c.rank o ho ▸ holds.2 o ho pos
    have after o (ho : o ∈ nth chain s) pos := zeros o.2.1.toNat (by have := (ha.1 o ho).2; omega) (next o ho pos).1
    have own := zeros s hs zero
    refine ⟨own.1.trans (expect_eq_zero ha fun o ho pos => ?_).symm, .trans (by simp [own, Rat.add_zero])
      (expect_eq_zero ha fun o ho pos => ?_).symm, fun o ho pos => by have := next o ho pos; omega,
      fun _ => ⟨own.1, by simp [own, Rat.add_zero], fun o ho pos => (next o ho pos).1⟩, (absurd zero ·)⟩ <;>
      simp [after o ho pos, (next o ho pos).2, Rat.add_zero]
  next nonzero =>
  have ⟨⟨⟨closed, ends⟩, first⟩, second⟩ := holds
  have x t : nth c.x t = c.d * over c.x c.d t := by simp only [over]; clear holds zeros; grind
  have w : nth c.w = fun t => c.e * c.d * c.d * spreadOf c t := by
    funext t; rw [spreadOf, Rat.mul_comm, Rat.div_mul_cancel (by simp [Rat.mul_eq_zero, hd, he])]
  have mean : over c.x c.d s = Q (nth chain s) γ (over c.x c.d) := by
    have : nth c.x s = c.d * Q (nth chain s) γ (over c.x c.d) := by
      rw [first, Q, ← expect_mul]
      exact congrArg List.sum (List.map_congr_left fun o ho => by simp only [get _ o ho, x]; grind only)
    rw [over, this, Rat.mul_comm, Rat.mul_div_cancel hd]
  have variance : spreadOf c s = sobel (nth chain s) γ (over c.x c.d) (spreadOf c) (over c.x c.d s) := by
    have : nth c.w s = c.e * c.d * c.d * sobel (nth chain s) γ (over c.x c.d) (spreadOf c) (over c.x c.d s) := by
      rw [second, surprise_eq ha, carried_eq ha, w]
      simp only [sobel, P, x, ← expect_mul, ← expect_add]
      exact expect_congr fun _ _ => by grind only
    rw [spreadOf, this, Rat.mul_comm, Rat.mul_div_cancel (by simp [Rat.mul_eq_zero, hd, he])]
  refine ⟨mean, ?_, fun o ho pos => get c.rank o ho ▸ closed o ho pos, (absurd · nonzero), fun _ => ends.imp_right ?_⟩
  · simp only [variance, mean, sobel_eq ha, Rat.sub_add_cancel]
  · exact fun ⟨o, ⟨ho, pos⟩, lower⟩ => ⟨_, ⟨o, ho, pos, rfl⟩, get c.rank o ho ▸ lower⟩

/-- Where the equations hold, γP shrinks some vector that is at least 1 wherever the sum isn't at rest. -/
theorem exists_shrinking {rank : Nat → Int} {M : Nat → Rat} (valid : ValidChain n chain) (h₀ : 0 ≤ γ) (h₁ : γ ≤ 1)
    (h : ∀ s < n, 0 ≤ rank s → Solves (nth chain s) γ rank V M s) :
    ∃ (L : Nat → Rat) (ρ : Rat), 0 ≤ ρ ∧ ρ < 1 ∧ (∀ s, 0 ≤ L s ∧ (rank s ≠ 0 → 1 ≤ L s)) ∧
      ∀ s < n, 0 ≤ rank s → γ * P (nth chain s) L ≤ ρ * L s := by
  have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ : ∃ (L : Nat → Rat) (ρ : Rat), 0 ≤ ρ ∧ ρ < 1 ∧ (∀ s, 1 ≤ L s) ∧
      ∀ s < n, γ < 1 ∨ Descends rank s (nth chain s) → γ * P (nth chain s) L ≤ ρ * L s := by
    by_cases lt : γ < 1
    · exact ⟨fun _ => 1, γ, h₀, lt, by simp, fun s hs _ => by simp [P, (within valid hs).2]⟩
    have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ := exists_lyapunov (m := chain.map ([·])) (fun s action mem => by
      have hs : s < chain.length := by simpa using lt_of_nth_ne_nil (List.ne_nil_of_mem mem)
      rw [nth_map hs, List.mem_singleton] at mem
      rw [mem, List.length_map, valid.1]; exact within valid (valid.1 ▸ hs)) rank
    refine ⟨L, ρ, ρ₀, ρ₁, one_le, fun s hs ends => ?_⟩
    rw [show γ = 1 by grind, Rat.one_mul]
    exact shrinks s _ (by simp [nth_map (valid.1 ▸ hs : s < chain.length)]) (ends.resolve_left lt)
  refine ⟨fun s => if rank s = 0 then 0 else L s, ρ, ρ₀, ρ₁, fun s => by have := one_le s; grind, fun s hs inside => ?_⟩
  by_cases zero : rank s = 0
  · rw [P, expect_eq_zero (within valid hs) fun o ho pos => if_pos (((h s hs inside).rests zero).2.2 o ho pos)]
    simp [zero]
  simp only [if_neg zero]
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_left ((within valid hs).mono fun o _ => ?_) h₀)
    (shrinks s hs ((h s hs inside).ends zero))
  have := one_le o.1.toNat; grind

theorem score_mul_le {x y X Y : Rat} (hx : ∀ b, score b x ≤ X) (hy : ∀ b, score b y ≤ Y) (b : Bool) :
    score b (x * y) ≤ X * Y := by
  have ⟨⟨_, _⟩, _, _⟩ := And.intro (Bool.forall_bool.1 hx) (Bool.forall_bool.1 hy)
  simp only [score_false, score_true] at *
  have := Rat.mul_nonneg (a := X - x) (b := Y - y) (by grind) (by grind)
  have := Rat.mul_nonneg (a := X + x) (b := Y + y) (by grind) (by grind)
  have := Rat.mul_nonneg (a := X - x) (b := Y + y) (by grind) (by grind)
  have := Rat.mul_nonneg (a := X + x) (b := Y - y) (by grind) (by grind)
  cases b <;> simp <;> grind

/-- Both moments of `j` steps come geometrically near to a solution of the equations. -/
theorem near {rank : Nat → Int} {M : Nat → Rat} (valid : ValidChain n chain) (h₀ : 0 ≤ γ) (h₁ : γ ≤ 1)
    (h : ∀ s < n, 0 ≤ rank s → Solves (nth chain s) γ rank V M s) :
    ∃ (A B : Nat → Rat) (σ : Rat), 0 ≤ σ ∧ σ < 1 ∧ ∀ j, ∀ s < n, 0 ≤ rank s → ∀ b,
      score b (meanOf γ (fun _ => 0) (List.replicate j chain) s - V s) ≤ σ ^ j * A s ∧
      score b (squareOf γ (fun _ => 0) (List.replicate j chain) s - M s) ≤ σ ^ j * B s := by
  have ⟨L, ρ, ρ₀, ρ₁, large, shrinks⟩ := exists_shrinking valid h₀ h₁ h
  have ⟨k, hk, bounded⟩ := exists_bound V n
  have ⟨l, hl, bounded'⟩ := exists_bound M n
  have ⟨R, hR, rewards⟩ : ∃ R : Rat, 0 ≤ R ∧ ∀ s < n, ∀ o ∈ nth chain s, ∀ b, score b o.2.2 ≤ R := by
    have ⟨R, hR, below⟩ := exists_bound (fun i => (nth chain.flatten i).2.2) chain.flatten.length
    refine ⟨R, hR, fun s hs o ho b => ?_⟩
    obtain ⟨i, hi, rfl⟩ := mem_iff_nth.1 (List.mem_flatten.2 ⟨_, nth_mem (valid.1 ▸ hs), ho⟩)
    have := abs_le.1 (below i hi); cases b <;> simp <;> grind only
  have ⟨σ, hσ⟩ : ∃ σ : Rat, 2 * σ = 1 + ρ := ⟨(1 + ρ) / 2, by grind only⟩
  have ⟨K, hK, enough⟩ : ∃ K : Rat, l ≤ K ∧ (2 * R * k + K) * ρ ≤ K * σ := by
    have gap : 0 < σ - ρ := by grind only
    have ⟨x, _, _⟩ : ∃ x : Rat, 0 ≤ x ∧ x * (σ - ρ) = R * k * ρ :=
      ⟨R * k * ρ / (σ - ρ), Rat.mul_nonneg (Rat.mul_nonneg (Rat.mul_nonneg hR hk) ρ₀) (Rat.le_of_lt (Rat.inv_pos.2 gap)),
        Rat.div_mul_cancel (by grind only)⟩
    refine ⟨l + 2 * x, by grind only, (Rat.le_iff_sub_nonneg _ _).2 ?_⟩
    exact Rat.le_trans (Rat.mul_nonneg hl (Rat.le_of_lt gap)) (Std.le_of_eq (by grind only))
  refine ⟨fun s => k * L s, fun s => K * L s, σ, by grind only, by grind only, fun j => ?_⟩
  induction j with
  | zero =>
    intro s hs inside b
    have := abs_le.1 (bounded s hs); have := abs_le.1 (bounded' s hs)
    have := Rat.mul_nonneg hk (large s).1; have := Rat.mul_nonneg (Rat.le_trans hl hK) (large s).1
    simp only [List.replicate_zero, meanOf, squareOf, ofReturn, id, Rat.pow_zero]
    by_cases zero : rank s = 0
    · have ⟨_, _, _⟩ := (h s hs inside).rests zero; cases b <;> simp <;> grind only
    have := Rat.mul_le_mul_of_nonneg_left ((large s).2 zero) hk
    have := Rat.mul_le_mul_of_nonneg_left ((large s).2 zero) (Rat.le_trans hl hK)
    cases b <;> simp <;> grind only
  | succ j ih =>
    intro s hs inside b
    have ha := within valid hs
    have own := h s hs inside
    have power : 0 ≤ σ ^ j := Rat.pow_nonneg (by grind only)
    have after o (ho : o ∈ nth chain s) pos := ih o.2.1.toNat (by have := (ha.1 o ho).2; omega) (own.closed o ho pos)
    have step {f : Int × Rat → Rat} (x y : Rat) (hx : 0 ≤ x) (hy : x * ρ ≤ y * σ)
        (each : ∀ o ∈ nth chain s, 0 < o.1 → score b (f o.2) ≤ σ ^ j * x * γ * L o.2.1.toNat) :
        score b (expect (nth chain s) f) ≤ σ ^ (j + 1) * (y * L s) := by
      have first := expect_le_expect (f := fun o => score b (f o)) (g := fun o => σ ^ j * x * γ * L o.1.toNat)
        (fun o ho => (ha.1 o ho).1) each
      have second := Rat.mul_le_mul_of_nonneg_left (shrinks s hs inside) (Rat.mul_nonneg power hx)
      have third := Rat.mul_le_mul_of_nonneg_left hy (Rat.mul_nonneg power (large s).1)
      rw [expect_mul] at first
      rw [P] at second
      rw [score_expect, Rat.pow_succ]
      grind only
    have ⟨mean, second⟩ := moments_cons (γ := γ) (final := fun _ => 0) (steps := List.replicate j chain)
      (fun _ mem => List.eq_of_mem_replicate mem ▸ valid) ha
    rw [List.replicate_succ, mean, second, own.mean, own.square, Q, Q, square, square, ← expect_sub, ← expect_sub]
    refine ⟨step k k hk (Rat.mul_le_mul_of_nonneg_left (by grind only) hk) fun o ho pos => ?_,
      step _ K (by have := Rat.mul_nonneg hR hk; grind only) enough fun o ho pos => ?_⟩
    · have := Rat.mul_le_mul_of_nonneg_left (after o ho pos b).1 h₀
      cases b <;> simp only [score_false, score_true] at this ⊢ <;> grind only
    have cross := Rat.mul_le_mul_of_nonneg_left (score_mul_le (rewards s hs o ho) (fun b => (after o ho pos b).1) b) h₀
    have later := Rat.mul_le_mul_of_nonneg_left (after o ho pos b).2 (Rat.mul_nonneg h₀ h₀)
    have damped := Rat.mul_le_mul_of_nonneg_left h₁
      (Rat.mul_nonneg h₀ (Rat.mul_nonneg power (Rat.mul_nonneg (Rat.le_trans hl hK) (large o.2.1.toNat).1)))
    cases b <;> simp only [score_false, score_true] at cross later ⊢ <;> grind only

theorem sound (valid : ValidChain n chain) (h : accepts chain γ c = true) (hs : s < n) (inside : 0 ≤ nth c.rank s) :
    Tends (fun j => meanOf γ (fun _ => 0) (List.replicate j chain) s) (over c.x c.d s) ∧
    Tends (fun j => varianceOf γ (fun _ => 0) (List.replicate j chain) s) (spreadOf c s) := by
  have ⟨h₀, h₁, holds⟩ := solves valid h
  have ⟨A, B, σ, σ₀, σ₁, close⟩ := near valid h₀ h₁ holds
  replace close j := close j s hs inside
  have first := tends_geometric σ₀ σ₁ fun b j => (close j b).1
  have second := tends_geometric σ₀ σ₁ fun b j => (close j b).2
  have squared := tends_geometric (c := A s * A s) (Rat.mul_nonneg σ₀ σ₀)
    (Std.lt_of_le_of_lt (by simpa using Rat.mul_le_mul_of_nonneg_left (Rat.le_of_lt σ₁) σ₀) σ₁) fun b j =>
      Rat.le_trans (score_mul_le (fun b => (close j b).1) (fun b => (close j b).1) b)
        (Std.le_of_eq (by rw [Lean.Grind.CommSemiring.mul_pow]; grind only))
  refine ⟨(first.add (.const (x := over c.x c.d s))).congr (fun _ => Rat.sub_add_cancel.symm) (Rat.zero_add _),
    (((second.add (squared.mul (-1))).add (first.mul (-2 * over c.x c.d s))).add (.const (x := spreadOf c s))).congr
      (fun j => ?_) (by simp [Rat.zero_add])⟩
  rw [varianceOf_eq (fun _ mem => List.eq_of_mem_replicate mem ▸ valid) hs]
  grind only

end Kernel.Variance
