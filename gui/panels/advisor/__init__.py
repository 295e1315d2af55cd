"""The advisor page: advice, its rules and benchmark results, and feature discovery."""
