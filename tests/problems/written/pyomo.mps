* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME unknown
OBJSENSE
 MAX
ROWS
 N  o
 G  c_l_c(blank)_
 L  c_u_c(few)_
 G  r_l_c(load)_
 L  r_u_c(load)_
 E  c_e_ONE_VAR_CONSTANT
COLUMNS
     x(gas) o -1
     x(gas) c_u_c(few)_ 1
     x(gas) r_l_c(load)_ 0.69999999999999996
     x(gas) r_u_c(load)_ 0.69999999999999996
     x(k) o 0.25
     x(k) c_u_c(few)_ 0.55000000000000004
     x(k) r_l_c(load)_ 0.10000000000000001
     x(k) r_u_c(load)_ 0.10000000000000001
     x(name) o 8
     x(name) c_u_c(few)_ 1
     x(name) r_l_c(load)_ 1.5
     x(name) r_u_c(load)_ 1.5
     x(rope) o 4
     x(rope) c_u_c(few)_ 1
     x(rope) r_l_c(load)_ 0.20000000000000001
     x(rope) r_u_c(load)_ 0.20000000000000001
     x(stove) o 2
     x(stove) c_u_c(few)_ 1
     x(stove) r_l_c(load)_ 0.10000000000000001
     x(stove) r_u_c(load)_ 0.10000000000000001
     ONE_VAR_CONSTANT o 10
     ONE_VAR_CONSTANT c_e_ONE_VAR_CONSTANT 1
RHS
     RHS c_l_c(blank)_ -1
     RHS c_u_c(few)_ 4.0999999999999996
     RHS r_l_c(load)_ 0.40000000000000002
     RHS r_u_c(load)_ 2
     RHS c_e_ONE_VAR_CONSTANT 1
BOUNDS
 LI BOUND x(gas) 0
 UI BOUND x(gas) 1
 LO BOUND x(k) 2
 UP BOUND x(k) 2
 BV BOUND x(name)
 BV BOUND x(rope)
 BV BOUND x(stove)
ENDATA
