"""The `rayfront` command, which `python -m rayfront` also runs."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler only sets a flag, which the command would never look at.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["rayfront", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
