import Lemmas.Schedule

/-! A horizon with one model for all steps. `accepts_sum` and `accepts_reach` are `questions.accepts` for a horizon. -/
namespace Theorems.Horizon
open Spec Kernel.Scaling Kernel.Schedule
variable {m : Model} {γ : Rat} {minimize : Bool} {c : Stages} {N K : Nat} {final : List Rat}

/-- The accepted values are then the optimum over policies, which see the time only in their history. -/
theorem one_model_is_optimal (size : m.length = final.length)
    (h : accepts_sum ((List.replicate N m).map scale_model) γ minimize final c = true) :
    ∀ n ≤ N, OptimalFor n m γ (nth final) minimize (staged c.policies n) (over (nth c.x n) c.d) :=
  have ⟨hm, hγ, start, stage⟩ := stages_of_one_model size h
  (Kernel.Horizon.induction (V := fun n => over (nth c.x n) c.d) hm hγ start stage).2

/-- A policy's sum, and its probability of the goal, are those whose limits the other kinds of question speak of. -/
theorem one_model_gives_the_returns {last : Nat → Rat} {goal avoid : Nat → Bool} {π : Policy} {n : Nat} (hn : n ≤ N)
    (s : Nat) : retOver (List.replicate N m) γ last (fun _ => π) n [] s = ret m γ last π n [] s ∧
      reachesOver (List.replicate N m) goal avoid (fun _ => π) n [] s = reaches m goal avoid π n [] s :=
  ⟨ret_const hn [] s, reaches_const hn [] s⟩

/-- Once the last two stages of a sum are equal, repeating them gives a certificate for any horizon. -/
theorem settled_sum_goes_on (h : accepts_sum ((List.replicate (K + 1) m).map scale_model) γ minimize final c = true)
    (same : ∀ s < final.length, nth (nth c.x (K + 1)) s = nth (nth c.x K) s) (N : Nat) :
    accepts_sum ((List.replicate N m).map scale_model) γ minimize final
      ⟨heldFrom K c.policies N, heldFrom K c.x (N + 1), c.d⟩ = true := by
  simp only [accepts_sum_iff, fits_iff, List.length_replicate] at h ⊢
  obtain ⟨⟨⟨hd, _⟩, fit⟩, hγ, start, stage⟩ := h
  refine ⟨⟨⟨hd, by simp [heldFrom]⟩, fun k hk => ?_⟩, hγ, ?_, fun k hk s hs => ?_⟩
  · simpa only [nth_replicate hk, nth_replicate (Nat.succ_pos K)] using fit 0 (Nat.succ_pos K)
  · simpa only [heldFrom, nth_map_range (Nat.succ_pos N), Nat.zero_min] using start
  have now : over (nth c.x (min (k + 1) K)) c.d s = over (nth c.x (min k K + 1)) c.d s := by grind [over]
  have lt : min k K < K + 1 := by omega
  simpa only [heldFrom, nth_map_range hk, nth_map_range (Nat.lt_succ_of_lt hk), nth_map_range (Nat.succ_lt_succ hk),
    nth_replicate hk, nth_replicate lt, Kernel.Horizon.Stage, now] using stage _ lt s hs

/-- Likewise for the probability of the goal. -/
theorem settled_reach_goes_on {goal avoid : List Bool}
    (h : accepts_reach ((List.replicate (K + 1) m).map scale_model) goal avoid minimize c = true)
    (same : ∀ s < goal.length, nth (nth c.x (K + 1)) s = nth (nth c.x K) s) (N : Nat) :
    accepts_reach ((List.replicate N m).map scale_model) goal avoid minimize
      ⟨heldFrom K c.policies N, heldFrom K c.x (N + 1), c.d⟩ = true := by
  simp only [accepts_reach, Bool.and_eq_true, Py.len_def, fits_iff, Py.all_range, List.length_map,
    List.length_replicate, Py.get_nat, Py.get_succ, Py.first_list] at h ⊢
  obtain ⟨⟨⟨⟨hd, _⟩, fit⟩, start⟩, stage⟩ := h
  refine ⟨⟨⟨⟨hd, by simp [heldFrom]⟩, fun k hk => ?_⟩, ?_⟩, fun k hk s hs => ?_⟩
  · simpa only [nth_replicate hk, nth_replicate (Nat.succ_pos K)] using fit 0 (Nat.succ_pos K)
  · simpa only [heldFrom, nth_map_range (Nat.succ_pos N), Nat.zero_min] using start
  have now : nth (nth c.x (min (k + 1) K)) s = nth (nth c.x (min k K + 1)) s := by grind
  have lt : min k K < K + 1 := by omega
  simpa only [heldFrom, nth_map_range hk, nth_map_range (Nat.lt_succ_of_lt hk), nth_map_range (Nat.succ_lt_succ hk),
    List.map_replicate, nth_replicate hk, nth_replicate lt, now] using stage _ lt s hs

end Theorems.Horizon
