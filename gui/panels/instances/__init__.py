"""The instances that are open: one list, which Solve and Experiments share."""
