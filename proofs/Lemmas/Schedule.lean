import Kernel.Schedule
import Lemmas.Horizon
import Spec.Schedule

/-! Backward induction over a list of models. -/
namespace Kernel.Schedule
open Spec Scaling Gaps
open Discounted (Attains)
variable {ms : List Model} {γ : Rat} {b : Bool} {c : Stages} {size : Nat}

theorem _root_.Spec.nth_map_range {α : Type} [Inhabited α] {f : Nat → α} {k n : Nat} (h : k < n) :
    nth ((List.range n).map f) k = f k := by rw [nth_eq_getElem (by simpa)]; simp

theorem _root_.Spec.nth_replicate {α : Type} [Inhabited α] {a : α} {k n : Nat} (h : k < n) :
    nth (List.replicate n a) k = a := by rw [nth_eq_getElem (by simpa)]; simp

theorem fits_iff : fits (ms.map scale_model) size c = true ↔
    (0 < c.d ∧ c.x.length = ms.length + 1) ∧ ∀ k < ms.length, Valid (nth ms k) ∧ (nth ms k).length = size := by
  simp only [fits, Bool.and_eq_true, decide_eq_true_eq, Py.all_map, List.forall_mem_map, valid_iff, Py.eq_def,
    Py.len_def, rows_length, Int.natCast_inj, List.length_map]
  rw [forall_mem_iff_nth]
  exact and_congr_left' (and_congr_right' (by omega))

/-- What a certificate says of each step, for both questions. `paid` is 1 where rewards count, and otherwise 0. -/
structure Backward (ms : List Model) (size : Nat) (stop : Nat → Bool) (b : Bool) (γ paid : Rat) (V : Nat → Nat → Rat)
    (policies : List (List Int)) : Prop where
  sign : 0 ≤ γ
  valid : ∀ k < ms.length, Valid (nth ms k) ∧ (nth ms k).length = size
  waits : ∀ k < ms.length, ∀ s < size, stop s = true ∨ nth (nth ms k) s = [] → V (k + 1) s = γ * V k s
  acts : ∀ k < ms.length, ∀ s < size, ¬(stop s = true ∨ nth (nth ms k) s = []) →
    let q (action : Action) := expect action fun o => paid * o.2 + γ * V k o.1.toNat
    let a := nth (nth policies k) s
    0 ≤ a ∧ a < (nth (nth ms k) s).length ∧ q (nth (nth (nth ms k) s) a.toNat) = V (k + 1) s ∧
      ∀ action ∈ nth (nth ms k) s, score b (q action) ≤ score b (V (k + 1) s)

variable {V : Nat → Nat → Rat} {policies : List (List Int)}

theorem Backward.chooses {stop : Nat → Bool} {paid : Rat} (hc : Backward ms size stop b γ paid V policies) {k : Nat}
    (hk : k < ms.length) : ChoosesUntil (nth ms k) stop (nth policies k) := fun s go ne =>
  have ⟨low, high, _⟩ := hc.acts k hk s ((hc.valid k hk).2 ▸ lt_of_nth_ne_nil ne) (by simp [go, ne])
  ⟨low, high⟩

/-- The induction that both questions share. -/
theorem Backward.best {stop : Nat → Bool} {paid : Rat} {worth : Plan → Nat → History → Nat → Rat}
    (hc : Backward ms size stop b γ paid V policies) (start : ∀ π h, ∀ s < size, worth π 0 h s = V 0 s)
    (unfold : ∀ π n h s, worth π (n + 1) h s = if stop s = true ∨ nth (nth ms n) s = [] then γ * worth π n h s
      else expect (π n h s) fun a => expect (nth (nth (nth ms n) s) a) fun o =>
        paid * o.2 + γ * worth π n ((s, a, o.2) :: h) o.1.toNat) :
    BestPlan ms size stop b worth (byStep policies) V := by
  refine ⟨fun k hk h s go ne => .single (by have := hc.chooses hk s go ne; omega), fun n hn => ?_⟩
  have ⟨hγ, hms, waits, acts⟩ := hc
  induction n with
  | zero => exact fun h s hs => ⟨start _ h s hs, fun σ _ => by rw [start σ h s hs]; exact Rat.le_refl⟩
  | succ n ih =>
    replace ih := ih (by omega)
    have ⟨valid, length⟩ := hms n hn
    intro h s hs
    by_cases e : stop s = true ∨ nth (nth ms n) s = []
    · simp only [unfold, if_pos e, waits n hn s hs e, (ih h s hs).1, score_mul, true_and]
      exact fun σ hσ => Rat.mul_le_mul_of_nonneg_left ((ih h s hs).2 σ hσ) hγ
    have ⟨low, high, equal, most⟩ := acts n hn s hs e
    simp only [unfold, if_neg e]
    refine ⟨?_, fun σ hσ => ?_⟩
    · rw [← equal, show byStep policies n h s = [(1, (nth (nth policies n) s).toNat)] from rfl, expect_single]
      exact (valid.within (by omega)).congr fun o ho => by rw [(ih _ _ (by omega)).1]
    · rw [score_expect]
      refine (hσ n hn h s (by grind) (by grind)).le fun a ha => Rat.le_trans ?_ (most _ (nth_mem ha))
      rw [score_expect, score_expect]
      refine (valid.within ha).mono fun o ho => ?_
      have := Rat.mul_le_mul_of_nonneg_left ((ih ((s, a, o.2) :: h) o.1.toNat (by omega)).2 σ hσ) hγ
      simp only [score_add, score_mul]; grind

