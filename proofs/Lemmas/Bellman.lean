import Lemmas.Builtins
import Lemmas.Contraction
import Lemmas.Returns

/-! The kernel's Bellman operators, as operators on functions, and what their fixed points mean. -/
namespace Kernel.Bellman
open Spec
variable {m : Model} {γ : Rat} {b : Bool} {U V : Nat → Rat} {policy : List Int} {u v : List Rat} {s : Nat}

/-- The optimality operator. -/
def T (m : Model) (γ : Rat) (b : Bool) (V : Nat → Rat) (s : Nat) : Rat := best ((nth m s).map (Q · γ V)) b

/-- A deterministic policy's operator. Like `T`, it is 0 in a terminal state. -/
def Tπ (m : Model) (γ : Rat) (policy : List Int) (V : Nat → Rat) (s : Nat) : Rat :=
  Q (nth (nth m s) (nth policy s).toNat) γ V

theorem T_terminal (h : nth m s = []) : T m γ b V s = 0 := by simp [T, h]
theorem Tπ_terminal (h : nth m s = []) : Tπ m γ policy V s = 0 := by rw [Tπ, h]; rfl

theorem le_T {action : Action} (h : action ∈ nth m s) : score b (Q action γ V) ≤ score b (T m γ b V s) :=
  (best_spec (by simpa using List.ne_nil_of_mem h) b).2 _ (List.mem_map_of_mem (f := (Q · γ V)) h)

theorem T_attained (h : nth m s ≠ []) (γ : Rat) (b : Bool) (V : Nat → Rat) :
    ∃ action ∈ nth m s, Q action γ V = T m γ b V s :=
  List.mem_map.1 (best_spec (by simpa using h) b).1

theorem Tπ_le_T (hp : Chooses m policy) : score b (Tπ m γ policy V s) ≤ score b (T m γ b V s) := by
  by_cases e : nth m s = []
  · simp [T_terminal e, Tπ_terminal e]
  · exact le_T (nth_mem (hp.lt e))

theorem T_shrinks (hm : Valid m) (hγ : 0 ≤ γ) (b : Bool) : Shrinks m.length γ (T m γ b) := by
  intro b' U V c hc h s
  by_cases e : nth m s = []
  · simpa [T_terminal e, Rat.zero_add] using Rat.mul_nonneg hγ hc
  · have ⟨x, hx, ex⟩ := T_attained e γ b U
    have ⟨y, hy, ey⟩ := T_attained e γ b V
    have h₁ := Q_le (hm s x hx) hγ h
    have h₂ := Q_le (hm s y hy) hγ h
    have h₃ := le_T (γ := γ) (b := b) (V := V) hx
    have h₄ := le_T (γ := γ) (b := b) (V := U) hy
    cases b <;> cases b' <;> simp only [score_true, score_false] at h₁ h₂ h₃ h₄ ⊢ <;> grind

theorem Tπ_shrinks (hm : Valid m) (hγ : 0 ≤ γ) (hp : Chooses m policy) : Shrinks m.length γ (Tπ m γ policy) := by
  intro b U V c hc h s
  by_cases e : nth m s = []
  · simpa [Tπ_terminal e, Rat.zero_add] using Rat.mul_nonneg hγ hc
  · exact Q_le (hm.within (hp.lt e)) hγ h

theorem exists_Tπ_fixed (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hp : Chooses m policy) :
    ∃ v : List Rat, v.length = m.length ∧ ∀ s < m.length, Tπ m γ policy (nth v) s = nth v s := by
  have hF := Tπ_shrinks hm h₀ hp
  have ⟨V, hV⟩ := hF.exists_fixed h₀ h₁ fun U V t s => by
    simp only [Tπ, Q_eq, P, expect_add, expect_mul, expect_sub]; grind
  have : ∀ s < m.length, nth ((List.range m.length).map V) s = V s := fun s hs => by simp [nth, hs]
  exact ⟨(List.range m.length).map V, by simp, fun s hs => by rw [hF.congr this, this s hs, hV s hs]⟩

/-! ## Fixed points are returns -/

theorem earns_of_fixed (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hp : Chooses m policy)
    (h : ∀ s < m.length, Tπ m γ policy V s = V s) : Earns m γ (always policy) V :=
  ⟨hp.legal, fun s hs => tends_iff.2 fun _ => returns_noBetter hm h₀ h₁ hp.legal
    (fun s hs e => by simp [← h s hs, Tπ_terminal e])
    (fun _ s e => by rw [always, expect_single, ← h s (lt_of_nth_ne_nil e)]; exact Rat.le_refl) s hs⟩

theorem optimal_of_fixed (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) {π : Policy} (earns : Earns m γ π V)
    (h : ∀ s < m.length, T m γ b V s = V s) : Optimal m γ b π V :=
  ⟨earns, fun _ hσ => returns_noBetter hm h₀ h₁ hσ
    (fun s hs e => by simp [← h s hs, T_terminal e])
    (fun _ s e => hσ.le e fun _ ha => h s (lt_of_nth_ne_nil e) ▸ le_T (nth_mem ha))⟩

