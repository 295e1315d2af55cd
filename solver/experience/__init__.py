"""What past runs teach: the kinds of experience, and the bias that holds them."""
