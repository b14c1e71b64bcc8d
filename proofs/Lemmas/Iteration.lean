import Lemmas.Bellman

/-! Policy iteration terminates, so an optimum exists; and value iteration approaches it. -/
namespace Kernel.Bellman
open Spec
variable {m : Model} {γ : Rat} {b : Bool} {V W : Nat → Rat} {policy : List Int} {v opt : List Rat}
variable (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1)
include hm h₀ h₁

theorem improve_le (hl : policy.length = m.length) (hp : Chooses m policy) (hv : Earns m γ (always policy) (nth v))
    (hW : Earns m γ (always (improve m γ b policy v)) W) : ∀ s < m.length, score b (nth v s) ≤ score b (W s) := by
  have ⟨hq, greedy⟩ := improve_greedy hm hl γ b v
  refine (Tπ_shrinks hm h₀ hq).le_fixed h₁ (fixed_of_earns hm h₀ h₁ hq hW) fun s hs => ?_
  rw [greedy, ← fixed_of_earns hm h₀ h₁ hp hv s hs]
  exact Tπ_le_T hp

/-- If improving gains nothing, the values solve the optimality equation. -/
theorem fixed_of_no_gain (hl : policy.length = m.length) (hp : Chooses m policy)
    (hv : Earns m γ (always policy) (nth v)) (hW : Earns m γ (always (improve m γ b policy v)) W)
    (h : ∀ s < m.length, score b (W s) ≤ score b (nth v s)) : ∀ s < m.length, T m γ b (nth v) s = nth v s := by
  have ⟨hq, greedy⟩ := improve_greedy hm hl γ b v
  have same s hs := score_inj.1 (Rat.le_antisymm (improve_le hm h₀ h₁ hl hp hv hW s hs) (h s hs))
  intro s hs
  rw [← greedy, (Tπ_shrinks hm h₀ hq).congr same, fixed_of_earns hm h₀ h₁ hq hW s hs, same s hs]

theorem improve_strict (hl : policy.length = m.length) (hp : Chooses m policy)
    (hv : Earns m γ (always policy) (nth v)) (hW : Earns m γ (always (improve m γ b policy v)) W)
    (h : ¬Optimal m γ b (always policy) (nth v)) : ∃ s < m.length, score b (nth v s) < score b (W s) :=
  Classical.byContradiction fun none => h <| optimal_of_fixed hm h₀ h₁ hv <|
    fixed_of_no_gain hm h₀ h₁ hl hp hv hW fun s hs => Rat.not_lt.1 fun lt => none ⟨s, hs, lt⟩

theorem iteration_stops {policy : Nat → List Int} {value : Nat → List Rat}
    (hl : (policy 0).length = m.length) (hp : Chooses m (policy 0))
    (earns : ∀ k, Earns m γ (always (policy k)) (nth (value k)))
    (next : ∀ k, policy (k + 1) = improve m γ b (policy k) (value k)) :
    ∃ k, policy (k + 1) = policy k ∧ ∀ s < m.length, T m γ b (nth (value k)) s = nth (value k) s := by
  have ok k : (policy k).length = m.length ∧ Chooses m (policy k) := by
    induction k with
    | zero => exact ⟨hl, hp⟩
    | succ k ih => rw [next]; exact ⟨improve_length ih.1, (improve_greedy hm ih.1 ..).1⟩
  have fixed k := fixed_of_earns hm h₀ h₁ (ok k).2 (earns k)
  have mono i j (h : i ≤ j) s (hs : s < m.length) : score b (nth (value i) s) ≤ score b (nth (value j) s) := by
    induction h with
    | refl => exact Rat.le_refl
    | @step k _ ih =>
      exact Rat.le_trans ih (improve_le hm h₀ h₁ (ok k).1 (ok k).2 (earns k) (next k ▸ earns (k + 1)) s hs)
  have ⟨i, j, lt, same⟩ := exists_repeat (n := m.length)
    (fun k s => min (nth (policy k) s).toNat (nth m s).length) (fun s => (nth m s).length + 1) (by omega)
  have same := (Tπ_shrinks hm h₀ (ok i).2).unique (V := nth (value j)) h₁ (fixed i) fun s hs => by
    rw [← fixed j s hs]
    by_cases e : nth m s = []
    · rw [Tπ_terminal e, Tπ_terminal e]
    · have := same s hs; have := (ok i).2.lt e; have := (ok j).2.lt e
      rw [Tπ, Tπ, show (nth (policy i) s).toNat = (nth (policy j) s).toNat by omega]
  have solves := fixed_of_no_gain hm h₀ h₁ (ok i).1 (ok i).2 (earns i) (next i ▸ earns (i + 1))
    fun s hs => same s hs ▸ mono (i + 1) j lt s hs
  exact ⟨i, next i ▸ improve_keeps hm (ok i).1 (ok i).2 fun s hs => by rw [fixed i s hs, solves s hs], solves⟩

theorem exists_value (hp : Chooses m policy) :
    ∃ v : List Rat, v.length = m.length ∧ Earns m γ (always policy) (nth v) :=
  (exists_Tπ_fixed hm h₀ h₁ hp).imp fun _ h => ⟨h.1, earns_of_fixed hm h₀ h₁ hp h.2⟩

