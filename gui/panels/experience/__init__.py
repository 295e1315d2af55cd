"""Stored runs, and the biases learned from them."""
