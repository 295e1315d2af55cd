\ SCIP STATISTICS
\   Problem name     : model
\   Variables        : 6 (5 binary, 0 integer, 0 implicit integer, 1 continuous)
\   Constraints      : 3
Maximize
 Obj: +8 name +4 rope +2 stove -1 gas +0.25 k +10
Subject to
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
Binaries
 name rope stove gas unused
End
