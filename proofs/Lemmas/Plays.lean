import Lemmas.Scaling
import Lemmas.Small
import Spec.Reach

/-! The actions that a policy may draw, and the states that an action may lead to. -/
namespace Spec
variable {m : Model} {π : Policy} {policy : List Int} {stop : Nat → Bool} {A : Action → Prop} {action : Action}
  {b : Bool} {n s t : Nat} {U V : Nat → Rat}

theorem P_add : P action (fun t => U t + V t) = P action U + P action V := expect_add
theorem P_sub : P action (fun t => U t - V t) = P action U - P action V := expect_sub
theorem P_mul (c : Rat) : P action (fun t => c * V t) = c * P action V := expect_mul c
theorem P_div (c : Rat) : P action (fun t => V t / c) = P action V / c := expect_div c
theorem P_const (ha : Within n action) (c : Rat) : P action (fun _ => c) = c := ha.const c

/-- `action` leads to `t` with positive probability. -/
def Leads (action : Action) (t : Nat) : Prop := ∃ o ∈ action, 0 < o.1 ∧ o.2.1.toNat = t

theorem Leads.lt (h : Leads action t) (ha : Within n action) : t < n := by
  have ⟨o, ho, _, e⟩ := h
  have := (ha.1 o ho).2
  omega

theorem P_le (ha : Within n action) (h : ∀ t, Leads action t → U t ≤ V t) : P action U ≤ P action V :=
  expect_le_expect (fun o ho => (ha.1 o ho).1) fun o ho pos => h _ ⟨o, ho, pos, rfl⟩

theorem P_congr (ha : Within n action) (h : ∀ t, Leads action t → U t = V t) : P action U = P action V :=
  Rat.le_antisymm (P_le ha (by grind)) (P_le ha (by grind))

theorem exists_leads (ha : Within n action) : ∃ t, Leads action t := Classical.byContradiction fun none => by
  have := P_congr ha (U := fun _ => 0) (V := fun _ => 1) fun t h => absurd ⟨t, h⟩ none
  simp [P_const ha] at this

/-- One outcome's share is at most the whole expectation. -/
theorem le_P (nonneg : ∀ o ∈ action, 0 ≤ o.1) (hV : ∀ t, 0 ≤ V t) {o : Rat × Int × Rat} (ho : o ∈ action) :
    o.1 * V o.2.1.toNat ≤ P action V := by
  suffices 0 ≤ P action V ∧ ∀ o ∈ action, o.1 * V o.2.1.toNat ≤ P action V from this.2 o ho
  clear ho
  induction action with
  | nil => simp [P]
  | cons x action ih =>
    rw [List.forall_mem_cons] at nonneg
    have := ih nonneg.2
    have := Rat.mul_nonneg nonneg.1 (hV x.2.1.toNat)
    simp only [P, expect_cons, List.forall_mem_cons] at *
    grind

/-- The terms of positive weight, in a scaled action, are the states that the action leads to. -/
theorem exists_term (ha : Within n action) {p : Int → Prop} :
    (∃ x ∈ (Kernel.Scaling.scale_action action).2.2, 0 < x.1 ∧ p x.2) ↔ ∃ t, Leads action t ∧ p (t : Nat) := by
  have ⟨weight, e, sign⟩ := Kernel.terms_eq action
  have cast o (ho : o ∈ action) := Int.toNat_of_nonneg (ha.1 o ho).2.1
  simp only [e, List.mem_map]
  constructor
  · rintro ⟨_, ⟨o, ho, rfl⟩, pos, h⟩
    exact ⟨_, ⟨o, ho, (sign o ho).1.1 pos, rfl⟩, (cast o ho).symm ▸ h⟩
  · rintro ⟨_, ⟨o, ho, pos, rfl⟩, h⟩
    exact ⟨_, ⟨o, ho, rfl⟩, (sign o ho).1.2 pos, cast o ho ▸ h⟩

