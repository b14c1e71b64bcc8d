import Kernel.Failures
import Lemmas.Questions

/-! `accepts` is a check of the input as a whole, and `failures.holds_at` in every state. -/
namespace Kernel.Failures
open Spec Scaling Questions
variable {q : Question} {c : Claim}

theorem mem_failing {i : Int} : i ∈ failing q.problem c ↔
    ∃ s < q.size, i = (s : Nat) ∧ holds_at q.problem c (futures q.problem c) s = false := by
  have : size q.problem = q.size := by
    obtain ⟨kind⟩ := q
    cases kind <;> first | rfl | exact congrArg Nat.cast (rows_length _)
  simp only [failing, this, List.map_id', List.mem_filter, Py.mem_range, Bool.not_eq_true']
  grind

theorem forall_steps {n : Nat} {p : Nat → Prop} : (∀ k, 0 < k ∧ k ≤ n → p (k - 1)) ↔ ∀ k < n, p k :=
  ⟨fun h k hk => h (k + 1) (by omega), fun h k hk => h _ (by omega)⟩

theorem accepts_iff : accepts q.problem c = true ↔
    q.Fits c ∧ ∀ s < q.size, holds_at q.problem c (futures q.problem c) s = true := by
  have after {k} (hk : k < c.x.length) :
    nth (futures q.problem c) k = Discounted.future q.discount (nth c.x k) c.d := nth_map hk
  rw [accepts_eq]
  generalize futures q.problem c = fs at after
  obtain ⟨kind, b, m, ms, γ, final, goal⟩ := q
  have steps {n} := forall_steps (n := ms.length) (p := fun k => Valid (nth ms k) ∧ (nth ms k).length = n)
  cases kind <;>
    simp +decide only [Question.Fits, Question.Acts, Question.modelAt, Question.hasHorizon, Question.size, Question.problem,
      holds_at, if_true, if_false, steps, forall_eq, and_true, Py.first_list, Py.get_nat, Py.get_succ, Py.len_def,
      Py.all_range, Bool.and_eq_true, List.length_map]
  case discounted =>
    have first (hx : (nth c.x 0).length = m.length) {s} (hs : s < m.length) := after (k := 0) (lt_of_nth_ne_nil (by grind))
    rw [Discounted.accepts_unfold]
    grind
  case horizon =>
    simp only [Schedule.accepts_sum, Horizon.stage_holds, Schedule.fits_iff, Bool.and_eq_true, decide_eq_true_eq, Py.len_def,
      Py.all_range, Py.get_nat, Py.get_succ, Py.first_list, List.length_map]
    have size {k} (hk : k < ms.length) : (nth (ms.map scale_model) k).rows.length = (nth ms k).length := by
      rw [nth_map hk, rows_length]
    grind
  case reachWithin =>
    simp only [Schedule.accepts_reach, Schedule.fits_iff, Bool.and_eq_true, Py.len_def, Py.all_range, Py.get_nat,
      Py.get_succ, Py.first_list, List.length_map]
    grind
  all_goals
    simp only [LongRun.accepts, Reach.accepts, Until.accepts, Durations.accepts_rate, Durations.accepts_discounted,
      Bool.and_eq_true, valid_iff, decide_eq_true_eq, Py.len_def, rows_length, Py.all_range]
    exact and_congr_left' And.comm

theorem failing_nil : failing q.problem c = [] ↔ ∀ s < q.size, holds_at q.problem c (futures q.problem c) s = true := by
  simp only [List.eq_nil_iff_forall_not_mem, mem_failing]
  exact ⟨fun h s hs => by have := h s; grind, by grind⟩

end Kernel.Failures
