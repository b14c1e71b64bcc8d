import Kernel.Enclosure
import Lemmas.Discounted

/-! A small residual keeps the optimum, and the policy's value, near the estimate. -/
namespace Kernel.Enclosure
open Spec Scaling
open Bellman (T Tπ)
open Discounted (weight weight_pos)
variable {m : Model} {γ r : Rat} {b : Bool} {policy : List Int} {e : Estimate} {s : Nat} {V W : Nat → Rat}

/-- What `holds_at` asks of a state with actions, for the estimate `V` and the radius `r`. -/
structure Close (actions : List Action) (γ : Rat) (b : Bool) (a : Int) (V : Nat → Rat) (v r : Rat) (undecided : Bool) :
    Prop where
  legal : 0 ≤ a ∧ a < actions.length
  near : (Q (nth actions a.toNat) γ V - v).abs ≤ (1 - γ) * r
  others : ∀ c < actions.length, (c : Nat) ≠ a →
    score b (Q (nth actions c) γ V - v) < if undecided then (1 - γ) * r else -2 * r

theorem close_of_holds (hm : Valid m) (hd : 0 < e.d) (ne : nth m s ≠ [])
    (h : holds_at (scale_model m) γ b policy e s = true) :
    Close (nth m s) γ b (nth policy s) (over e.x e.d) (over e.x e.d s) (e.radius / e.d) (nth e.undecided s) := by
  have := Rat.intCast_pos.2 hd
  simp only [holds_at, Py.get_nat, nth_rows, Discounted.gaps_eq hm hd] at h
  rw [if_neg (by simp [ne])] at h
  simp only [Bool.and_eq_true, decide_eq_true_eq, Py.len_def, List.length_map, Py.all_map, List.mem_filter, and_imp,
    Py.forall_range, Py.get_nat, Py.first_pair, Py.abs_def] at h
  have ⟨⟨legal, near⟩, others⟩ := h
  have slack (action : Action) : ((Py.denominator γ + -Py.numerator γ) * e.radius : Int) * scaleOf action =
      weight γ e.d action * ((1 - γ) * (e.radius / e.d)) := by
    simp only [Rat.intCast_mul, Rat.intCast_add, Rat.intCast_neg, Py.numerator_eq, weight]; grind
  have margin (action : Action) : (-2 * Py.denominator γ * e.radius : Int) * scaleOf action =
      weight γ e.d action * (-2 * (e.radius / e.d)) := by
    simp only [Rat.intCast_mul, Rat.intCast_neg, Rat.intCast_ofNat, weight]; grind
  refine ⟨legal, ?_, fun c hc other => ?_⟩
  · have ha : (nth policy s).toNat < (nth m s).length := by omega
    simp only [Py.get_of_nonneg _ legal.1, nth_map ha, scale_eq, slack, abs_le, ← Rat.mul_neg,
      mul_le_mul_pos (weight_pos γ hd _)] at near
    rwa [abs_le, ← Rat.mul_neg]
  · have lt := others c hc (by simpa using other)
    cases b <;> cases hu : nth e.undecided s <;>
      simpa only [hu, Bool.false_eq_true, if_true, if_false, List.map_map, Function.comp, nth_map hc, scale_eq, slack,
        margin, ← Rat.mul_neg, Rat.mul_lt_mul_left (weight_pos γ hd _), score_true, score_false, over] using lt

/-- The checker's conditions, with the denominators divided out. -/
structure Encloses (m : Model) (γ : Rat) (b : Bool) (policy : List Int) (V : Nat → Rat) (r : Rat)
    (undecided : Nat → Bool) : Prop where
  valid : Valid m
  nonneg : 0 ≤ γ
  lt_one : γ < 1
  radius : 0 ≤ r
  terminal : ∀ s < m.length, nth m s = [] → V s = 0
  close : ∀ s, nth m s ≠ [] → Close (nth m s) γ b (nth policy s) V (V s) r (undecided s)

theorem encloses (h : accepts (scale_model m) γ b policy e = true) :
    0 < e.d ∧ Encloses m γ b policy (over e.x e.d) (e.radius / e.d) (nth e.undecided) := by
  have ⟨hm, h₀, h₁, hd, hr, holds⟩ : Valid m ∧ 0 ≤ γ ∧ γ < 1 ∧ 0 < e.d ∧ 0 ≤ e.radius ∧
      ∀ s < m.length, holds_at (scale_model m) γ b policy e s = true := by simpa [accepts, and_assoc] using h
  refine ⟨hd, hm, h₀, h₁, ?_, fun s hs nil => ?_, fun s ne => close_of_holds hm hd ne (holds s (lt_of_nth_ne_nil ne))⟩
  · exact Rat.mul_nonneg (Rat.intCast_nonneg.2 hr) (Rat.le_of_lt (Rat.inv_pos.2 (Rat.intCast_pos.2 hd)))
  · have : nth e.x s = 0 := by simpa [holds_at, nil] using holds s hs
    simp [over, this, Rat.div_def]