theorem earns_unique {π : Policy} (hU : Earns m γ π U) (hV : Earns m γ π V) : ∀ s < m.length, U s = V s := fun s hs =>
  Rat.le_antisymm ((hU.2 s hs).le (tends_iff.1 (hV.2 s hs) false)) ((hV.2 s hs).le (tends_iff.1 (hU.2 s hs) false))

theorem optimal_unique {π σ : Policy} (hU : Optimal m γ b π U) (hV : Optimal m γ b σ V) :
    ∀ s < m.length, U s = V s := fun s hs =>
  score_inj.1 <| Rat.le_antisymm ((hU.1.2 s hs).le (hV.2 π hU.1.1 s hs)) ((hV.1.2 s hs).le (hU.2 σ hV.1.1 s hs))

theorem fixed_of_earns (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hp : Chooses m policy)
    (h : Earns m γ (always policy) V) : ∀ s < m.length, Tπ m γ policy V s = V s := fun s hs => by
  have ⟨v, _, hv⟩ := exists_Tπ_fixed hm h₀ h₁ hp
  have := earns_unique h (earns_of_fixed hm h₀ h₁ hp hv)
  rw [(Tπ_shrinks hm h₀ hp).congr this, this s hs, hv s hs]

/-! ## The kernel's lists -/

theorem nth_zip_map {α β δ : Type} [Inhabited α] [Inhabited β] [Inhabited δ] {xs : List α} {ys : List β}
    {f : α × β → δ} (h : ys.length = xs.length) (hs : s < xs.length) :
    nth ((xs.zip ys).map f) s = f (nth xs s, nth ys s) := by
  rw [nth_eq_getElem (by simp; omega), nth_eq_getElem hs, nth_eq_getElem (h ▸ hs)]; simp

theorem ext_nth {α : Type} [Inhabited α] {xs ys : List α} (hl : xs.length = ys.length)
    (h : ∀ s < ys.length, nth xs s = nth ys s) : xs = ys :=
  List.ext_getElem hl fun s h₁ h₂ => by rw [← nth_eq_getElem h₁, ← nth_eq_getElem h₂, h s h₂]

theorem q_value_eq {action : Action} (h : ∀ o ∈ action, 0 ≤ o.2.1) : q_value action γ v = Q action γ (nth v) :=
  congrArg List.sum (List.map_congr_left fun o ho => by simp only [Py.get_of_nonneg _ (h o ho)])

theorem q_values_eq (hm : Valid m) : q_values (nth m s) γ v = (nth m s).map (Q · γ (nth v)) :=
  List.map_congr_left fun action h => q_value_eq fun o ho => ((hm s action h).1 o ho).2.1

@[simp] theorem backup_length : (backup m γ b v).length = m.length := by simp [backup]

theorem nth_backup (hm : Valid m) (hs : s < m.length) : nth (backup m γ b v) s = T m γ b (nth v) s := by
  rw [backup, nth_map hs, q_values_eq hm, T]

theorem backup_eq_iff (hm : Valid m) :
    backup m γ b v = v ↔ v.length = m.length ∧ ∀ s < m.length, T m γ b (nth v) s = nth v s :=
  ⟨fun h => ⟨by rw [← h, backup_length], fun s hs => by rw [← nth_backup hm hs, h]⟩,
    fun ⟨hl, h⟩ => ext_nth (by simp [hl]) fun s hs => by rw [nth_backup hm (hl ▸ hs), h s (hl ▸ hs)]⟩

/-- `distance` is the least non-negative bound. -/
theorem distance_le_iff {n : Nat} (hu : u.length = n) (hv : v.length = n) {c : Rat} :
    distance u v ≤ c ↔ 0 ≤ c ∧ ∀ s < n, (nth u s - nth v s).abs ≤ c := by
  simp only [distance, Py.abs_def, ← Rat.sub_eq_add_neg]
  generalize e : (u.zip v).map _ = gaps
  have length : gaps.length = n := by simp [← e, hu, hv]
  have item s (hs : s < n) : nth gaps s = (nth u s - nth v s).abs := by rw [← e, nth_zip_map (by omega) (by omega)]
  by_cases nil : gaps = []
  · simp [← length, nil, Py.max]
  · have ⟨mem, most⟩ := Py.max_spec nil
    have ⟨t, ht, et⟩ := mem_iff_nth.1 mem
    rw [item t (by omega)] at et
    refine ⟨fun h => ⟨Rat.le_trans (et ▸ Rat.abs_nonneg) h, fun s hs => ?_⟩, fun h => et ▸ h.2 t (by omega)⟩
    exact Rat.le_trans (item s hs ▸ most _ (nth_mem (by omega))) h