/-- The action that `policy` takes in `s`. -/
abbrev taken (m : Model) (policy : List Int) (s : Nat) : Action := nth (nth m s) (nth policy s).toNat

theorem taken_mem (h : 0 ≤ nth policy s ∧ nth policy s < (nth m s).length) : taken m policy s ∈ nth m s :=
  nth_mem (by omega)

/-- In `s`, whatever the history, `π` draws only actions of `s` that satisfy `A`. -/
def Plays (m : Model) (π : Policy) (s : Nat) (A : Action → Prop) : Prop :=
  ∀ h, Distribution (π h s) fun a => nth (nth m s) a ∈ nth m s ∧ A (nth (nth m s) a)

theorem Plays.any (hπ : ∀ h, Distribution (π h s) (· < (nth m s).length)) (hA : ∀ action ∈ nth m s, A action) :
    Plays m π s A :=
  fun h => ⟨fun x hx => have ⟨p, lt⟩ := (hπ h).1 x hx; ⟨p, nth_mem lt, hA _ (nth_mem lt)⟩, (hπ h).2⟩

theorem Plays.always (h : 0 ≤ nth policy s ∧ nth policy s < (nth m s).length) (hA : A (taken m policy s)) :
    Plays m (always policy) s A :=
  fun _ => .single ⟨taken_mem h, hA⟩

theorem Plays.mono {B : Action → Prop} (hπ : Plays m π s A) (imp : ∀ action ∈ nth m s, A action → B action) :
    Plays m π s B :=
  fun h => ⟨fun x hx => have ⟨p, mem, hA⟩ := (hπ h).1 x hx; ⟨p, mem, imp _ mem hA⟩, (hπ h).2⟩

theorem Plays.le (hπ : Plays m π s A) (h : History) {q : Action → Rat} {v : Rat}
    (hq : ∀ action ∈ nth m s, A action → score b (q action) ≤ v) :
    score b (expect (π h s) fun a => q (nth (nth m s) a)) ≤ v := by
  rw [score_expect]; exact (hπ h).le fun _ ha => hq _ ha.1 ha.2

theorem ChoosesUntil.legal (h : ChoosesUntil m stop policy) : LegalUntil m stop (always policy) :=
  fun _ s go hs => .single (by have := h s go hs; omega)

theorem LegalUntil.plays (hπ : LegalUntil m stop π) (go : stop s = false) (hs : nth m s ≠ [])
    (hA : ∀ action ∈ nth m s, A action) : Plays m π s A := .any (hπ · s go hs) hA

/-- One step of `π`: `k` times its reward, and then `f`. -/
def advance (m : Model) (π : Policy) (k : Rat) (f : History → Nat → Rat) (h : History) (s : Nat) : Rat :=
  expect (π h s) fun a => expect (nth (nth m s) a) fun o => k * o.2 + f ((s, a, o.2) :: h) o.1.toNat

/-- The induction step of every bound: `V` bounds `f` wherever `π` may lead, and no step from `V` beats `v`. -/
theorem Plays.advance_le (hπ : Plays m π s A) (hm : Valid m) {k v : Rat} {f : History → Nat → Rat} {h : History}
    (V : Nat → Rat)
    (next : ∀ action, A action → ∀ t < m.length, Leads action t → ∀ h, score b (f h t) ≤ score b (V t))
    (step : ∀ action ∈ nth m s, A action → score b (k * R action + P action V) ≤ v) :
    score b (advance m π k f h s) ≤ v := by
  rw [advance, score_expect]
  refine (hπ h).le fun a ⟨mem, hA⟩ => Rat.le_trans ?_ (step _ mem hA)
  have ha := hm s _ mem
  rw [R, P, ← expect_mul, ← expect_add, score_expect, score_expect]
  refine expect_le_expect (fun o ho => (ha.1 o ho).1) fun o ho pos => ?_
  have leads : Leads _ _ := ⟨o, ho, pos, rfl⟩
  rw [score_add, score_add]
  exact Rat.add_le_add_left.2 (next _ hA _ (leads.lt ha) leads _)

end Spec
