import Lemmas.BoundsEnding
import Lemmas.Iteration
import Spec.Answers

/-! Under each criterion, all optimal policies earn the same values. -/
namespace Spec
variable {m : Model} {b : Bool} {π σ : Policy} {U V : Nat → Rat} {s : Nat} {goal avoid : Nat → Bool}

theorem eq_of_scores {x y : Rat} (le : score b x ≤ score b y) (ge : score b y ≤ score b x) : x = y :=
  score_inj.1 (Rat.le_antisymm le ge)

theorem BestPlan.unique {ms : List Model} {size n : Nat} {worth : Plan → Nat → History → Nat → Rat} {π σ : Plan}
    {U V : Nat → Nat → Rat} (hU : BestPlan ms size goal b worth π U) (hV : BestPlan ms size goal b worth σ V)
    (hn : n ≤ ms.length) (hs : s < size) : U n s = V n s :=
  eq_of_scores ((hU.2 n hn [] s hs).1 ▸ (hV.2 n hn [] s hs).2 π hU.1) ((hV.2 n hn [] s hs).1 ▸ (hU.2 n hn [] s hs).2 σ hV.1)

theorem DiscountedByOptimal.unique {γ : Nat → Nat → Rat} (hU : DiscountedByOptimal m γ b π U)
    (hV : DiscountedByOptimal m γ b σ V) (hs : s < m.length) : U s = V s :=
  eq_of_scores ((hU.2 s hs).1.le ((hV.2 s hs).2 π hU.1)) ((hV.2 s hs).1.le ((hU.2 s hs).2 σ hV.1))

theorem RateNoBetter.le {time : Nat → Nat → Rat} {u v : Rat} (lower : RateNoBetter m time (!b) π s u)
    (upper : RateNoBetter m time b π s v) : score b u ≤ score b v := Rat.not_lt.1 fun lt => by
  have ⟨c, lower⟩ := lower
  have ⟨d, upper⟩ := upper
  have ⟨ε, pos, small⟩ := (ForSmall.mul_lt (a := score b u - score b v) (by grind) (c + d)).witness
  have large := Rat.inv_pos.2 pos
  have ⟨M, lower⟩ := lower ε⁻¹ (Rat.le_of_lt large)
  have ⟨N, upper⟩ := upper ε⁻¹ (Rat.le_of_lt large)
  have lower := lower (M + N) (by omega)
  have upper := upper (M + N) (by omega)
  have small := Rat.mul_lt_mul_of_pos_left small large
  rw [← Rat.mul_assoc, Rat.inv_mul_cancel _ (Rat.ne_of_gt pos)] at small
  rw [score_not, score_not] at lower
  grind

theorem RateOptimal.unique {time : Nat → Nat → Rat} (hU : RateOptimal m time b π U) (hV : RateOptimal m time b σ V)
    (hs : s < m.length) : U s = V s :=
  eq_of_scores (((hU.2 s hs).1 _).le ((hV.2 s hs).2 π hU.1)) (((hV.2 s hs).1 _).le ((hU.2 s hs).2 σ hV.1))

theorem AverageOptimal.unique (hU : AverageOptimal m b π U) (hV : AverageOptimal m b σ V) (hs : s < m.length) :
    U s = V s :=
  eq_of_scores ((hU.2 s hs).1.le ((hV.2 s hs).2 π hU.1)) ((hV.2 s hs).1.le ((hU.2 s hs).2 σ hV.1))

theorem ReachOptimal.unique (hU : ReachOptimal m goal avoid b π U) (hV : ReachOptimal m goal avoid b σ V)
    (hs : s < m.length) : U s = V s :=
  eq_of_scores ((hU.2 s hs).1.le ((hV.2 s hs).2 π hU.1)) ((hV.2 s hs).1.le ((hU.2 s hs).2 σ hV.1))

