import Lemmas.Questions
import Spec.Robot

/-! Lean runs the translated check on the robot, at a discount of 9/10. -/
namespace Theorems.Robot
open Spec Kernel.Questions

/-- Delivering when high and recharging when low is optimal, and earns 625/17 and 1125/34. -/
theorem optimum : Optimal robot (9/10) false (always [0, 2]) (nth [625/17, 1125/34]) := by
  have one (x : List Rat) : over x 1 = nth x := funext fun s => by simp only [over, Rat.intCast_one]; grind
  exact one _ ▸ (Kernel.Discounted.sound (by decide +kernel)).2.2.2.2.2.2

/-- Two steps are worth 8.312 and 4.5. The true values of always delivering are refused, for ever and over two steps. -/
theorem example_is_accepted :
    let check kind policies x d := accepts
      (Question.problem { kind, model := robot, steps := [robot, robot], discount := 9/10, final := [0, 0] })
      ⟨policies, x, d, [], [], [], []⟩
    check .horizon [[0, 0], [0, 2]] [[0, 0], [5000, 1700], [8312, 4500]] 1000 = true ∧
    check .horizon [[0, 0], [0, 0]] [[0, 0], [5000, 1700], [8312, 4121]] 1000 = false ∧
    check .discounted [[0, 0]] [[2462, 2132]] 73 = false := by
  decide +kernel

end Theorems.Robot
