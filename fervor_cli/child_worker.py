"""The real worker, which ends with the process whose id it is given, however that ends."""

import os
import sys
import threading
import time

from fervor_cli.main import main


def end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


if __name__ == "__main__":
    os.setpgrp()  # Ctrl-C is for the demo, which still has the worker's counts to ask for
    threading.Thread(target=end_with, args=[int(sys.argv[1])], daemon=True).start()
    main(["worker"], prog_name="fervor")
