"""Vertex covers, in the form of their complements: independent sets of most weight."""
