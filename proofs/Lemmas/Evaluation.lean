import Lemmas.Questions
import Lemmas.Timed
import Spec.Policies

/-! What is accepted for a policy's one-action models is what that policy earns. -/
namespace Kernel.Questions
open Spec Bellman
variable {q f : Question} {c : Claim} {draws : Nat → List (List Rat)}

theorem _root_.Spec.Earns.of_policy_model {m : Model} {chances : List (List Rat)} {γ : Rat} {π : Policy} {V : Nat → Rat}
    (h : Earns (policy_model m chances) γ π V) (hm : Valid m) (hc : Draws m chances) : Earns m γ (randomly chances) V :=
  ⟨hc.2, fun s hs => returns_policy_model hm hc h.1 hs ▸ h.2 s (policy_model_length hc ▸ hs)⟩

theorem earned (hf : q.Followed draws f) (h : accepts f.problem c = true) :
    q.Earned (fun k => randomly (draws k)) (f.V c) := by
  have best := optimum h
  rw [accepts_eq] at h
  obtain ⟨kind, _, m, ms, _, _, goal⟩ := q
  obtain ⟨_, _, _, followed⟩ := f
  cases kind <;> dsimp only [Question.Followed] at hf
  case discountedByAction =>
    obtain ⟨rfl, hm, kept, sink, ⟨hs, terminal, shares⟩, hc, rfl⟩ := hf
    obtain ⟨v, e, earns, _⟩ := best
    have earns := earns.of_policy_model
      (Durations.leaking_valid hm hs fun s a ha => ⟨(shares s a ha).1, (shares s a ha).2.1⟩) hc
    refine ⟨v, e, fun s lt => ?_⟩
    simp only [← Durations.ret_leaking terminal fun s a ha => (shares s a ha).2.2]
    exact earns.2 s (Durations.leaking_length hs ▸ Nat.lt_of_lt_of_le lt (Nat.le_max_left ..))
  all_goals obtain ⟨⟨rfl, rfl, rfl, rfl, rfl⟩, hf⟩ := hf
  case horizon =>
    have ⟨sizes, _, legal, best⟩ := Schedule.sum_sound h
    exact ⟨_, rfl, fun k hk s hs => (retOver_policy_model (hf.1 ▸ hf.2) sizes legal k (hf.1 ▸ hk) [] [] s hs).symm.trans
      (best k (hf.1 ▸ hk) [] s hs).1⟩
  case reachWithin =>
    have ⟨sizes, _, legal, best⟩ := Schedule.reach_sound h
    exact ⟨_, rfl, fun k hk s hs => (reachesOver_policy_model (hf.1 ▸ hf.2) sizes legal k (hf.1 ▸ hk) [] [] s hs).symm.trans
      (best k (hf.1 ▸ hk) [] s hs).1⟩
  case averageOverTime =>
    obtain ⟨hm, ⟨hc, rfl⟩, takes, rfl⟩ := hf
    exact ⟨_, rfl, fun s hs => (Durations.rated h).2.of_policy_model hm hc takes hs⟩
  all_goals
    obtain ⟨hm, hc, rfl⟩ := hf
    have within {s} (hs : s < m.length) : s < (policy_model m (draws 0)).length := policy_model_length hc ▸ hs
  case discounted =>
    obtain ⟨v, e, earns, _⟩ := best
    exact ⟨v, e, earns.of_policy_model hm hc⟩
  case total =>
    obtain ⟨_, own, _, earns, limit⟩ := best
    exact ⟨own, fun γ h₀ h₁ => (earns γ h₀ h₁).of_policy_model hm hc, fun s hs => (limit s (within hs)).2⟩
  case average =>
    obtain ⟨v, e, legal, best⟩ := best
    refine ⟨v, e, fun s hs => ?_⟩
    have := (best s (within hs)).1
    unfold perStep at this ⊢
    rwa [returns_policy_model hm hc legal hs] at this
  case reach =>
    obtain ⟨v, e, legal, best⟩ := best
    exact ⟨v, e, fun s hs => by simpa only [reaches_policy_model hm hc legal _ [] [] s hs] using (best s (within hs)).1⟩
  case «until» => exact fun s hs => collects_policy_model hm hc best.1 hs (best.2 s (within hs)).1

/-- `Followed` can be met, in its most demanding case too. -/
example : let q : Question := { kind := .discountedByAction, model := [[[(1, 0, 2)]], []], byAction := [[1/4]] }
    q.Followed (fun _ => [[1], []])
      { kind := .discounted, discount := 1/2, model := policy_model (Durations.leaking q.model [[1/2]] 1) [[1], []] } := by
  refine ⟨rfl, (valid_iff _).1 (by decide +kernel), [[1/2]], 1, ⟨by decide, rfl, fun s => ?_⟩, ⟨rfl, fun _ s => ?_⟩, rfl⟩
  · match s with
    | 0 | 1 => decide +kernel
    | _ + 2 => exact fun _ h => absurd h (Nat.not_lt_zero _)
  · match s with
    | 0 => exact fun _ => .single (by decide +kernel)
    | 1 | _ + 2 => exact (absurd rfl ·)

end Kernel.Questions
