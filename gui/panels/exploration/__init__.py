"""The attribute-exploration wizard and its page."""
