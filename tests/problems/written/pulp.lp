\* m *\
Maximize
OBJ: - gas + 0.25 k + 8 name + 4 rope + 2 stove
Subject To
_dummy: __dummy = 0
blank: __dummy >= -1
few_hi: gas + 0.55 k + name + rope + stove <= 4.1
load: 0.7 gas + 0.1 k + 1.5 name + 0.2 rope + 0.1 stove >= 0.4
load_hi: 0.7 gas + 0.1 k + 1.5 name + 0.2 rope + 0.1 stove <= 2
Bounds
 k = 2
Binaries
gas
name
rope
stove
End
