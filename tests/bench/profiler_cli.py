#!/usr/bin/env python3
"""Has profiler-cli load FILE and list its functions, as one command that can be measured.

The work is done by a daemon. This adopts it and waits for it, so its time and memory count.
"""
import contextlib
import ctypes
import os
import subprocess
import sys
import tempfile

PR_SET_CHILD_SUBREAPER = 36


def run(*arguments):
    subprocess.run(["profiler-cli", *arguments], stdout=subprocess.DEVNULL, check=True)


ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
with tempfile.TemporaryDirectory() as sessions:
    os.environ.update(PROFILER_CLI_NO_SYMBOLICATE="1", PROFILER_CLI_SESSION_DIR=sessions)
    try:
        run("load", sys.argv[1])
        run("thread", "functions", "--limit", "20")
    finally:
        run("stop", "--all")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
