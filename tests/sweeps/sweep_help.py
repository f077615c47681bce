"""Starting processes, and waiting on them."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

import npemu

PACKAGE = Path(npemu.__file__).parent


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def start(stack, *arguments, environment=None, **keywords):
    """Run a module until the stack closes."""
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)} | (environment or {})
    process = subprocess.Popen([sys.executable, "-m", *arguments], env=environment, **keywords)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
