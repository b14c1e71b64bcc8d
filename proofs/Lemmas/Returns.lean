import Lemmas.Expect

/-! A sequence of value vectors that no step can beat bounds the returns; and γⁿ → 0. -/
namespace Spec
variable {m : Model} {γ : Rat} {π : Policy} {final : Nat → Rat} {b : Bool}

theorem Chooses.lt {policy : List Int} (h : Chooses m policy) {s : Nat} (hs : nth m s ≠ []) :
    (nth policy s).toNat < (nth m s).length := by
  have := h s hs; omega

theorem Chooses.legal {policy : List Int} (h : Chooses m policy) : Legal m (always policy) :=
  fun _ _ hs => .single (h.lt hs)

theorem Legal.le (hπ : Legal m π) {h : History} {s : Nat} (hs : nth m s ≠ []) {q : Nat → Rat} {v : Rat}
    (hq : ∀ a < (nth m s).length, score b (q a) ≤ v) : score b (expect (π h s) q) ≤ v := by
  rw [score_expect]; exact (hπ h s hs).le hq

/-- One step of the induction over returns. -/
theorem ret_succ_le (hm : Valid m) (hγ : 0 ≤ γ) (hπ : Legal m π) {V : Nat → Rat} {n s : Nat} {h : History}
    (hs : nth m s ≠ [])
    (ih : ∀ step, ∀ t < m.length, score b (ret m γ final π n (step :: h) t) ≤ score b (V t)) :
    score b (ret m γ final π (n + 1) h s) ≤ score b (expect (π h s) fun a => Q (nth (nth m s) a) γ V) := by
  rw [ret, if_neg hs, score_expect, score_expect]
  refine (hπ h s hs).mono fun a ha => ?_
  rw [Q, score_expect, score_expect]
  refine (hm.within ha).mono fun o ho => ?_
  have := Rat.mul_le_mul_of_nonneg_left (ih (s, a, o.2) o.1.toNat (by omega)) hγ
  simp only [score_add, score_mul]; grind

/-- If no step of `π` from `V n` beats `V (n + 1)`, then no `n`-step return of `π` beats `V n`.
With `!b` for `b` this is the lower bound. -/
theorem ret_le (hm : Valid m) (hγ : 0 ≤ γ) (hπ : Legal m π) (V : Nat → Nat → Rat)
    (start : ∀ s < m.length, score b (final s) ≤ score b (V 0 s))
    (terminal : ∀ n, ∀ s < m.length, nth m s = [] → score b (γ * V n s) ≤ score b (V (n + 1) s))
    (step : ∀ n h s, nth m s ≠ [] →
      score b (expect (π h s) fun a => Q (nth (nth m s) a) γ (V n)) ≤ score b (V (n + 1) s)) :
    ∀ n h, ∀ s < m.length, score b (ret m γ final π n h s) ≤ score b (V n s) := by
  intro n
  induction n with
  | zero => exact fun _ => start
  | succ n ih =>
    intro h s hs
    by_cases e : nth m s = []
    · refine Rat.le_trans ?_ (terminal n s hs e)
      rw [ret, if_pos e, score_mul, score_mul]
      exact Rat.mul_le_mul_of_nonneg_left (ih h s hs) hγ
    · exact Rat.le_trans (ret_succ_le hm hγ hπ e fun _ => ih _) (step n h s e)

theorem ret_terminal {s : Nat} (hs : nth m s = []) (n : Nat) (h : History) :
    ret m γ final π n h s = γ ^ n * final s := by
  induction n <;> simp [ret, *] <;> grind

theorem pow_le_one (h₀ : 0 ≤ γ) (h₁ : γ ≤ 1) (n : Nat) : γ ^ n ≤ 1 := by
  induction n with
  | zero => simp
  | succ n ih => have := Rat.mul_le_mul_of_nonneg_right ih h₀; rw [Rat.pow_succ]; grind

theorem bernoulli (h₀ : 0 ≤ γ) (h₁ : γ ≤ 1) (n : Nat) : γ ^ n * (n * (1 - γ)) ≤ 1 - γ ^ n := by
  induction n with
  | zero => simp; grind
  | succ n ih =>
    have := Rat.mul_le_mul_of_nonneg_left ih h₀
    have := Rat.mul_le_mul_of_nonneg_right (pow_le_one h₀ h₁ (n + 1)) (c := 1 - γ) (by grind)
    simp only [Rat.natCast_add, Rat.pow_succ] at *
    grind