theorem Backward.best_sum {final : Nat → Rat} (hc : Backward ms size (fun _ => false) b γ 1 V policies)
    (start : ∀ s < size, final s = V 0 s) :
    BestPlan ms size (fun _ => false) b (retOver ms γ final) (byStep policies) V :=
  hc.best (fun _ _ => start) fun _ _ _ _ => by simp [retOver]

theorem Backward.best_reach {goal avoid : Nat → Bool} (hc : Backward ms size (fun s => goal s || avoid s) b 1 0 V policies)
    (start : ∀ s < size, (if goal s then 1 else 0) = V 0 s) :
    BestPlan ms size (fun s => goal s || avoid s) b (reachesOver ms goal avoid) (byStep policies) V :=
  hc.best (fun _ _ => start) fun _ _ _ _ => by simp [reachesOver, Rat.zero_add]

theorem accepts_sum_iff {final : List Rat} : accepts_sum (ms.map scale_model) γ b final c = true ↔
    fits (ms.map scale_model) final.length c = true ∧ 0 ≤ γ ∧ (∀ s < final.length, over (nth c.x 0) c.d s = nth final s) ∧
    ∀ k < ms.length, ∀ s < final.length,
      Horizon.Stage (nth ms k) γ b (nth c.policies k) (over (nth c.x (k + 1)) c.d) (over (nth c.x k) c.d) s := by
  simp only [accepts_sum, Bool.and_eq_true, Py.len_def, decide_eq_true_eq, Py.all_range, List.length_map,
    Py.get_nat, Py.get_succ, Py.first_list, Py.eq_def, and_assoc]
  refine and_congr_right fun fit => and_congr_right fun _ => ?_
  have ⟨⟨hd, _⟩, hms⟩ := fits_iff.1 fit
  have := Rat.intCast_pos.2 hd
  have cancel (p q : Rat) : p = c.d * q ↔ p / c.d = q := by grind
  refine and_congr (by simp only [cancel, over]) (forall_congr' fun k => forall_congr' fun hk => ?_)
  simp only [nth_map hk, Horizon.stage_holds, Py.len_def, rows_length, Py.all_range, (hms k hk).2,
    Horizon.holds_at_iff (hms k hk).1 hd]

theorem sum_certified {final : List Rat} (h : accepts_sum (ms.map scale_model) γ b final c = true) :
    0 < c.d ∧ (∀ s < final.length, nth final s = over (nth c.x 0) c.d s) ∧
    Backward ms final.length (fun _ => false) b γ 1 (fun n => over (nth c.x n) c.d) c.policies :=
  have ⟨fit, hγ, start, stage⟩ := accepts_sum_iff.1 h
  have ⟨⟨hd, _⟩, hms⟩ := fits_iff.1 fit
  ⟨hd, fun s hs => (start s hs).symm, hγ, hms, fun k hk s hs e => (stage k hk s hs).1 (by simpa using e),
    fun k hk s hs e => by simpa [Attains, Q] using (stage k hk s hs).2 (by simpa using e)⟩

/-- With one model for all steps. -/
theorem stages_of_one_model {m : Model} {N : Nat} {final : List Rat} (size : m.length = final.length)
    (h : accepts_sum ((List.replicate N m).map scale_model) γ b final c = true) :
    (0 < N → Valid m) ∧ 0 ≤ γ ∧ (∀ s < m.length, over (nth c.x 0) c.d s = nth final s) ∧ ∀ k < N, ∀ s < m.length,
      Horizon.Stage m γ b (nth c.policies k) (over (nth c.x (k + 1)) c.d) (over (nth c.x k) c.d) s := by
  have ⟨fit, hγ, start, stage⟩ := accepts_sum_iff.1 h
  have hms := (fits_iff.1 fit).2
  simp +contextual only [List.length_replicate, nth_replicate, ← size] at hms start stage
  exact ⟨fun pos => (hms 0 pos).1, hγ, start, stage⟩

