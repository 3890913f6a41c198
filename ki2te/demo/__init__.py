"""A fictional world on loopback, for `ki2te demo` and for the tests."""
