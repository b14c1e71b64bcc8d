description: Slippery ice with four holes, where the value is the chance of reaching the goal
source: Gymnasium's FrozenLake-v1, without its time limit
discount: 1
grid:
  map: |
    S . . .
    . H . H
    . . . H
    H . . G
  legend:
    H: terminal
    G: {terminal: 0, on_entry: 1}
  slip: {left: 1/3, right: 1/3}
