Minimize
 obj: + 8 name + 4 rope + 2 stove - 1 gas + 0.25 k + 10 

Subject To 
 load: + 1.5 name + 0.2 rope + 0.1 stove + 0.7 gas + 0.1 k  >= 0.4
 load_hi: + 1.5 name + 0.2 rope + 0.1 stove + 0.7 gas + 0.1 k  <= 2.0
 few_hi: + 1 name + 1 rope + 1 stove + 1 gas + 0.55 k  <= 4.1
 blank:  >= -1.0

Bounds
 0.0 <= gas <= 1.0
 2.0 <= k <= 2.0

Binary
 name rope stove
General
 gas
End