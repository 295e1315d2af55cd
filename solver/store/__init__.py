"""The workspace: one SQLite file of instances, runs, biases and documents."""
