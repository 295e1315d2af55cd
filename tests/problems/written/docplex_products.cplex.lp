\ENCODING=ISO-8859-1
\Problem name: 

Maximize
 obj1: 8 name + 4 rope + 2 stove - gas + 0 unused + 0.25 k + [ 64 name ^2
       + 32 rope * stove ] / 2 + 10
Subject To
 load:  1.5 name + 0.2 rope + 0.1 stove + 0.7 gas + 0.1 k - Rgload  = 2
 blank: >= -1
Lazy Constraints
 few_hi: name + rope + stove + gas + 0.55 k <= 4.1
Bounds
 0 <= name <= 1
 0 <= rope <= 1
 0 <= stove <= 1
 0 <= gas <= 1
 0 <= unused <= 1
      k = 2
-1.6 <= Rgload <= 0
Binaries
 name  rope  stove  unused 
Generals
 gas 
End
