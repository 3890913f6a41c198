"""Reading data sets and the users' own files into the store."""