theorem denotes_bounds (hd : 0 < e.d) (s : Nat) : Denotes (lower e s) (over e.x e.d s - e.radius / e.d) ∧
    Denotes (upper e s) (over e.x e.d s + e.radius / e.d) := by
  have := Rat.intCast_pos.2 hd
  simp only [Denotes, lower, upper, over, Py.get_nat]; grind

namespace Encloses
variable {undecided : Nat → Bool} (h : Encloses m γ b policy V r undecided)
include h

theorem chooses : Chooses m policy := fun s ne => (h.close s ne).legal

theorem slack : 0 ≤ (1 - γ) * r := Rat.mul_nonneg (by have := h.lt_one; grind) h.radius

theorem policy_near (hW : Earns m γ (always policy) W) : ∀ s < m.length, (W s - V s).abs ≤ r := by
  refine (Bellman.Tπ_shrinks h.valid h.nonneg h.chooses).fixed_near h.lt_one
    (Bellman.fixed_of_earns h.valid h.nonneg h.lt_one h.chooses hW) h.radius fun s hs => ?_
  by_cases nil : nth m s = []
  · simpa [Bellman.Tπ_terminal nil, h.terminal s hs nil, Rat.sub_self] using h.slack
  · exact (h.close s nil).near

theorem optimum_near {π : Policy} (hW : Optimal m γ b π W) : ∀ s < m.length, (W s - V s).abs ≤ r := by
  refine (Bellman.T_shrinks h.valid h.nonneg b).fixed_near h.lt_one
    (Bellman.fixed_of_optimal h.valid h.nonneg h.lt_one hW) h.radius fun s hs => ?_
  by_cases nil : nth m s = []
  · simpa [Bellman.T_terminal nil, h.terminal s hs nil, Rat.sub_self] using h.slack
  · have ⟨legal, near, others⟩ := h.close s nil
    have ⟨_, mem, best⟩ := Bellman.T_attained nil γ b V
    obtain ⟨c, hc, rfl⟩ := mem_iff_nth.1 mem
    by_cases same : (c : Nat) = nth policy s
    · rwa [← same, Int.toNat_natCast, best] at near
    · have lt := others c hc same
      have ge := Bellman.le_T (γ := γ) (b := b) (V := V) (nth_mem (h.chooses.lt nil))
      have := h.slack; have := h.radius
      rw [abs_le] at near ⊢
      cases b <;> simp only [score_true, score_false] at lt ge <;> split at lt <;> grind

theorem decided {π : Policy} (hW : Optimal m γ b π W) (ne : nth m s ≠ []) (sure : undecided s = false) :
    Maximisers b (nth m s).length (fun a => Q (nth (nth m s) a) γ W) [nth policy s] := by
  have hs := lt_of_nth_ne_nil ne
  have ⟨legal, _, others⟩ := h.close s ne
  have near := h.optimum_near hW
  have worse c (hc : c < (nth m s).length) (other : (c : Nat) ≠ nth policy s) :
      score b (Q (nth (nth m s) c) γ W) < score b (T m γ b W s) := by
    have h₁ := others c hc other
    have h₂ := Q_le (h.valid.within hc) h.nonneg fun t ht => abs_le_iff_score.1 (near t ht) b
    have h₃ := abs_le_iff_score.1 (Rat.abs_sub_comm ▸ near s hs) b
    have := h.slack
    simp only [sure, score_sub, Bool.false_eq_true, if_false] at h₁
    rw [Bellman.fixed_of_optimal h.valid h.nonneg h.lt_one hW s hs]; grind
  have ⟨_, mem, best⟩ := Bellman.T_attained ne γ b W
  obtain ⟨c, hc, rfl⟩ := mem_iff_nth.1 mem
  have same : (c : Nat) = nth policy s := Classical.byContradiction fun other =>
    Rat.lt_irrefl (best ▸ worse c hc other)
  intro i
  simp only [List.mem_singleton]
  refine ⟨fun e => ⟨c, hc, by omega, fun a ha => best ▸ Bellman.le_T (nth_mem ha)⟩, fun ⟨a, ha, e, most⟩ => ?_⟩
  exact Classical.byContradiction fun other => Rat.not_lt.2 (best ▸ most c hc) (worse a ha (e ▸ other))

end Encloses
end Kernel.Enclosure
