import Lemmas.Plays

/-! A policy that can always fall in rank can't go on for ever. -/
namespace Spec
variable {m : Model} {π : Policy} {b : Bool}

/-- `action` may lead from `s` to a state of lower rank. -/
def Descends (rank : Nat → Int) (s : Nat) (action : Action) : Prop := ∃ t, Leads action t ∧ rank t < rank s

/-- Weights that fall with the rank, so steeply that any chance of descending doubles the expected weight. -/
structure Weights (m : Model) (rank : Nat → Int) (W : Nat → Rat) : Prop where
  pos : ∀ s, 0 < W s
  le_one : ∀ s, W s ≤ 1
  antitone : ∀ s t, rank t ≤ rank s → W s ≤ W t
  steep : ∀ s, ∀ action ∈ nth m s, ∀ o ∈ action, 0 < o.1 → rank o.2.1.toNat < rank s → 2 * W s ≤ o.1 * W o.2.1.toNat

/-- δ to the power of the rank will do, if δ is at most half of each positive probability. -/
theorem exists_weights (hm : Valid m) (rank : Nat → Int) : ∃ W, Weights m rank W := by
  have small : ForSmall fun δ => ∀ s, ∀ action ∈ nth m s, ∀ o ∈ action, 0 < o.1 → δ * 2 < o.1 :=
    .actions fun _ _ _ => .all fun _ _ => .imp fun pos => .mul_lt pos 2
  have ⟨δ, pos, small, lt_one⟩ := (small.and (.lt (δ := 1) (by decide))).witness
  have ⟨least, hl⟩ : ∃ least, ∀ s < m.length, least ≤ rank s := by
    induction m.length with
    | zero => exact ⟨0, by simp⟩
    | succ n ih => have ⟨l, _⟩ := ih; exact ⟨min l (rank n), by grind⟩
  have antitone {i j : Nat} (h : i ≤ j) : δ ^ j ≤ δ ^ i := by
    obtain ⟨k, rfl⟩ := Nat.exists_eq_add_of_le h
    have := (mul_le_mul_pos (Rat.pow_pos (n := i) pos)).2 (pow_le_one (Rat.le_of_lt pos) (Rat.le_of_lt lt_one) k)
    grind
  refine ⟨fun s => δ ^ (rank s - least).toNat, fun _ => Rat.pow_pos pos,
    fun _ => by simpa using antitone (Nat.zero_le _), fun _ _ _ => antitone (by omega), ?_⟩
  intro s action ha o ho hp lower
  have := hl _ (Leads.lt ⟨o, ho, hp, rfl⟩ (hm s _ ha))
  have fall := antitone (i := (rank o.2.1.toNat - least).toNat + 1) (j := (rank s - least).toNat) (by omega)
  have := Rat.mul_lt_mul_of_pos_right (small s _ ha o ho hp) (Rat.pow_pos (n := (rank o.2.1.toNat - least).toNat) pos)
  rw [Rat.pow_succ] at fall
  grind

/-- A vector that every descending action shrinks by a fixed factor. -/
theorem exists_lyapunov (hm : Valid m) (rank : Nat → Int) : ∃ (L : Nat → Rat) (ρ : Rat), 0 ≤ ρ ∧ ρ < 1 ∧
    (∀ s, 1 ≤ L s) ∧ ∀ s, ∀ action ∈ nth m s, Descends rank s action → P action L ≤ ρ * L s := by
  have ⟨W, hW⟩ := exists_weights hm rank
  have small : ForSmall fun ε => ∀ s, ∀ action ∈ nth m s, ε * (2 - W s) < W s :=
    .actions fun s _ _ => .mul_lt (hW.pos s) _
  have ⟨ε, _, small, _⟩ := (small.and (.lt (δ := 1) (by decide))).witness
  refine ⟨fun s => 2 - W s, 1 - ε, by grind, by grind, fun s => by have := hW.le_one s; grind, ?_⟩
  rintro s action ha ⟨_, ⟨o, ho, pos, rfl⟩, lower⟩
  have := hW.steep s _ ha o ho pos lower
  have := le_P (fun o ho => ((hm s _ ha).1 o ho).1) (fun t => Rat.le_of_lt (hW.pos t)) ho
  have := small s _ ha
  rw [P_sub, P_const (hm s _ ha)]
  grind

/-- Let `u n` be an `n`-step expectation. Suppose that in each state of `S`, either `x` bounds it outright, or `π`
descends, stays in `S` and doesn't beat `x` in one step. Then `x` bounds it in the limit. -/
theorem noBetter_of_descends (hm : Valid m) (rank : Nat → Int) (S : Nat → Prop) (k : Rat) {x : Nat → Rat}
    (u : Nat → History → Nat → Rat) (start : ∀ h s, u 0 h s = u 0 [] s)
    (each : ∀ s < m.length, S s → (∀ n h, score b (u n h s) ≤ score b (x s)) ∨
      (∀ n h, u (n + 1) h s = advance m π k (u n) h s) ∧ Plays m π s fun action =>
        Descends rank s action ∧ (∀ t, Leads action t → S t) ∧ score b (k * R action + P action x) ≤ score b (x s)) :
    ∀ s < m.length, S s → NoBetter b (u · [] s) (x s) := by
  have ⟨L, ρ, ρ₀, ρ₁, one_le, shrinks⟩ := exists_lyapunov hm rank
  have ⟨c, c₀, hc⟩ := exists_bound (fun s => u 0 [] s - x s) m.length
  have nonneg n : 0 ≤ ρ ^ n * c := Rat.mul_nonneg (Rat.pow_nonneg ρ₀) c₀
  have bound : ∀ n h, ∀ s < m.length, S s → score b (u n h s) ≤ score b (x s) + ρ ^ n * c * L s := by
    intro n
    induction n with
    | zero =>
      intro h s hs _
      have := abs_le_iff_score.1 (hc s hs) b
      have := Rat.mul_le_mul_of_nonneg_left (one_le s) c₀
      rw [start, Rat.pow_zero]; grind
    | succ n ih =>
      intro h s hs hS
      rcases each s hs hS with settled | ⟨unfold, plays⟩
      · have := Rat.mul_nonneg (nonneg (n + 1)) (Rat.le_trans (by decide) (one_le s))
        have := settled (n + 1) h
        grind
      rw [unfold]
      refine plays.advance_le hm (fun t => x t + score b (ρ ^ n * c) * L t) ?_ ?_
      · intro action hA t ht leads h
        have := ih h t ht (hA.2.1 t leads)
        cases b <;> simp at this ⊢ <;> grind
      · intro action ha ⟨descends, _, le⟩
        have := Rat.mul_le_mul_of_nonneg_left (shrinks s _ ha descends) (nonneg n)
        rw [P_add, P_mul, Rat.pow_succ]
        cases b <;> simp at le ⊢ <;> grind
  intro s hs hS ε hε
  refine (pow_small ρ₀ ρ₁ (c * L s) hε).imp fun N hN n hn => ?_
  have := bound n [] s hs hS
  have := hN n hn
  grind

end Spec
