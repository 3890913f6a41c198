"""`python -m ki2te` is the `ki2te` command."""

from ki2te.cli import main

if __name__ == "__main__":
    main()
