# Objective value = 24.5
name 1
rope 1
stove 1
gas 0
unused 0
k 2
Rgload 0
