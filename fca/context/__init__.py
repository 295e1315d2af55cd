"""Formal contexts: the table of objects and attributes, its files and its scaling."""