theorem sum_sound {final : List Rat} (h : accepts_sum (ms.map scale_model) γ b final c = true) :
    (∀ k < ms.length, Valid (nth ms k) ∧ (nth ms k).length = final.length) ∧ 0 < c.d ∧
    BestPlan ms final.length (fun _ => false) b (retOver ms γ (nth final)) (byStep c.policies)
      fun n => over (nth c.x n) c.d :=
  have ⟨hd, start, hc⟩ := sum_certified h
  ⟨hc.valid, hd, hc.best_sum start⟩

theorem reach_certified {goal avoid : List Bool} (h : accepts_reach (ms.map scale_model) goal avoid b c = true) :
    0 < c.d ∧ (∀ s < goal.length, (if nth goal s then 1 else 0) = over (nth c.x 0) c.d s) ∧
    Backward ms goal.length (fun s => nth goal s || nth avoid s) b 1 0 (fun n => over (nth c.x n) c.d) c.policies := by
  simp only [accepts_reach, Bool.and_eq_true, Py.len_def, fits_iff, decide_eq_true_eq, Py.all_range, List.length_map,
    Py.get_nat, Py.get_succ, Py.first_list, Py.eq_def] at h
  obtain ⟨⟨⟨⟨hd, _⟩, hms⟩, start⟩, stages⟩ := h
  have pos := Rat.intCast_pos.2 hd
  refine ⟨hd, fun s hs => ?_, by decide, hms, fun k hk s hs e => ?_, fun k hk s hs e => ?_⟩
  · have := start s hs
    simp only [over]; split <;> simp_all <;> grind
  · have := stages k hk s hs
    rw [nth_map hk, reach_holds_at, if_pos (by simpa using e)] at this
    simp_all [over]
  · have holds := stages k hk s hs
    rw [nth_map hk, reach_holds_at, if_neg (by simpa using e), is_greedy_eq] at holds
    simp only [Py.get_nat, nth_rows, List.map_map, attains_map, Function.comp] at holds
    have ⟨low, high, equal, most⟩ := holds
    have gap action (ha : action ∈ nth (nth ms k) s) :
        ((0 : Int) * (scale_action action).2.1 : Rat) + dot (scale_action action).2.2 (nth c.x k) -
          (scale_action action).1 * nth (nth c.x (k + 1)) s = scaleOf action * c.d *
          (expect action (fun o => 0 * o.2 + 1 * over (nth c.x k) c.d o.1.toNat) - over (nth c.x (k + 1)) c.d s) := by
      have := P_over action (nth c.x k) c.d
      simp only [Rat.zero_mul, Rat.zero_add, Rat.one_mul, (hms k hk).1.dot ha, scale_eq]
      simp only [P] at this ⊢
      rw [this, over]; grind
    have weight action := Rat.mul_pos (scaleOf_pos action) pos
    refine ⟨low, high, ?_, fun action ha => ?_⟩
    · rw [gap _ (nth_mem (by omega)), mul_eq_zero_pos (weight _)] at equal
      grind
    · have := most action ha
      rw [gap _ ha, score_mul, mul_nonpos_pos (weight _), score_sub] at this
      grind

theorem reach_sound {goal avoid : List Bool} (h : accepts_reach (ms.map scale_model) goal avoid b c = true) :
    (∀ k < ms.length, Valid (nth ms k) ∧ (nth ms k).length = goal.length) ∧ 0 < c.d ∧
    BestPlan ms goal.length (fun s => nth goal s || nth avoid s) b (reachesOver ms (nth goal) (nth avoid))
      (byStep c.policies) fun n => over (nth c.x n) c.d :=
  have ⟨hd, start, hc⟩ := reach_certified h
  ⟨hc.valid, hd, hc.best_reach start⟩

theorem ret_const {m : Model} {final : Nat → Rat} {π : Policy} {N n : Nat} (hn : n ≤ N) (h : History) (s : Nat) :
    retOver (List.replicate N m) γ final (fun _ => π) n h s = ret m γ final π n h s := by
  induction n generalizing h s with
  | zero => rfl
  | succ n ih => simp only [retOver, ret, nth_replicate (show n < N from hn), ih (by omega)]

theorem reaches_const {m : Model} {goal avoid : Nat → Bool} {π : Policy} {N n : Nat} (hn : n ≤ N) (h : History) (s : Nat) :
    reachesOver (List.replicate N m) goal avoid (fun _ => π) n h s = reaches m goal avoid π n h s := by
  induction n generalizing h s with
  | zero => rfl
  | succ n ih =>
    have same : nth (List.replicate N m) n = m := nth_replicate hn
    simp only [reachesOver, same, ih (by omega)]
    rw [reaches]
    cases n <;> grind [reaches]

end Kernel.Schedule
