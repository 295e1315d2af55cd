Optimal - objective value 14.50000000
      0 load                   2                       0
      1 load_hi                2                       0
      2 few_hi               4.1                       0
      3 blank                  0                       0
      0 gas                    0                      -1
      1 k                      2                    0.25
      2 name                   1                       8
      3 rope                   1                       4
      4 stove                  1                       2
