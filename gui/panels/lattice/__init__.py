"""The lattice page: context editor, line diagram and rules."""
