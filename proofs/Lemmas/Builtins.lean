import Kernel.Gaps
import Lemmas.Expect

/-! Python's built-ins, and the kernel's `best`, `attains`, `is_greedy` and `ties`, in the specification's terms. -/
open Spec

namespace Py
variable {α β : Type}

@[simp] theorem eq_def [Number α] [DecidableEq α] (a b : α) : eq a b = decide (a = b) := rfl
@[simp] theorem contains_def [Number α] [DecidableEq α] (xs : List α) (a : α) : contains xs a = decide (a ∈ xs) := rfl
-- `(rfl)` stops `simp` from rewriting a comparison without its `Decidable` instance.
@[simp] theorem len_def (xs : List α) : len xs = xs.length := (rfl)
@[simp] theorem abs_def (x : Rat) : abs x = x.abs := (rfl)
@[simp] theorem first_pair (x : α × β) : first x = x.1 := (rfl)
@[simp] theorem second_pair [Number β] (x : α × β) : second x = x.2 := (rfl)

theorem get_of_nonneg [Inhabited α] (xs : List α) {i : Int} (h : 0 ≤ i) : get xs i = nth xs i.toNat := by
  simp [get, nth, Int.not_lt.2 h]

@[simp] theorem get_nat [Inhabited α] (xs : List α) (i : Nat) : get xs i = nth xs i := get_of_nonneg xs (by omega)
@[simp] theorem get_succ [Inhabited α] (xs : List α) (i : Nat) : get xs (i + 1) = nth xs (i + 1) := get_nat xs (i + 1)
@[simp] theorem first_list [Inhabited α] (xs : List α) : first xs = nth xs 0 := get_nat xs 0
@[simp] theorem second_list [Inhabited α] (xs : List α) : second xs = nth xs 1 := get_nat xs 1

theorem all_map {xs : List α} {f : α → Bool} : all (xs.map f) = true ↔ ∀ x ∈ xs, f x = true := by simp [all]
theorem any_map {xs : List α} {f : α → Bool} : any (xs.map f) = true ↔ ∃ x ∈ xs, f x = true := by simp [any]

theorem foldl_or (xs : List α) (f : α → Bool) (b : Bool) :
    xs.foldl (fun b x => b || f x) b = (b || any (xs.map f)) := by
  induction xs generalizing b <;> grind [any]

theorem foldl_and (xs : List α) (f : α → Bool) (b : Bool) :
    xs.foldl (fun b x => b && f x) b = (b && all (xs.map f)) := by
  induction xs generalizing b <;> grind [all]

theorem all_flatMap {xs : List α} {f : α → List Bool} : all (xs.flatMap f) = true ↔ ∀ x ∈ xs, all (f x) = true := by
  simp only [all, List.all_flatMap, List.all_eq_true]

theorem mem_range {n : Nat} {i : Int} : i ∈ range n ↔ ∃ a < n, i = (a : Nat) := by simp [range, eq_comm]

theorem forall_range {n : Nat} {p : Int → Prop} : (∀ i ∈ range n, p i) ↔ ∀ a < n, p (a : Nat) := by simp [range]

@[simp] theorem all_range {n : Nat} {f : Int → Bool} : all ((range n).map f) = true ↔ ∀ a < n, f (a : Nat) = true := by
  rw [all_map, forall_range]

theorem denominator_pos (x : Rat) : (0 : Rat) < denominator x :=
  Rat.intCast_pos.2 (Int.natCast_pos.2 x.den_pos)

theorem numerator_eq (x : Rat) : (numerator x : Rat) = x * denominator x := by
  have h := Rat.mkRat_eq_div x.num x.den
  have := denominator_pos x
  simp only [Rat.mkRat_self, numerator, denominator, Rat.intCast_natCast] at *
  grind

theorem max_spec {xs : List Rat} (h : xs ≠ []) : max xs ∈ xs ∧ ∀ x ∈ xs, x ≤ max xs := by
  induction xs with
  | nil => contradiction
  | cons x xs ih =>
    have : Std.Associative (Max.max : Rat → Rat → Rat) := ⟨by grind⟩
    simp only [max, List.max?_cons] at *
    by_cases e : xs = [] <;> cases hx : xs.max? <;> simp_all <;> grind

theorem min_spec {xs : List Rat} (h : xs ≠ []) : min xs ∈ xs ∧ ∀ x ∈ xs, min xs ≤ x := by
  induction xs with
  | nil => contradiction
  | cons x xs ih =>
    have : Std.Associative (Min.min : Rat → Rat → Rat) := ⟨by grind⟩
    simp only [min, List.min?_cons] at *
    by_cases e : xs = [] <;> cases hx : xs.min? <;> simp_all <;> grind

end Py

namespace Kernel
open Bellman Gaps
variable {α : Type} {minimize : Bool}

@[simp] theorem best_nil : best [] minimize = 0 := rfl

theorem best_spec {q : List Rat} (h : q ≠ []) (minimize : Bool) :
    best q minimize ∈ q ∧ ∀ x ∈ q, score minimize x ≤ score minimize (best q minimize) := by
  have := Py.max_spec h
  have := Py.min_spec h
  cases minimize <;> simp [best, h] <;> grind

