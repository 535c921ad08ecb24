"""The `tne` command."""

import signal
import sys

from tne import _native


def main() -> int:
    # The command cleans up after Ctrl-C by itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["tne", *sys.argv[1:]], [sys.executable, "-m", "tne"])


if __name__ == "__main__":
    sys.exit(main())
