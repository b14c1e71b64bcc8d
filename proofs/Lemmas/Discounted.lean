import Kernel.Discounted
import Lemmas.Iteration
import Lemmas.Scaling

/-! The discounted checker accepts exactly the solutions of the optimality equation. -/
namespace Kernel.Discounted
open Spec Scaling Gaps
open Bellman (T Tπ)
variable {m : Model} {γ value v : Rat} {b : Bool} {x : List Rat} {d a : Int} {s : Nat} {policy : List Int}

/-- What `gaps` multiplies Q(s, a) − V(s) by. -/
def weight (γ : Rat) (d : Int) (action : Action) : Rat := Py.denominator γ * scaleOf action * d

theorem weight_pos (γ : Rat) (hd : 0 < d) (action : Action) : 0 < weight γ d action :=
  Rat.mul_pos (Rat.mul_pos (Py.denominator_pos γ) (scaleOf_pos action)) (Rat.intCast_pos.2 hd)

theorem gaps_eq (hm : Valid m) (hd : 0 < d) : gaps ((nth m s).map scale_action) γ x d value =
    (nth m s).map fun action => weight γ d action * (Q action γ (over x d) - value / d) := by
  simp only [gaps, List.map_map]
  refine List.map_congr_left fun action h => ?_
  have := Rat.intCast_pos.2 hd
  simp only [Function.comp, hm.dot h, scale_eq, reward_eq, Py.numerator_eq, weight, Q_eq, P_over]
  grind

theorem q_values_denote (hm : Valid m) (hd : 0 < d) :
    (q_values (scale_model m) γ x d s).length = (nth m s).length ∧
    ∀ a < (nth m s).length, Denotes (nth (q_values (scale_model m) γ x d s) a) (Q (nth (nth m s) a) γ (over x d)) := by
  simp only [q_values, Py.get_nat, nth_rows, List.map_map, List.length_map, true_and]
  intro a ha
  have pos := weight_pos γ hd (nth (nth m s) a)
  have := Rat.intCast_pos.2 hd
  simp only [nth_map ha, Denotes, Function.comp, hm.dot (nth_mem ha), scale_eq, reward_eq, Py.numerator_eq, Q_eq,
    P_over, weight] at pos ⊢
  have := Rat.ne_of_gt pos
  exact ⟨pos, by grind⟩

/-- Action `a` is worth `v`, and none is worth more. -/
def Attains (actions : List Action) (γ : Rat) (b : Bool) (V : Nat → Rat) (a : Int) (v : Rat) : Prop :=
  0 ≤ a ∧ a < actions.length ∧ Q (nth actions a.toNat) γ V = v ∧ ∀ action ∈ actions, score b (Q action γ V) ≤ score b v

theorem nth_scaled (c : Rat) (x : List Rat) (t : Nat) : nth (x.map (c * ·)) t = c * nth x t := by
  simp only [nth, List.getD_eq_getElem?_getD, List.getElem?_map]
  cases x[t]?
  · exact (Rat.mul_zero c).symm
  · rfl

theorem is_greedy_future (hm : Valid m) : is_greedy ((nth m s).map scale_action) a b (future γ x d).e (future γ x d).y
    ((future γ x d).bottom * value) = attains (gaps ((nth m s).map scale_action) γ x d value) a b := by
  simp only [is_greedy_eq, gaps, future, List.map_map]
  refine congrArg (attains · a b) (List.map_congr_left fun action h => ?_)
  simp only [Function.comp, hm.dot h, P, nth_scaled, expect_mul, Rat.intCast_mul]
  grind

theorem is_greedy_iff (hm : Valid m) (hd : 0 < d) :
    is_greedy ((nth m s).map scale_action) a b (future γ x d).e (future γ x d).y ((future γ x d).bottom * value) = true ↔
      Attains (nth m s) γ b (over x d) a (value / d) := by
  have zero (p q : Rat) : p - q = 0 ↔ p = q := by grind
  have nonpos (p q : Rat) : p - q ≤ 0 ↔ p ≤ q := by grind
  simp only [is_greedy_future hm, gaps_eq hm hd, attains_map, Attains, score_mul, score_sub,
    mul_eq_zero_pos (weight_pos γ hd _), mul_nonpos_pos (weight_pos γ hd _), zero, nonpos]

theorem ties_gaps (hm : Valid m) (hd : 0 < d) (h : nth m s ≠ [] → Attains (nth m s) γ b (over x d) a (value / d)) :
    Maximisers b (nth m s).length (fun a => Q (nth (nth m s) a) γ (over x d))
      (ties (gaps ((nth m s).map scale_action) γ x d value)) := by
  intro i
  rw [gaps_eq hm hd, mem_ties_map]
  refine exists_congr fun c => and_congr_right fun hc => and_congr_right fun _ => ?_
  have ⟨_, _, equal, most⟩ := h (List.ne_nil_of_length_pos (by omega))
  rw [forall_mem_iff_nth] at most
  rw [mul_eq_zero_pos (weight_pos γ hd _)]
  refine ⟨fun e => by grind, fun best => ?_⟩
  have := score_inj.1 (Rat.le_antisymm (most c hc) (equal ▸ best a.toNat (by omega)))
  grind

