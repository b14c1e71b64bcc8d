discount: 0.9
objective: maximize
states:
  =start:
    play:
    - {probability: 0.5, to: =start, reward: 4}
    - {probability: 0.25, to: won, reward: 0}
    - {probability: 0.25, to: END, reward: -1}
    stop: {reward: 1, to: quit}
  won:
    terminal: 10
  quit: terminal
