description: The 4 x 4 grid in which every step costs 1 until a corner is reached
source: Sutton and Barto, Reinforcement Learning, 2nd edition, Example 4.1
discount: 1
grid:
  map: |
    T . . .
    . . . .
    . . . .
    . . . T
  legend: {T: terminal}
  step_reward: -1