theorem exists_nat_ge (x : Rat) : ∃ N : Nat, ∀ n : Nat, N ≤ n → x ≤ n :=
  ⟨x.ceil.toNat, fun n hn => by rw [← Rat.intCast_natCast, ← Rat.ceil_le_iff]; omega⟩

/-- γⁿ c → 0. -/
theorem pow_small (h₀ : 0 ≤ γ) (h₁ : γ < 1) (c : Rat) {ε : Rat} (hε : 0 < ε) :
    ∃ N : Nat, ∀ n, N ≤ n → γ ^ n * c ≤ ε := by
  have pos : 0 < ε * (1 - γ) := Rat.mul_pos hε (by grind)
  have ⟨N, hN⟩ := exists_nat_ge (c / (ε * (1 - γ)))
  refine ⟨N, fun n hn => ?_⟩
  have hc := Rat.mul_le_mul_of_nonneg_right (hN n hn) (Rat.le_of_lt pos)
  rw [Rat.div_mul_cancel (Rat.ne_of_gt pos)] at hc
  have nonneg := Rat.pow_nonneg (n := n) h₀
  have := Rat.mul_le_mul_of_nonneg_left hc nonneg
  have := Rat.mul_le_mul_of_nonneg_left (bernoulli h₀ (Rat.le_of_lt h₁) n) (Rat.le_of_lt hε)
  have := Rat.mul_nonneg (Rat.le_of_lt hε) nonneg
  grind

theorem tends_iff {u : Nat → Rat} {v : Rat} : Tends u v ↔ ∀ b, NoBetter b u v := by
  refine ⟨fun h b ε hε => (h ε hε).imp fun N hN n hn => abs_le_iff_score.1 (hN n hn) b, fun h ε hε => ?_⟩
  have ⟨M, hM⟩ := h false ε hε
  have ⟨N, hN⟩ := h true ε hε
  exact ⟨M + N, fun n hn => abs_le_iff_score.2 fun | false => hM n (by omega) | true => hN n (by omega)⟩

/-- A limit keeps a bound. -/
theorem Tends.le {u : Nat → Rat} {v w : Rat} (h : Tends u v) (hw : NoBetter b u w) : score b v ≤ score b w := by
  refine Rat.not_lt.1 fun lt => ?_
  have ⟨M, hM⟩ := h ((score b v - score b w) / 3) (by grind)
  have ⟨N, hN⟩ := hw ((score b v - score b w) / 3) (by grind)
  have := abs_le.1 (hM (M + N) (by omega))
  have := hN (M + N) (by omega)
  grind [score]

/-- A vector that no step of `π` beats bounds the discounted return of `π`. -/
theorem returns_noBetter (hm : Valid m) (h₀ : 0 ≤ γ) (h₁ : γ < 1) (hπ : Legal m π) {V : Nat → Rat}
    (terminal : ∀ s < m.length, nth m s = [] → 0 ≤ score b (V s))
    (step : ∀ h s, nth m s ≠ [] → score b (expect (π h s) fun a => Q (nth (nth m s) a) γ V) ≤ score b (V s)) :
    ∀ s < m.length, NoBetter b (returns m γ π s) (V s) := by
  have ⟨c, _, hc⟩ := exists_bound V m.length
  have shift (x y : Rat) : score b (x + score b y) = score b x + y := by grind [score]
  have bound := ret_le (b := b) (final := fun _ => 0) hm h₀ hπ (fun n s => V s + score b (γ ^ n * c))
    (fun s hs => by have := abs_le.1 (hc s hs); grind [score])
    (fun n s hs e => by
      have := Rat.mul_le_mul_of_nonneg_right (Rat.le_of_lt h₁) (terminal s hs e)
      rw [score_mul, shift, shift, Rat.pow_succ]; grind)
    (fun n h s e => by
      have := step h s e
      have := (hπ h s e).mono fun a ha => Q_le (hm.within ha) h₀ (b := b) (V := V) (c := γ ^ n * c)
        (U := fun s => V s + score b (γ ^ n * c)) fun t _ => by simp [shift]
      rw [expect_add, (hπ h s e).const, ← score_expect, ← score_expect] at this
      rw [shift, Rat.pow_succ]; grind)
  intro s hs ε hε
  refine (pow_small h₀ h₁ c hε).imp fun N hN n hn => ?_
  have := bound n [] s hs
  have := hN n hn
  rw [shift] at *; grind [returns]

end Spec
