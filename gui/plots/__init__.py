"""Plots in the colours of the theme, which export themselves."""
