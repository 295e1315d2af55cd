"""Instances, runs as they happen, and their models."""
