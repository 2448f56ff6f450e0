"""`python inference.py` is `scrubgym infer`, and takes the same options."""

import sys

from scrubgym.cli.app import main

if __name__ == "__main__":
    sys.argv.insert(1, "infer")
    main()
