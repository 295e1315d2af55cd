"""The optimisers beside hBOA: annealing, iterated local search and exact methods."""