theorem exists_optimal (b : Bool) :
    ∃ policy v, Chooses m policy ∧ backup m γ b v = v ∧ Optimal m γ b (always policy) (nth v) := by
  have ⟨value, hv⟩ : ∃ value : List Int → List Rat,
      ∀ p, Chooses m p → (value p).length = m.length ∧ Earns m γ (always p) (nth (value p)) :=
    ⟨fun p => Classical.epsilon _, fun p hp => Classical.epsilon_spec (exists_value hm h₀ h₁ hp)⟩
  let policy k := Nat.repeat (fun p => improve m γ b p (value p)) k (improve m γ b (m.map fun _ => 0) [])
  have ok k : (policy k).length = m.length ∧ Chooses m (policy k) := by
    induction k with
    | zero => exact ⟨improve_length (by simp), (improve_greedy hm (by simp) ..).1⟩
    | succ k ih => exact ⟨improve_length ih.1, (improve_greedy hm ih.1 ..).1⟩
  have ⟨k, _, h⟩ := iteration_stops hm h₀ h₁ (b := b) (policy := policy) (ok 0).1 (ok 0).2
    (fun k => (hv _ (ok k).2).2) fun _ => rfl
  have ⟨length, earns⟩ := hv _ (ok k).2
  exact ⟨_, _, (ok k).2, (backup_eq_iff hm).2 ⟨length, h⟩, optimal_of_fixed hm h₀ h₁ earns h⟩

theorem fixed_of_optimal {π : Policy} (h : Optimal m γ b π V) : ∀ s < m.length, T m γ b V s = V s := fun s hs => by
  have ⟨_, v, _, fixed, optimal⟩ := exists_optimal hm h₀ h₁ b
  have := optimal_unique h optimal
  rw [(T_shrinks hm h₀ b).congr this, this s hs, ((backup_eq_iff hm).1 fixed).2 s hs]

theorem backup_unique (hv : backup m γ b v = v) (ho : backup m γ b opt = opt) : v = opt := by
  rw [backup_eq_iff hm] at hv ho
  exact ext_nth (by omega) fun s hs => (T_shrinks hm h₀ b).unique h₁ hv.2 ho.2 s (by omega)

omit h₁ in
theorem sweeps_converge (ho : backup m γ b opt = opt) (hv : v.length = m.length) (n : Nat) :
    distance (n.repeat (backup m γ b) v) opt ≤ γ ^ n * distance v opt := by
  induction n with
  | zero => simp [Nat.repeat]
  | succ n ih =>
    have step := backup_contracts (b := b) hm h₀ (u := n.repeat (backup m γ b) v)
      (by cases n <;> simp [Nat.repeat, hv]) ((backup_eq_iff hm).1 ho).1
    have := Rat.mul_le_mul_of_nonneg_left ih h₀
    rw [ho] at step
    rw [Nat.repeat, Rat.pow_succ]; grind

/-- `error_bound` is an e with ‖T(Tv) − Tv‖ ≤ (1 − γ)e. -/
theorem error_bound_spec (b : Bool) (hv : v.length = m.length) :
    ∃ e, Denotes (error_bound γ (distance (backup m γ b v) v)) e ∧ 0 ≤ e ∧
      (1 - γ) * e = γ * distance (backup m γ b v) v ∧
      ∀ s < m.length, (T m γ b (nth (backup m γ b v)) s - nth (backup m γ b v) s).abs ≤ (1 - γ) * e := by
  have ⟨nonneg, near⟩ := (distance_le_iff backup_length backup_length).1
    (backup_contracts (b := b) hm h₀ (backup_length (γ := γ) (b := b) (v := v)) hv)
  generalize distance (backup m γ b v) v = change at *
  have cancel : (1 - γ) * (γ * change / (1 - γ)) = γ * change := by grind
  refine ⟨γ * change / (1 - γ), by simp only [Denotes, error_bound]; grind, ?_, cancel, fun s hs => ?_⟩
  · exact Rat.le_of_mul_le_mul_left (c := 1 - γ) (by grind) (by grind)
  · rw [cancel, ← nth_backup hm hs]; exact near s hs

theorem error_bound_holds (ho : backup m γ b opt = opt) (hv : v.length = m.length) :
    ∃ e, Denotes (error_bound γ (distance (backup m γ b v) v)) e ∧ distance (backup m γ b v) opt ≤ e := by
  have ⟨e, denotes, he, _, near⟩ := error_bound_spec hm h₀ h₁ b hv
  have ⟨length, fixed⟩ := (backup_eq_iff hm).1 ho
  refine ⟨e, denotes, (distance_le_iff backup_length length).2 ⟨he, fun s hs => ?_⟩⟩
  rw [Rat.abs_sub_comm]
  exact (T_shrinks hm h₀ b).fixed_near h₁ fixed he near s hs

theorem greedy_near {ε : Rat} (ho : backup m γ b opt = opt) (hv : v.length = m.length) (hl : policy.length = m.length)
    (stop : is_epsilon_optimal γ (distance (backup m γ b v) v) ε = true)
    (hW : Earns m γ (always (improve m γ b policy (backup m γ b v))) W) :
    ∀ s < m.length, (W s - nth opt s).abs < ε := fun s hs => by
  have ⟨e, _, he, cancel, near⟩ := error_bound_spec hm h₀ h₁ b hv
  have ⟨hq, greedy⟩ := improve_greedy hm hl γ b (backup m γ b v)
  have h₂ := (T_shrinks hm h₀ b).fixed_near h₁ ((backup_eq_iff hm).1 ho).2 he near s hs
  have h₃ := (Tπ_shrinks hm h₀ hq).fixed_near h₁ (fixed_of_earns hm h₀ h₁ hq hW) he (fun s => greedy s ▸ near s) s hs
  simp only [is_epsilon_optimal, decide_eq_true_eq] at stop
  have : 2 * e < ε := Rat.lt_of_mul_lt_mul_left (c := 1 - γ) (by grind) (by grind)
  have : (W s - nth opt s).abs ≤ 2 * e := by rw [abs_le] at *; grind
  grind

end Kernel.Bellman
