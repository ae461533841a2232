"""Runs the generator from a checkout, where it is not installed."""

import sys

from opweave_gen.cli import main

sys.exit(main())
