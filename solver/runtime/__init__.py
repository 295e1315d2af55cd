"""What every job needs: progress, input errors, files and compiled kernels."""
