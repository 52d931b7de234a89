"""python -m conformance"""

import signal
import sys

from conformance.cli import cli

# Leave by an exception, so that the control planes are stopped on the way out.
signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
cli(prog_name="python -m conformance")
