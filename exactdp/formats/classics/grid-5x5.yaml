description: The 5 x 5 grid with two squares that pay and throw you down the board
source: Sutton and Barto, Reinforcement Learning, 2nd edition, Examples 3.5 and 3.8
discount: 0.9
grid:
  map: |
    . A . B .
    . . . . .
    . . . b .
    . . . . .
    . a . . .
  legend:
    A: {jump_to: a, reward: 10}
    B: {jump_to: b, reward: 5}
    a: open
    b: open
  bump_reward: -1