theorem backup_contracts (hm : Valid m) (hγ : 0 ≤ γ) (hu : u.length = m.length) (hv : v.length = m.length) :
    distance (backup m γ b u) (backup m γ b v) ≤ γ * distance u v := by
  have ⟨nonneg, h⟩ := (distance_le_iff hu hv).1 Rat.le_refl
  refine (distance_le_iff backup_length backup_length).2 ⟨Rat.mul_nonneg hγ nonneg, fun s hs => ?_⟩
  rw [nth_backup hm hs, nth_backup hm hs]
  exact (T_shrinks hm hγ b).abs nonneg h s

theorem backup_mono (hm : Valid m) (hγ : 0 ≤ γ) (h : ∀ s < m.length, nth u s ≤ nth v s) :
    ∀ s < m.length, nth (backup m γ b u) s ≤ nth (backup m γ b v) s := fun s hs => by
  rw [nth_backup hm hs, nth_backup hm hs]
  exact (T_shrinks hm hγ b).mono (b := false) h s

theorem mem_best_actions {q : List Rat} {i : Int} :
    i ∈ best_actions q b ↔ ∃ a < q.length, i = (a : Nat) ∧ nth q a = best q b := by
  simp only [best_actions, List.map_id', List.mem_filter, Py.len_def, Py.mem_range]
  constructor
  · rintro ⟨⟨a, ha, rfl⟩, h⟩; exact ⟨a, ha, rfl, by simpa using h⟩
  · rintro ⟨a, ha, rfl, h⟩; exact ⟨⟨a, ha, rfl⟩, by simpa using h⟩

theorem best_actions_maximisers (q : List Rat) (b : Bool) : Maximisers b q.length (nth q) (best_actions q b) := by
  intro i
  rw [mem_best_actions]
  refine exists_congr fun a => and_congr_right fun ha => and_congr_right fun _ => ?_
  rw [eq_comm, best_eq_iff (nth_mem ha), forall_mem_iff_nth]

theorem improved_action_keeps {q : List Rat} {a : Int} (h : q = [] ∨ a ∈ best_actions q b) :
    improved_action q b a = a := by
  rcases h with rfl | h
  · rfl
  · simp [improved_action, h]

theorem improved_action_best {q : List Rat} (h : q ≠ []) (b : Bool) (a : Int) :
    improved_action q b a ∈ best_actions q b := by
  have ⟨i, hi, e⟩ := mem_iff_nth.1 (best_spec h b).1
  have mem := mem_best_actions.2 ⟨i, hi, rfl, e⟩
  by_cases ha : a ∈ best_actions q b
  · rwa [improved_action_keeps (.inr ha)]
  · simpa [improved_action, ha, List.ne_nil_of_mem mem] using nth_mem (List.length_pos_of_mem mem)

theorem improve_length (hl : policy.length = m.length) : (improve m γ b policy v).length = m.length := by
  simp [improve, hl]

theorem nth_improve (hm : Valid m) (hl : policy.length = m.length) (hs : s < m.length) :
    nth (improve m γ b policy v) s = improved_action ((nth m s).map (Q · γ (nth v))) b (nth policy s) := by
  rw [improve, nth_zip_map hl hs, ← q_values_eq hm]

theorem improve_greedy (hm : Valid m) (hl : policy.length = m.length) (γ : Rat) (b : Bool) (v : List Rat) :
    Chooses m (improve m γ b policy v) ∧ ∀ s, Tπ m γ (improve m γ b policy v) (nth v) s = T m γ b (nth v) s := by
  have key s (e : nth m s ≠ []) := mem_best_actions.1 <| nth_improve hm hl (lt_of_nth_ne_nil e) ▸
    improved_action_best (q := (nth m s).map (Q · γ (nth v))) (by simpa using e) b (nth policy s)
  simp only [List.length_map] at key
  refine ⟨fun s e => have ⟨_, _, _, _⟩ := key s e; by omega, fun s => ?_⟩
  by_cases e : nth m s = []
  · rw [T_terminal e, Tπ_terminal e]
  · have ⟨a, ha, chosen, best⟩ := key s e
    rw [Tπ, T, chosen, ← best, nth_map ha, Int.toNat_natCast]

theorem improve_keeps (hm : Valid m) (hl : policy.length = m.length) (hp : Chooses m policy)
    (h : ∀ s < m.length, Tπ m γ policy (nth v) s = T m γ b (nth v) s) : improve m γ b policy v = policy := by
  refine ext_nth (by rw [improve_length hl, hl]) fun s hs => ?_
  rw [nth_improve hm hl (hl ▸ hs), improved_action_keeps]
  by_cases e : nth m s = []
  · simp [e]
  · have := hp s e
    exact .inr (mem_best_actions.2 ⟨(nth policy s).toNat, by simpa using hp.lt e, by omega,
      (nth_map (hp.lt e)).trans (h s (hl ▸ hs))⟩)

end Kernel.Bellman
