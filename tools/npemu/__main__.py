"""`python -m npemu` is the `npemu` command."""

from npemu.cli import main

if __name__ == "__main__":
    main()
