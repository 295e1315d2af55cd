"""Tables as people save them: the one place that decides on headers and column types."""
