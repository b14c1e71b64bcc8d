description: A cab in three towns may cruise, wait at a stand, or wait for a radio call
source: Howard, Dynamic Programming and Markov Processes, 1960, the taxicab problem
discount: 0.9
states:
  A:
    cruise:
      - {probability: 1/2, to: A, reward: 10}
      - {probability: 1/4, to: B, reward: 4}
      - {probability: 1/4, to: C, reward: 8}
    stand:
      - {probability: 1/16, to: A, reward: 8}
      - {probability: 3/4, to: B, reward: 2}
      - {probability: 3/16, to: C, reward: 4}
    radio:
      - {probability: 1/4, to: A, reward: 4}
      - {probability: 1/8, to: B, reward: 6}
      - {probability: 5/8, to: C, reward: 4}
  B:
    cruise:
      - {probability: 1/2, to: A, reward: 14}
      - {probability: 1/2, to: C, reward: 18}
    stand:
      - {probability: 1/16, to: A, reward: 8}
      - {probability: 7/8, to: B, reward: 16}
      - {probability: 1/16, to: C, reward: 8}
  C:
    cruise:
      - {probability: 1/4, to: A, reward: 10}
      - {probability: 1/4, to: B, reward: 2}
      - {probability: 1/2, to: C, reward: 8}
    stand:
      - {probability: 1/8, to: A, reward: 6}
      - {probability: 3/4, to: B, reward: 4}
      - {probability: 1/8, to: C, reward: 2}
    radio:
      - {probability: 3/4, to: A, reward: 4}
      - {probability: 1/16, to: B, reward: 0}
      - {probability: 3/16, to: C, reward: 8}
