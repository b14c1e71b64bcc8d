import Kernel.Horizon
import Lemmas.Discounted
import Spec.Horizon

/-! Backward induction. -/
namespace Kernel.Horizon
open Spec Scaling
open Discounted (Attains future)
variable {m : Model} {γ : Rat} {b : Bool} {N s : Nat} {final now after : List Rat} {policies : List (List Int)}
variable {d : Int}

/-- `U` is one backup of `V` in `s`, by the policy's action. -/
def Stage (m : Model) (γ : Rat) (b : Bool) (policy : List Int) (U V : Nat → Rat) (s : Nat) : Prop :=
  (nth m s = [] → U s = γ * V s) ∧ (nth m s ≠ [] → Attains (nth m s) γ b V (nth policy s) (U s))

theorem holds_at_iff {policy : List Int} (hm : Valid m) (hd : 0 < d) :
    holds_at (scale_model m) b policy now (future γ after d) s = true ↔
      Stage m γ b policy (over now d) (over after d) s := by
  have := Rat.intCast_pos.2 hd
  have := Py.denominator_pos γ
  by_cases e : nth m s = []
  · simp [holds_at, Stage, e, over, future, Discounted.nth_scaled, Py.numerator_eq]; grind
  · simp [holds_at, Stage, e, Discounted.is_greedy_iff hm hd, over]

theorem induction (hm : 0 < N → Valid m) (hγ : 0 ≤ γ) {V : Nat → Nat → Rat}
    (start : ∀ s < m.length, V 0 s = nth final s)
    (stage : ∀ k < N, ∀ s < m.length, Stage m γ b (nth policies k) (V (k + 1)) (V k) s) :
    (∀ k < N, Chooses m (nth policies k)) ∧ ∀ n ≤ N, OptimalFor n m γ (nth final) b (staged policies n) (V n) := by
  have chooses k (hk : k < N) : Chooses m (nth policies k) := fun s e =>
    have h := (stage k hk s (lt_of_nth_ne_nil e)).2 e; ⟨h.1, h.2.1⟩
  have most σ (hσ : Legal m σ) n (hn : n ≤ N) :
      ∀ h, ∀ s < m.length, score b (ret m γ (nth final) σ n h s) ≤ score b (V n s) := by
    induction n with
    | zero => intro _ s hs; simp [ret, start s hs]
    | succ n ih =>
      intro h s hs
      by_cases e : nth m s = []
      · rw [ret, if_pos e, (stage n hn s hs).1 e, score_mul, score_mul]
        exact Rat.mul_le_mul_of_nonneg_left (ih (by omega) h s hs) hγ
      · exact Rat.le_trans (ret_succ_le (hm (by omega)) hγ hσ e fun _ => ih (by omega) _) <|
          hσ.le e fun _ ha => ((stage n hn s hs).2 e).2.2.2 _ (nth_mem ha)
  have earns n k (hk : k ≤ N) : ∀ h, ∀ s < m.length, (nth m s ≠ [] → h.length + k = n) →
      ret m γ (nth final) (staged policies n) k h s = V k s := by
    induction k with
    | zero => intro _ s hs _; simp [ret, start s hs]
    | succ k ih =>
      intro h s hs clock
      by_cases e : nth m s = []
      · rw [ret, if_pos e, (stage k hk s hs).1 e, ih (by omega) h s hs (absurd e)]
      · have := clock e
        rw [ret, if_neg e, staged, if_pos (by omega), show n - h.length - 1 = k by omega, always, expect_single,
          ← ((stage k hk s hs).2 e).2.2.1]
        exact ((hm (by omega)).within ((chooses k hk).lt e)).congr fun o ho => by
          rw [ih (by omega) _ _ (by omega) fun _ => by simp; omega]
  refine ⟨chooses, fun n hn => ⟨fun h s e => ?_, fun s hs =>
    ⟨earns n n hn [] s hs (by simp), fun σ hσ => most σ hσ n hn [] s hs⟩⟩⟩
  rw [staged]
  split
  · exact (chooses _ (by omega)).legal h s e
  · exact .single (List.length_pos_iff.2 e)

end Kernel.Horizon
