"""One module for each kind of instance file; `solver.problems.readers` chooses among them."""
