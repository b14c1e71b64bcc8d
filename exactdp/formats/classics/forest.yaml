description: Let a forest grow older at the risk of a fire, or cut it
source: the forest example of the MDP toolbox (Chadès and others, 2014), with its default figures
discount: 0.9
parameters: {fire: 0.1}
states:  # the forest's age
  0:
    wait: {reward: 0, to: {0: fire, 1: 1 - fire}}
    cut: {reward: 0, to: 0}
  1:
    wait: {reward: 0, to: {0: fire, 2: 1 - fire}}
    cut: {reward: 1, to: 0}
  2:
    wait: {reward: 4, to: {0: fire, 2: 1 - fire}}
    cut: {reward: 2, to: 0}
