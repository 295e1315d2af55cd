"""A run as one web page, for a colleague to read."""
