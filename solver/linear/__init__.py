"""What goes round HiGHS on a model with linear rows, whatever its variables."""
