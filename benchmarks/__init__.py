"""Side-by-side measurements against peer tools. Run them with `make bench`."""
