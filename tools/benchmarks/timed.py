"""Runs a command and prints its exit status, seconds, CPU seconds and peak KiB.

    timed.py OUTPUT COMMAND...

A child's peak memory starts at its parent's, so this must be a small process of its own.
"""

import os
import sys
import time

if __name__ == "__main__":
    output, *command = sys.argv[1:]
    redirect = (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=[redirect]), 0)
    seconds = time.perf_counter() - start
    print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
