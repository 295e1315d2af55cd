Feasible solution - objective 0.0
0 name 1.0 8.0
1 rope 1.0 4.0
2 stove 1.0 2.0
3 k 2.0 0.25
