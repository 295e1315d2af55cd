"""Good solutions, or a function's calls, as a formal context, and the rules that they follow."""
