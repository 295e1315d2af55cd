"""Problems, optimisers, and the experience that they gather."""
