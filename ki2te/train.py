"""`python -m ki2te.train` is `ki2te train`."""

import sys

from ki2te.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
