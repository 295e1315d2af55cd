\ LP format - for model browsing. Use MPS format to capture full model detail.
Maximize
  8 name + 4 rope + 2 stove - gas + 0 unused + 0.25 k + 10 Constant
Subject To
 load: 1.5 name + 0.2 rope + 0.1 stove + 0.7 gas + 0.1 k + Rgload = 2
 blank: >= -1
Lazy Constraints
 few_hi: name + rope + stove + gas + 0.55 k <= 4.1
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 gas <= 1
 k = 2
 Rgload <= 1.6
 Constant = 1
Binaries
 name rope stove unused
Generals
 gas
End