theorem best_eq_iff {q : List Rat} {v : Rat} (hv : v ∈ q) :
    best q minimize = v ↔ ∀ x ∈ q, score minimize x ≤ score minimize v := by
  have ⟨h₁, h₂⟩ := best_spec (List.ne_nil_of_mem hv) minimize
  exact ⟨fun h => h ▸ h₂, fun h => score_inj.1 (Rat.le_antisymm (h _ h₁) (h₂ _ hv))⟩

theorem attains_iff {gaps : List Rat} {a : Int} : attains gaps a minimize = true ↔
    0 ≤ a ∧ a < gaps.length ∧ nth gaps a.toNat = 0 ∧ ∀ g ∈ gaps, score minimize g ≤ 0 := by
  simp only [attains, Bool.and_eq_true, decide_eq_true_eq, Py.eq_def, Py.len_def, and_assoc]
  refine and_congr_right fun h₀ => and_congr_right fun h₁ => ?_
  rw [Py.get_of_nonneg _ h₀]
  refine and_congr_right fun h₂ => ?_
  rw [best_eq_iff (h₂ ▸ nth_mem (by omega)), score_zero]

/-- `attains`, for gaps that are computed from a list of actions or rows. -/
theorem attains_map [Inhabited α] {xs : List α} {gap : α → Rat} {a : Int} : attains (xs.map gap) a minimize = true ↔
    0 ≤ a ∧ a < xs.length ∧ gap (nth xs a.toNat) = 0 ∧ ∀ x ∈ xs, score minimize (gap x) ≤ 0 := by
  rw [attains_iff, List.length_map, List.forall_mem_map]
  refine and_congr_right fun h₀ => and_congr_right fun h₁ => ?_
  rw [nth_map (by omega)]

/-- The loop in `is_greedy`, from any count and verdict. -/
theorem foldl_counting [Inhabited α] (xs : List α) (p : Int → α → Bool) (k : Int) (b : Bool) :
    (xs.foldl (fun c x => (c.1 + 1, c.2 && p c.1 x)) (k, b)).2 = true ↔
      b = true ∧ ∀ i < xs.length, p (k + i) (nth xs i) = true := by
  induction xs generalizing k b with
  | nil => simp
  | cons x xs ih => simp [ih, Nat.forall_lt_succ_left, nth, and_assoc, Int.add_assoc, Int.add_comm 1]

theorem foldl_terms (terms : List (Int × Int)) (y : List Rat) (c : Rat) :
    terms.foldl (fun c term => c + term.1 * Py.get y term.2) c = c + Scaling.dot terms y := by
  induction terms generalizing c with
  | nil => exact (Rat.add_zero c).symm
  | cons term terms ih =>
    show terms.foldl _ _ = c + terms.foldl (fun c term => c + term.1 * Py.get y term.2) (0 + term.1 * Py.get y term.2)
    rw [ih, ih]; grind

theorem is_greedy_eq {rows : List (Int × Int × List (Int × Int))} {a unit : Int} {y : List Rat} {value : Rat} :
    is_greedy rows a minimize unit y value =
      attains (rows.map fun row => unit * row.2.1 + Scaling.dot row.2.2 y - row.1 * value) a minimize := by
  rw [Bool.eq_iff_iff, attains_map, forall_mem_iff_nth]
  refine (foldl_counting rows (fun i row =>
    let (q, v) := (row.2.2.foldl (fun (c : Rat) term => c + term.1 * Py.get y term.2) (unit * row.2.1), row.1 * value)
    if Py.eq i a then Py.eq q v else if minimize then q ≥ v else q ≤ v) 0 _).trans ?_
  simp only [foldl_terms, Bool.and_eq_true, decide_eq_true_eq, Py.len_def, Py.eq_def, Int.zero_add, and_assoc]
  refine and_congr_right fun _ => and_congr_right fun _ => ⟨fun h => ⟨?_, fun i hi => ?_⟩, fun ⟨_, h⟩ i hi => ?_⟩
  · have := h a.toNat (by omega); grind
  all_goals have := h i hi; grind [score]

theorem mem_ties {gaps : List Rat} {i : Int} : i ∈ ties gaps ↔ ∃ a < gaps.length, i = (a : Nat) ∧ nth gaps a = 0 := by
  simp only [ties, List.map_id', List.mem_filter, Py.len_def, Py.mem_range]
  constructor
  · rintro ⟨⟨a, ha, rfl⟩, h⟩; exact ⟨a, ha, rfl, by simpa using h⟩
  · rintro ⟨a, ha, rfl, h⟩; exact ⟨⟨a, ha, rfl⟩, by simpa using h⟩

theorem mem_ties_map [Inhabited α] {xs : List α} {gap : α → Rat} {i : Int} :
    i ∈ ties (xs.map gap) ↔ ∃ a < xs.length, i = (a : Nat) ∧ gap (nth xs a) = 0 := by
  rw [mem_ties, List.length_map]
  exact exists_congr fun a => and_congr_right fun ha => by rw [nth_map ha]

end Kernel
