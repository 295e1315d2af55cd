"""The methods for functions of real variables."""
