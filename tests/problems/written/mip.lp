\Problem name: 

Minimize
OBJROW: -8 name -4 rope -2 stove + gas -0.25000 k
Subject To
load:  1.50000 name + 0.20000 rope + 0.10000 stove + 0.70000 gas + 0.10000 k >= 0.40000
load_hi:  1.50000 name + 0.20000 rope + 0.10000 stove + 0.70000 gas + 0.10000 k <= 2
few_hi:  name + rope + stove + gas + 0.55000 k <= 4.10000
Bounds
 0 <= name <= 1
 0 <= rope <= 1
 0 <= stove <= 1
 0 <= gas <= 1
 0 <= unused <= 1
 2 <= k <= 2
Integers
name rope stove gas unused 
End
