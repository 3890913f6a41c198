"""The web app of `ki2te serve`, and the same view of a check as one file."""
