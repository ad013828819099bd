"""Other libraries' reductions, timed on the cases of `tenred bench`, for scripts/compare."""
