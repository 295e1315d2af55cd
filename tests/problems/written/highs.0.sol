Model status
Optimal

# Primal solution values
Feasible
Objective 24.5
Objective_bound 24.5
MIP_rel_gap 0
# Columns 6
name 1
rope 1
stove 1
gas 0
unused 0
k 2
# Rows 3
load 2
few 4.1
blank 0

# Dual solution values
None

# Basis
HiGHS_basis_file v2
None
