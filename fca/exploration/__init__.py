"""Attribute exploration: questions to an expert until the knowledge is complete."""
