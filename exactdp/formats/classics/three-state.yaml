description: Take 2 now, or wait a step for 10
source: exactdp's own, small enough to solve by hand
discount: 0.8
states:
  0:
    0: {reward: 0, to: 1}
    1: {reward: 2, to: 2}
  1:
    0: {reward: 10, to: 2}
    1: {reward: 1, to: 0}
  2: terminal
