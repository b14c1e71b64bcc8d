description: Two states, in which the better action changes at discount 10/11
source: Puterman, Markov Decision Processes, Section 3.1 and Example 6.2.1
discount: 0.95
states:
  s1:
    a11: {reward: 5, to: {s1: 0.5, s2: 0.5}}
    a12: {reward: 10, to: s2}
  s2:
    a21: {reward: -1, to: s2}