theorem Attains.T_eq {V : Nat → Rat} (h : Attains (nth m s) γ b V a v) : T m γ b V s = v := by
  have ⟨_, _, equal, most⟩ := h
  exact (best_eq_iff (List.mem_map.2 ⟨_, nth_mem (by omega), equal⟩)).2 (List.forall_mem_map.2 most)

theorem holds_at_iff (hm : Valid m) (hd : 0 < d) : holds_at (scale_model m) b policy x (future γ x d) s = true ↔
    (nth m s = [] → over x d s = 0) ∧ (nth m s ≠ [] → Attains (nth m s) γ b (over x d) (nth policy s) (over x d s)) := by
  have := Rat.intCast_pos.2 hd
  by_cases e : nth m s = []
  · simp [holds_at, e, over]; grind
  · simp [holds_at, e, is_greedy_iff hm hd, over]

theorem accepts_unfold : accepts (scale_model m) γ b policy x d = true ↔ Valid m ∧ 0 ≤ γ ∧ γ < 1 ∧ 0 < d ∧
    x.length = m.length ∧ ∀ s < m.length, holds_at (scale_model m) b policy x (future γ x d) s = true := by
  simp [accepts, and_assoc, Int.natCast_inj]

theorem holds_iff_fixed (hm : Valid m) (hd : 0 < d) :
    (∀ s < m.length, holds_at (scale_model m) b policy x (future γ x d) s = true) ↔ Chooses m policy ∧
      ∀ s < m.length, Tπ m γ policy (over x d) s = over x d s ∧ T m γ b (over x d) s = over x d s := by
  simp only [holds_at_iff hm hd]
  refine ⟨fun h => ⟨fun s e => ?_, fun s hs => ?_⟩, fun ⟨hp, h⟩ s hs => ⟨fun e => ?_, fun e => ?_⟩⟩
  · have := (h s (lt_of_nth_ne_nil e)).2 e
    exact ⟨this.1, this.2.1⟩
  · by_cases e : nth m s = []
    · simp [(h s hs).1 e, Bellman.T_terminal e, Bellman.Tπ_terminal e]
    · exact ⟨((h s hs).2 e).2.2.1, ((h s hs).2 e).T_eq⟩
  · rw [← (h s hs).2, Bellman.T_terminal e]
  · exact ⟨(hp s e).1, (hp s e).2, (h s hs).1, fun _ ha => (h s hs).2 ▸ Bellman.le_T ha⟩

theorem sound (h : accepts (scale_model m) γ b policy x d = true) :
    Valid m ∧ 0 ≤ γ ∧ γ < 1 ∧ 0 < d ∧ x.length = m.length ∧ Chooses m policy ∧
      Optimal m γ b (always policy) (over x d) := by
  have ⟨hm, h₀, h₁, hd, hl, holds⟩ := accepts_unfold.1 h
  have ⟨hp, fixed⟩ := (holds_iff_fixed hm hd).1 holds
  exact ⟨hm, h₀, h₁, hd, hl, hp, Bellman.optimal_of_fixed hm h₀ h₁
    (Bellman.earns_of_fixed hm h₀ h₁ hp fun s hs => (fixed s hs).1) fun s hs => (fixed s hs).2⟩

theorem complete (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hd : 0 < d) (hl : x.length = m.length)
    (hp : Chooses m policy) (h : Optimal m γ b (always policy) (over x d)) :
    accepts (scale_model m) γ b policy x d = true :=
  accepts_unfold.2 ⟨hm, h₀, h₁, hd, hl, (holds_iff_fixed hm hd).2 ⟨hp, fun s hs =>
    ⟨Bellman.fixed_of_earns hm h₀ h₁ hp h.1 s hs, Bellman.fixed_of_optimal hm h₀ h₁ h s hs⟩⟩⟩

theorem optimal_actions_maximise (h : accepts (scale_model m) γ b policy x d = true) (s : Nat) :
    Maximisers b (nth m s).length (fun a => Q (nth (nth m s) a) γ (over x d))
      (optimal_actions (scale_model m) γ x d s) := by
  have ⟨hm, _, _, hd, _, holds⟩ := accepts_unfold.1 h
  simp only [optimal_actions, Py.get_nat, nth_rows]
  exact ties_gaps hm hd fun e => ((holds_at_iff hm hd).1 (holds s (lt_of_nth_ne_nil e))).2 e

end Kernel.Discounted
