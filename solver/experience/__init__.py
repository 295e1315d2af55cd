"""What past models teach: split counts, and the bias built from them."""
