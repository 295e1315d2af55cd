"""Objectives, and the ways to get one."""
