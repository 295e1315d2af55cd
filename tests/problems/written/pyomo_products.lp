\* Source Pyomo model name=unknown *\

max 
o:
+10 ONE_VAR_CONSTANT
+8 x(name)
+4 x(rope)
+2 x(stove)
-1 x(gas)
+0.25 x(k)
+ [
+64 x(name) ^ 2
+32 x(rope) * x(stove)
] / 2

s.t.

r_l_c(load)_:
+1.5 x(name)
+0.2 x(rope)
+0.1 x(stove)
+0.7 x(gas)
+0.1 x(k)
>= 0.4

r_u_c(load)_:
+1.5 x(name)
+0.2 x(rope)
+0.1 x(stove)
+0.7 x(gas)
+0.1 x(k)
<= 2.0

c_u_c(few)_:
+1 x(name)
+1 x(rope)
+1 x(stove)
+1 x(gas)
+0.55 x(k)
<= 4.1

c_l_c(blank)_:
+0 ONE_VAR_CONSTANT
>= -1.0

bounds
   1 <= ONE_VAR_CONSTANT <= 1
   0 <= x(name) <= 1
   0 <= x(rope) <= 1
   0 <= x(stove) <= 1
   0 <= x(gas) <= 1
   2 <= x(k) <= 2
general
  x(gas)
binary
  x(name)
  x(rope)
  x(stove)
end
