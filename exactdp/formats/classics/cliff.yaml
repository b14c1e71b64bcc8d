description: The walk along a cliff, where a fall costs 100 and leads back to the start
source: Sutton and Barto, Reinforcement Learning, 2nd edition, Example 6.6
discount: 1
grid:
  map: |
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    S C C C C C C C C C C G
  legend:
    C: {on_entry: -100, back_to: S}
    G: terminal
  step_reward: -1
