description: The 4 x 3 world, with two exits and moves that slip sideways
source: Russell and Norvig, Artificial Intelligence, 3rd edition, Figure 17.1
discount: 1
parameters: {step_reward: -0.04}
grid:
  map: |
    .  .  .  +1
    .  #  .  -1
    S  .  .  .
  step_reward: step_reward
  slip: {left: 0.1, right: 0.1}
