import Lemmas.Builtins
import Spec.Rounded

/-! The operations on arrays, entry by entry. -/
namespace Py.Arrays
open Spec
variable {a b flags starts : Ints} {i k n : Nat} {f : Nat → Int} {p c d : Int}

@[simp] theorem size_tabulate : (tabulate n f).size = n := by simp [tabulate, Ints.size]
theorem at_tabulate (h : i < n) : (tabulate n f).at i = f i := by simp [tabulate, Ints.at, h]
theorem at_of_le (h : a.size ≤ i) : a.at i = 0 := by simp [Ints.at, show a.items.length ≤ i from h]

@[simp] theorem size_plus : (plus a b).size = Max.max a.size b.size := size_tabulate
@[simp] theorem size_minus : (minus a b).size = Max.max a.size b.size := size_tabulate
@[simp] theorem size_affine : (affine a p c d).size = a.size := size_tabulate
@[simp] theorem size_where : («where» flags a b).size = b.size := size_tabulate
@[simp] theorem size_maxima : (maxima a starts).size = starts.size - 1 := size_tabulate
@[simp] theorem size_take : (take a b).size = b.size := size_tabulate
@[simp] theorem size_positions : (positions a).size = a.size := size_tabulate
@[simp] theorem size_product {m : Matrix} : (product m a).size = m.starts.size - 1 := size_tabulate

@[simp] theorem at_plus : (plus a b).at i = a.at i + b.at i := by
  by_cases h : i < Max.max a.size b.size
  · exact at_tabulate h
  · rw [at_of_le (by simp; omega), at_of_le (by omega), at_of_le (by omega)]; rfl

@[simp] theorem at_minus : (minus a b).at i = a.at i - b.at i := by
  by_cases h : i < Max.max a.size b.size
  · exact at_tabulate h
  · rw [at_of_le (by simp; omega), at_of_le (by omega), at_of_le (by omega)]; rfl

theorem at_affine (h : i < a.size) : (affine a p c 1).at i = p * a.at i + c := by simp [affine, at_tabulate h]

theorem at_take (h : i < b.size) : (take a b).at i = a.at (b.at i).toNat := at_tabulate h
theorem at_positions (h : i < a.size) : (positions a).at i = i := at_tabulate h

theorem at_where (h : i < b.size) : («where» flags a b).at i = if flagged flags i then a.at i else b.at i := by
  simp [«where», at_tabulate h, flagged]

theorem at_most_iff : at_most a b = true ↔ a.size = b.size ∧ ∀ i < a.size, a.at i ≤ b.at i := by simp [at_most]

theorem le_of_at_most (h : at_most a b = true) (i : Nat) : a.at i ≤ b.at i := by
  have ⟨_, le⟩ := at_most_iff.1 h
  by_cases hi : i < a.size
  · exact le i hi
  · rw [at_of_le (by omega), at_of_le (by omega)]; decide

theorem le_maxima (h : i + 1 < starts.size) (hk : k ∈ run starts i) : a.at k ≤ (maxima a starts).at i := by
  rw [maxima, at_tabulate (by omega)]
  have mem := List.mem_map_of_mem (f := a.at) hk
  cases e : ((run starts i).map a.at).max? with
  | none => simp_all
  | some most => exact (List.max?_eq_some_iff.1 e).2 _ mem

theorem le_magnitude (a : Ints) (i : Nat) : -magnitude a ≤ a.at i ∧ a.at i ≤ magnitude a := by
  unfold magnitude
  by_cases h : i < a.size
  · have : (a.at i).natAbs ≤ (a.items.map Int.natAbs).max?.getD 0 :=
      List.le_max?_getD_of_mem (List.mem_map_of_mem (nth_mem (xs := a.items) h))
    omega
  · rw [at_of_le (by omega)]; omega

theorem Matrix.unit_pos (m : Matrix) : 0 < m.unit := Int.pow_pos (by decide)

/-- Division rounds down, by less than 1. -/
theorem floor_bounds (x : Int) (hd : 0 < d) : (d : Rat) * (x / d : Int) ≤ x ∧ (x : Rat) ≤ d * ((x / d : Int) + 1) := by
  have low := Rat.intCast_le_intCast.2 (Int.mul_ediv_self_le (x := x) (Int.ne_of_gt hd))
  have high := Rat.intCast_le_intCast.2 (Int.le_of_lt (Int.lt_mul_ediv_self_add (x := x) hd))
  simp only [Rat.intCast_mul, Rat.intCast_add] at low high
  grind

theorem le_ceiling (x : Int) (hd : 0 < d) : (x : Rat) ≤ d * ((x + (d + -1)) / d : Int) := by
  have := Int.lt_mul_ediv_self_add (x := x + (d + -1)) hd
  exact Rat.intCast_mul _ _ ▸ Rat.intCast_le_intCast.2 (by omega)

/-- The weighted sum of row `i`, before it is divided by the unit. -/
def Matrix.dot (m : Matrix) (i : Nat) (x : Nat → Rat) : Rat :=
  ((run m.starts i).map fun k => m.weights.at k * x (m.columns.at k).toNat).sum

theorem Matrix.dot_minus (m : Matrix) :
    m.dot i (fun t => (minus a b).at t) = m.dot i (fun t => a.at t) - m.dot i (fun t => b.at t) := by
  simp only [dot, at_minus, Rat.intCast_sub]
  induction run m.starts i <;> simp <;> grind

theorem product_bounds {m : Matrix} (h : i + 1 < m.starts.size) (x : Ints) :
    (m.unit : Rat) * (product m x).at i ≤ m.dot i (fun t => x.at t) ∧
      m.dot i (fun t => x.at t) ≤ m.unit * ((product m x).at i + 1) := by
  have cast : m.dot i (fun t => x.at t) =
      (((run m.starts i).map fun k => m.weights.at k * x.at (m.columns.at k).toNat).sum : Int) := by
    unfold Matrix.dot
    induction run m.starts i <;> simp_all
  rw [product, at_tabulate (by omega), cast]
  exact floor_bounds _ m.unit_pos

end Py.Arrays
