import Lemmas.Variance

/-! The variances of `kernel/variance.py`. They assume a valid chain. -/
namespace Theorems.Variance
open Spec Kernel.Variance
variable {γ : Rat} {final : List Rat} {n s : Nat} {steps : List Chain} {chain : Chain} {c : Spread}

/-- `moments` gives the mean and the variance of the return over these steps. -/
theorem moments_are_of_the_return (valid : ∀ chain ∈ steps, ValidChain n chain) (hs : s < n) :
    nth (moments steps.reverse γ final).mean s = meanOf γ (nth final) steps s ∧
    nth (moments steps.reverse γ final).variance s = varianceOf γ (nth final) steps s :=
  moments_sound valid hs

/-- If `accepts` does, then wherever the rank isn't negative, the mean and the variance of the return of `j` steps tend
to the certified ones. -/
theorem accepted_is_the_variance (valid : ValidChain n chain) (h : accepts chain γ c = true) (hs : s < n)
    (inside : 0 ≤ nth c.rank s) :
    Tends (fun j => meanOf γ (fun _ => 0) (List.replicate j chain) s) (over c.x c.d s) ∧
    Tends (fun j => varianceOf γ (fun _ => 0) (List.replicate j chain) s) (nth c.w s / (c.e * c.d * c.d)) :=
  sound valid h hs inside

/-- The tosses until a six have a mean of 6 and a variance of 30, and 29 is refused. So is a variance of 0 for a sum that
swings for ever, though it solves the equation. Of at most two tosses, the variance is 5/36. -/
theorem example_is_accepted :
    let die : Chain := [[(5/6, 0, 1), (1/6, 1, 1)], [(1, 1, 0)]]
    accepts die 1 ⟨[6, 0], 1, [30, 0], 1, [1, 0]⟩ = true ∧ accepts die 1 ⟨[6, 0], 1, [29, 0], 1, [1, 0]⟩ = false ∧
    accepts [[(1, 1, 1)], [(1, 0, -1)]] 1 ⟨[1, 0], 1, [0, 0], 1, [2, 1]⟩ = false ∧
    (moments [die, die] 1 [0, 0]).variance = [5/36, 0] := by
  decide +kernel

end Theorems.Variance
