import Lemmas.Pieces
import Lemmas.Scaling
import Spec.Robot

/-! The check in `kernel/pieces.py`: one policy over an interval of a parameter, below discount 1. -/
namespace Theorems.Pieces
open Spec Kernel.Polynomials Kernel.Pieces
variable {m : List (List ParametricAction)} {top bottom : List Rat} {minimize : Bool} {piece : Piece} {t : Rat}

/-- What `is_positive` accepts is positive strictly between the ends, and isn't negative at them. -/
theorem accepted_polynomial_is_positive {p : List Rat} {cover : Cover} {low high : Rat × Rat}
    (h : is_positive p cover low high = true) :
    (StrictlyInRange low high t → 0 < valueAt p t) ∧ (InRange low high t → 0 ≤ valueAt p t) :=
  (is_positive_sound h).symm

/-- The arithmetic that multiplies out a model's formulas, works out a closed form at a point, and compares it with the
factors that a user is shown. -/
theorem arithmetic_is_exact {p q : List Rat} {factors : List (List Rat)} :
    valueAt (plus p q) t = valueAt p t + valueAt q t ∧ valueAt (times p q) t = valueAt p t * valueAt q t ∧
    valueAt (product factors) t = (factors.map (valueAt · t)).prod ∧
    (0 < (value_at p t).2 ∧ (value_at p t).1 = valueAt p t * (value_at p t).2) ∧
    (is_product p factors = true → valueAt p t = (factors.map (valueAt · t)).prod) :=
  ⟨valueAt_plus, valueAt_times, valueAt_product, value_at_sound, is_product_sound⟩

/-- Strictly inside an accepted piece, neither the discount nor the closed forms divide by 0. -/
theorem accepted_has_no_pole (h : accepts (scale_family m top bottom) minimize piece = true)
    (ht : StrictlyInRange piece.low piece.high t) : valueAt bottom t * valueAt piece.d t ≠ 0 :=
  defined h ht

/-- Take any `t` in an accepted piece, or at an end that is no pole, where the model is valid and the discount is in
[0, 1). There the policy earns x(t)/d(t), and no policy does better, even one that randomises or remembers. -/
theorem accepted_is_optimal (h : accepts (scale_family m top bottom) minimize piece = true)
    (ht : InRange piece.low piece.high t) (noPole : valueAt bottom t * valueAt piece.d t ≠ 0) (hm : Valid (modelAt m t))
    (h₀ : 0 ≤ valueAt top t / valueAt bottom t) (h₁ : valueAt top t / valueAt bottom t < 1) :
    Chooses (modelAt m t) piece.policy ∧ Optimal (modelAt m t) (valueAt top t / valueAt bottom t) minimize
      (always piece.policy) fun s => valueAt (nth piece.x s) t / valueAt piece.d t :=
  sound h ht noPole hm h₀ h₁

/-- The robot's Blackwell policy: delivering when high and recharging when low is optimal at every discount from
85/141 up to 1. Lean gets this by running the checker on that piece. -/
theorem robot_is_blackwell_optimal {γ : Rat} (lower : 85/141 ≤ γ) (upper : γ < 1) :
    ∃ V, Optimal robot γ false (always [0, 2]) V := by
  let family : List (List ParametricAction) := [
    [([10], [([6], 0, [50]), ([4], 1, [50])]), ([1], [([1], 0, [1])])],
    [([10], [([7], 1, [50]), ([3], 0, [-60])]), ([1], [([1], 1, [1])]), ([1], [([1], 0, [0])])]]
  have accepted : accepts (scale_family family [1, 0] [1]) false ⟨(85, 141), (1, 1), [0, 2], [[25], [25, 0]], [-2, -3, 5],
      ⟨(0, 1), [], (1, 1)⟩, [⟨[], [], (85, 141), [], (1, 1)⟩], [[0, 0], [0, 0, 0]]⟩ = true := by
    decide +kernel
  have model : modelAt family γ = robot := by
    simp only [family, modelAt, actionAt, valueAt, List.map, List.length_nil, Rat.pow_zero]; decide +kernel
  have discount : valueAt [1, 0] γ / valueAt [1] γ = γ := by simp [valueAt]; grind
  have noPole : valueAt [1] γ * valueAt [-2, -3, 5] γ ≠ 0 := by
    have := Rat.mul_pos (a := 1 - γ) (b := 2 * γ + 5) (by grind) (by grind)
    simp [valueAt]; grind
  have optimal := sound (t := γ) accepted (by constructor <;> grind) noPole
  rw [model, discount] at optimal
  exact ⟨_, (optimal ((Kernel.valid_iff _).1 (by decide +kernel)) (by grind) upper).2⟩

/-- One action pays 0, and another pays a polynomial. For −(t² − 2)², which only touches 0, the first is accepted over
the whole line. For t² − 2 it is accepted from −1 to 1, and refused from −2 to 2. It is refused
as a minimum too, and so is a wrong value. -/
theorem example_is_accepted :
    let check (reward : List Rat) minimize value root rest (cover : Cover) :=
      accepts (scale_family [[([1], [([1], 1, [0])]), ([1], [([1], 1, reward)])], []] [1] [2]) minimize
        ⟨cover.low, cover.high, [0, 0], [value, []], [1], cover, [⟨root, rest, cover⟩], [[0, 0]]⟩
    check [-1, 0, 4, 0, -4] false [] [1, 0, -2] [2] ⟨(-1, 0), [(0, 1)], (1, 0)⟩ = true ∧
    check [1, 0, -2] false [] [] [] ⟨(-1, 1), [], (1, 1)⟩ = true ∧
    check [1, 0, -2] false [] [] [] ⟨(-2, 1), [(0, 1)], (2, 1)⟩ = false ∧
    check [1, 0, -2] true [] [1] [-2, 0, 4] ⟨(-1, 1), [], (1, 1)⟩ = false ∧
    check [1, 0, -2] false [1] [1] [-2, 0, 6] ⟨(-1, 1), [], (1, 1)⟩ = false := by
  decide +kernel

end Theorems.Pieces
