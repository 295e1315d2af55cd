"""What the methods' operations cost, in nominal nanoseconds: about their time on one modern core.

A method counts what it does and prices that here, since reading a clock would keep a seed from
repeating a run. A wrong price only shifts time between methods.

Import it as `from solver.search import costs`, and read it outside kernels only. Compiled code then
stays cached when a price changes.
"""

# Any turn; and each step within a specialist's turn.
LEAST_STEP = 20_000
SPECIALIST_STEP = 5_000

# Evaluating a solution: for the call, and for each variable that a term or a formula lists.
FLOAT_VALUE = 5_000
EXACT_VALUE = 30_000
EXACT_VALUE_READ = 12
FORMULA_CHECK = 50_000
FORMULA_CHECK_READ = 8

# Before any method can search; and before hBOA has climbed its first population.
SET_UP_VARIABLE = 100
SET_UP_READ = 15
SORTED_ENTRY = 30
FIRST_POPULATION = 300_000
FIRST_CLIMB_VARIABLE = 400
FIRST_CLIMB_READ = 300
STEEP_CLIMB_PAIR = 8

# hBOA's climbers, by what the terms list: setting up; evaluating; seeking the steepest flip.
CLIMBER = 100_000
CLIMBER_READ = 60
LANE_VALUE_READ = 0.15
STEEPEST_SCAN_VARIABLE = 1 / 3

# Annealing: a call of a chain, which also evaluates it afresh; and a round of removing spins.
SWEEP_CALL = 25_000
REFRESH_IN_SWEEPS = 3
CHAIN_SET_UP_IN_SWEEPS = 10
SPIN_ROUND = 50_000
SPIN_ROUND_ENTRY = 40

# A tabu move looks at each variable of its region; recombination gathers the terms of its parts.
TABU_SCAN_VARIABLE = 1.4
GATHERED_READ = 4

# For each entry of a formula: a pass of the reductions, and the weighting searches.
REDUCTION_READ = 30
WALK_READ = 3.5
WALK_RESTART_ENTRY = 15

# Covers.
GRAPH_READ = 5
COVER_VISIT = 1
BITSET_WORD = 2
COMPONENT = 100_000
COMPONENT_VERTEX = 100

# The SAT solver, by its own statistics; and what Python does to feed it.
SAT_SEARCH = {"propagations": 70, "decisions": 100, "conflicts": 9_000}
SAT_CALL = 15_000
SAT_CLAUSE = 900
SAT_LITERAL = 60
DIAGRAM_NODE = 6_000
CORE_LITERAL = 100
TOTALIZER_LITERAL = 10_000

# For each entry of a model: loading it into HiGHS.
MIP_LOADED_ENTRY = 2_000

# A neighbourhood: setting it up, with each entry of the model; and loading each of its own.
PART = 1_500_000
PART_ENTRY = 15
PART_LOADED_ENTRY = 1_000
# Choosing one: an entry in a hop through the graph, and a pair that hBOA may link.
SPREAD_ENTRY = 8
LEARNED_PAIR = 150
MENDING_READ = 1.2

# Proofs: planning and running an elimination; a simplex pivot; a round of odd cycles.
PLAN_READ = 1_500
PLAN_VARIABLE = 10_000
ELIMINATED_CELL = 4
PIVOT_ROW = 60
CUT_ROUND = 300_000
CUT_ROUND_EDGE = 3_000


def population_step(candidates: int = 0) -> float:
    """Python's part of any step of hBOA, and listing the candidates of a new population."""
    return 60_000 + 25 * candidates


def network_growth(nodes: int, scored_words: int, ancestor_words: int) -> float:
    return nodes * (100 + scored_words / 3 + 8 * ancestor_words)


def offspring(count: int, variables: int, nodes: int, window: int, row_words: int) -> float:
    """Sampling them, 64 at a time, and comparing each with a window of members."""
    sampling = (20 * variables + 6 * nodes) * max(count / 64, 2)
    return sampling + count * window * (2 + row_words / 2)


def climbing_sweep(variables: int, couplings: int, pieces: int, literal_pairs: int) -> float:
    """One sweep of hBOA's climber, over 64 solutions."""
    return 6 * variables + 3 * couplings + 45 * pieces + 2 * literal_pairs


def flip_offer(flip: float) -> float:
    """Offering a flip that costs `flip` to make. About 8% are made."""
    return 3 + 0.08 * flip


def swap_offer(flip: float, has_only_pairs: bool) -> float:
    """With only pairs a swap's gain is read off; otherwise its flips are made and undone."""
    return 60 + 0.1 * flip if has_only_pairs else 6 * flip


def sweep_in_lanes(variables: int, couplings: int) -> float:
    """From 50 couplings a variable on, each costs half as much."""
    return 6 * variables + (0.8 if couplings < 50 * variables else 0.4) * couplings


def mip_work(entries: int, is_part: bool = False) -> tuple[float, float, float]:
    """HiGHS calls back about once a round of cuts, and once a node; and it logs its pivots."""
    cuts = 120 if is_part else 450
    return 300_000 + cuts * entries, 100_000 + 3 * entries, 45_000 + 3 * entries


def pivot(entries: int) -> float:
    return 12_000 + 1.7 * entries


def pivots(count: int, entries: int) -> float:
    """A step of the simplex method, and reading its values."""
    return 100_000 + 20 * entries + count * pivot(entries)


def checked_node(pivots: int, entries: int) -> float:
    """A step of the simplex method, and checking the bound that comes of it."""
    return 70_000 + 100 * entries + pivots * (12_000 + 3 * entries)


def best_flips(reads: float, factors: int, cells: int) -> float:
    """Choosing among the parts of a solution by elimination."""
    return 15_000 + GATHERED_READ * reads + 60 * factors + 1.3 * cells


def vertex_swap(vertices: int, entries: int) -> int:
    """Edge weighting scans all vertices, and updates the neighbours of two."""
    return 120 + vertices // 6 + 2 * entries // vertices
