"""What a run has learned about a problem, arranged for people to look at."""
