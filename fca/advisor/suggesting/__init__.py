"""Suggesting the features that a study lacks, from among many candidates."""
