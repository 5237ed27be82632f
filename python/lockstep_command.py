"""Starts the lockstep command that the package carries. It stands apart, so as not to import NumPy first."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "lockstep", "lockstep")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    os.execv(program, ["lockstep", *sys.argv[1:]])
