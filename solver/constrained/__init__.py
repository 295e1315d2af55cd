"""The specialists for clauses, vertex covers and linear constraints."""
