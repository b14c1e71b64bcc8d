"""``python -m exactdp``."""

from exactdp.cli import main

if __name__ == "__main__":
    main()
