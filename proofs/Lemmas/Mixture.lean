import Lemmas.Discounted
import Spec.Discounted

/-! A random policy is the only policy of a one-action model, so all that holds of `backup` holds of `policy_backup`. -/
namespace Kernel.Bellman
open Spec
variable {m : Model} {γ : Rat} {b : Bool} {chances : List (List Rat)} {v : List Rat} {V : Nat → Rat} {s : Nat}

theorem mixture_cons (action : Action) (actions : List Action) (c : Rat) (cs : List Rat) :
    mixture (action :: actions) (c :: cs) =
      (if c = 0 then [] else action.map fun o => (c * o.1, o.2)) ++ mixture actions cs := by
  by_cases e : c = 0 <;> simp [mixture, e]

theorem expect_mixture (actions : List Action) (cs : List Rat) (f : Int × Rat → Rat) :
    expect (mixture actions cs) f = expect cs.zipIdx fun a => expect (nth actions a) f := by
  induction cs generalizing actions with
  | nil => rfl
  | cons c cs ih =>
    have shift (g : Nat → Rat) : expect (cs.zipIdx (0 + 1)) g = expect cs.zipIdx fun a => g (a + 1) := by
      rw [List.zipIdx_succ]; simp only [expect, List.map_map]; rfl
    rw [List.zipIdx_cons, expect_cons, shift]
    cases actions with
    | nil =>
      have := ih []
      simp only [mixture, List.zip_nil_right] at this ⊢
      exact this.trans (by simp [nth, Rat.zero_add, show (default : Action) = [] from rfl])
    | cons action actions =>
      have scaled : expect (action.map fun o => (c * o.1, o.2)) f = c * expect action f := by
        induction action <;> simp <;> grind
      rw [mixture_cons, expect_append, ih]
      split <;> simp_all [nth]

theorem mixture_sure (actions : List Action) (a k : Nat) :
    mixture actions (List.replicate a 0 ++ 1 :: List.replicate k 0) = nth actions a := by
  have zeros (actions : List Action) : mixture actions (List.replicate k 0) = [] := by
    simp only [mixture, List.flatMap_eq_nil_iff, List.mem_filter]
    intro x ⟨mem, ne⟩
    simp [List.eq_of_mem_replicate (List.of_mem_zip mem).1] at ne
  induction a generalizing actions with
  | zero => cases actions with
    | nil => rfl
    | cons => simp [mixture_cons, zeros, nth]
  | succ a ih => cases actions with
    | nil => rfl
    | cons => simp [List.replicate_succ, mixture_cons, ih, nth]

theorem mixture_within (hm : Valid m) (hc : Draws m chances) (e : nth m s ≠ []) :
    Within m.length (mixture (nth m s) (nth chances s)) := by
  have draw := hc.2 [] s e
  refine ⟨fun o ho => ?_, ?_⟩
  · simp only [mixture, List.mem_flatMap, List.mem_filter, List.mem_map] at ho
    obtain ⟨⟨c, action⟩, ⟨mem, _⟩, x, hx, rfl⟩ := ho
    have ⟨mc, ma⟩ := List.of_mem_zip mem
    have ⟨i, hi⟩ := List.mem_iff_getElem?.1 mc
    have outcome := (hm s action ma).1 x hx
    exact ⟨Rat.mul_nonneg (draw.1 (c, i) (List.mk_mem_zipIdx_iff_getElem?.2 hi)).1 outcome.1, outcome.2⟩
  · rw [expect_mixture]
    exact (draw.congr fun a ha => (hm.within ha).2).trans draw.2

theorem policy_model_length (hc : Draws m chances) : (policy_model m chances).length = m.length := by
  simp [policy_model, hc.1]

theorem nth_policy_model (hc : Draws m chances) (hs : s < m.length) :
    nth (policy_model m chances) s = if nth m s = [] then [] else [mixture (nth m s) (nth chances s)] := by
  rw [policy_model, nth_zip_map hc.1 hs]
  by_cases e : nth m s = [] <;> simp [e, List.length_pos_iff]

theorem policy_model_valid (hm : Valid m) (hc : Draws m chances) : Valid (policy_model m chances) := by
  intro s action mem
  have hs := lt_of_nth_ne_nil (List.ne_nil_of_mem mem)
  rw [policy_model_length hc] at hs ⊢
  rw [nth_policy_model hc hs, List.mem_ite_nil_left, List.mem_singleton] at mem
  exact mem.2 ▸ mixture_within hm hc mem.1

theorem best_single (q : Rat) : best [q] b = q := by simpa using (best_spec (List.cons_ne_nil q []) b).1

theorem policy_backup_eq (b : Bool) : policy_backup m γ chances = backup (policy_model m chances) γ b := by
  funext v
  simp only [policy_backup, backup, policy_model, List.map_map]
  refine List.map_congr_left fun ⟨actions, cs⟩ _ => ?_
  by_cases e : actions = []
  · simp [e, q_values, q_value, mixture, Py.sum]
  · simp [e, q_values, List.length_pos_iff, best_single]

theorem earns_of_policy_model (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hc : Draws m chances)
    (h : ∀ s < m.length, T (policy_model m chances) γ b V s = V s) : Earns m γ (randomly chances) V :=
  ⟨hc.2, fun s hs => tends_iff.2 fun _ => returns_noBetter hm h₀ h₁ hc.2
    (fun s hs e => by simp [← h s hs, T, nth_policy_model hc hs, e])
    (fun _ s e => by
      have hs := lt_of_nth_ne_nil e
      simp [← h s hs, T, nth_policy_model hc hs, e, best_single, Q, expect_mixture, randomly]) s hs⟩

theorem ret_policy_model {σ : Policy} {final : Nat → Rat} (hm : Valid m) (hc : Draws m chances)
    (hσ : Legal (policy_model m chances) σ) (n : Nat) : ∀ h h', ∀ s < m.length,
    ret (policy_model m chances) γ final σ n h s = ret m γ final (randomly chances) n h' s := by
  have forgets n h h' s : ret m γ final (randomly chances) n h s = ret m γ final (randomly chances) n h' s := by
    induction n generalizing h h' s with
    | zero => rfl
    | succ n ih => simp only [ret, randomly, fun h s => ih h [] s]
  induction n with
  | zero => exact fun _ _ _ _ => rfl
  | succ n ih =>
    intro h h' s hs
    have row := nth_policy_model hc hs
    by_cases e : nth m s = []
    · rw [ret, ret, if_pos e, if_pos (by simp [row, e]), ih h h' s hs]
    · rw [if_neg e] at row
      have draw := hσ h s (by simp [row])
      rw [ret, ret, if_neg e, if_neg (by simp [row])]
      simp only [fun step h s => forgets n (step :: h) [] s]
      rw [randomly, ← expect_mixture]
      refine (draw.congr fun a ha => ?_).trans (draw.const _)
      obtain rfl : a = 0 := by simpa [row] using ha
      rw [row]
      exact (mixture_within hm hc e).congr fun o ho => by rw [ih _ [] _ (by omega)]

end Kernel.Bellman
