#!/usr/bin/env python3
"""Has profiler-cli load FILE and list its functions, as one command that can be measured.

The work is done by a daemon. This adopts it and waits for it, so its time and memory count.
"""
import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def run(*arguments: str, output: int | None = subprocess.DEVNULL) -> None:
    subprocess.run(["profiler-cli", *arguments], stdout=output, check=True)


ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
with tempfile.TemporaryDirectory() as sessions:
    os.environ.update(PROFILER_CLI_NO_SYMBOLICATE="1", PROFILER_CLI_SESSION_DIR=sessions)
    try:
        run("load", sys.argv[1])
        run("thread", "functions", "--limit", "20", "--json", output=None)
        run("stop", "--all")
    except BaseException:
        # A daemon that is slow to start cannot yet be told to stop.
        for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
            os.kill(int(child), signal.SIGTERM)
        raise
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
