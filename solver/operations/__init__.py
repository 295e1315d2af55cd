"""What a user asks for, whole. Commands and widgets only translate to and from these."""
