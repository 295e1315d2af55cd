\ SCIP STATISTICS
\   Problem name     : model
\   Variables        : 7 (5 binary, 0 integer, 0 implicit integer, 2 continuous)
\   Constraints      : 4
Maximize
 Obj: +1 x7
Subject to
 c1: +1 x7 +1 gas -0.25 k -8 name -4 rope -2 stove + [ -16 rope * stove -32 name * name ] <= +10
 load_lhs: +1.5 name +0.2 rope +0.1 stove +0.7 gas +0.1 k >= +0.4
 load_rhs: +1.5 name +0.2 rope +0.1 stove +0.7 gas +0.1 k <= +2
 few: +1 name +1 rope +1 stove +1 gas +0.55 k <= +4.1
 blank: >= -1
Bounds
 0 <= name <= 1
 0 <= rope <= 1
 0 <= stove <= 1
 0 <= gas <= 1
 0 <= unused <= 1
 2 <= k <= 2
 x7 free
Binaries
 name rope stove gas unused
End