theorem UntilOptimal.unique {X Y : Nat → Extended} (hX : UntilOptimal m goal b π X) (hY : UntilOptimal m goal b σ Y)
    (hs : s < m.length) : X s = Y s := by
  have ⟨own, le⟩ := And.intro (hX.2 s hs).1 ((hY.2 s hs).2 π hX.1)
  have ⟨other, ge⟩ := And.intro (hY.2 s hs).1 ((hX.2 s hs).2 σ hY.1)
  generalize X s = x at *
  generalize Y s = y at *
  cases x <;> cases y <;> cases b <;> simp only [Collects, CollectsNoBetter] at own le other ge <;> try grind
  · exact congrArg _ (eq_of_scores (own.2.le le.2) (other.2.le ge.2))
  · exact congrArg _ (eq_of_scores (own.2.le (le own.1)) (other.2.le (ge other.1)))

theorem LimitAtOne.unique {f g : Rat → Rat} {X Y : Extended} (hX : LimitAtOne f X) (hY : LimitAtOne g Y)
    (same : NearOne fun γ => f γ = g γ) : X = Y := by
  have both {p q} (hp : NearOne p) (hq : NearOne q) := (same.and (hp.and hq)).witness
  match X, Y with
  | .negInf, .negInf | .posInf, .posInf => rfl
  | .negInf, .posInf => have ⟨_, _⟩ := both (hX 0) (hY 1); grind
  | .posInf, .negInf => have ⟨_, _⟩ := both (hX 1) (hY 0); grind
  | .negInf, .finite y => have ⟨_, _⟩ := both (hX (y - 2)) (hY 1 (by decide)); grind [Rat.abs]
  | .posInf, .finite y => have ⟨_, _⟩ := both (hX (y + 2)) (hY 1 (by decide)); grind [Rat.abs]
  | .finite x, .negInf => have ⟨_, _⟩ := both (hX 1 (by decide)) (hY (x - 2)); grind [Rat.abs]
  | .finite x, .posInf => have ⟨_, _⟩ := both (hX 1 (by decide)) (hY (x + 2)); grind [Rat.abs]
  | .finite x, .finite y =>
    refine congrArg _ (Classical.byContradiction fun ne => ?_)
    have pos : 0 < (x - y).abs / 3 := by grind [Rat.abs]
    have ⟨_, _⟩ := both (hX _ pos) (hY _ pos)
    grind [Rat.abs]

theorem TotalOptimal.unique {X Y : Nat → Extended} (hX : TotalOptimal m b π X) (hY : TotalOptimal m b σ Y)
    (hs : s < m.length) : X s = Y s :=
  have ⟨_, _, optima, _, limit⟩ := hX
  have ⟨_, _, others, _, other⟩ := hY
  (limit s hs).1.unique (other s hs).1 ⟨0, by decide, fun γ h₀ h₁ =>
    have ⟨_, hU⟩ := optima γ (Rat.le_of_lt h₀) h₁
    have ⟨_, hV⟩ := others γ (Rat.le_of_lt h₀) h₁
    Kernel.Bellman.optimal_unique hU hV s hs⟩

theorem Question.Optimum.unique {q : Question} {π σ : Plan} {X Y : Nat → Nat → Extended} {k : Nat} (hX : q.Optimum π X)
    (hY : q.Optimum σ Y) (hk : k ≤ q.horizon) (hs : s < q.size) : X k s = Y k s := by
  obtain ⟨kind⟩ := q
  cases kind
  case total => exact Nat.le_zero.1 hk ▸ TotalOptimal.unique hX hY hs
  case «until» => exact Nat.le_zero.1 hk ▸ UntilOptimal.unique hX hY hs
  all_goals
    obtain ⟨u, rfl, hU⟩ := hX
    obtain ⟨v, rfl, hV⟩ := hY
    refine congrArg Extended.finite ?_
  case horizon | reachWithin => exact hU.unique hV hk hs
  all_goals obtain rfl := Nat.le_zero.1 hk
  case discounted => exact Kernel.Bellman.optimal_unique hU hV s hs
  all_goals exact hU.unique hV hs

end Spec
