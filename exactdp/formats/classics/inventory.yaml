description: How much to order for a store that holds 3 units; try it with --horizon 3
source: Puterman, Markov Decision Processes, Sections 3.2.2 and 4.6.1
# A month's demand is 0, 1 or 2 units, with the chances 1/4, 1/2 and 1/4. A sale earns 8.
# An order costs 4, and 2 for each unit. Each unit in stock after the order costs 1.
# There is no discount, so give a horizon, --average or --discount.
states:  # the stock, and under it the units ordered
  0:
    0: {reward: 0, to: 0}
    1: {reward: -1, to: {0: 3/4, 1: 1/4}}
    2: {reward: -2, to: {0: 1/4, 1: 1/2, 2: 1/4}}
    3: {reward: -5, to: {1: 1/4, 2: 1/2, 3: 1/4}}
  1:
    0: {reward: 5, to: {0: 3/4, 1: 1/4}}
    1: {reward: 0, to: {0: 1/4, 1: 1/2, 2: 1/4}}
    2: {reward: -3, to: {1: 1/4, 2: 1/2, 3: 1/4}}
  2:
    0: {reward: 6, to: {0: 1/4, 1: 1/2, 2: 1/4}}
    1: {reward: -1, to: {1: 1/4, 2: 1/2, 3: 1/4}}
  3:
    0: {reward: 5, to: {1: 1/4, 2: 1/2, 3: 1/4}}
