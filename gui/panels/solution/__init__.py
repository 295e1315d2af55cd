"""The Solution tab: a run's answer, in the problem's own names."""
