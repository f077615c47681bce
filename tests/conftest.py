import os
import signal
import tempfile
from pathlib import Path

KEPT = Path(__file__).parents[1] / ".build" / "test-cache"


def pytest_configure(config):
    """The run shares one cache, and leaves the user's alone. Workers and child processes inherit it."""
    # A background job starts with Ctrl-C ignored, which the commands that tests interrupt would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="npemu-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        os.environ["XDG_CACHE_HOME"] = folder.name
        # Assembled and compiled code outlives the run. Its keys cover our own code, so none goes stale.
        Path(folder.name, "npemu").mkdir()
        for shelf in ("asm", "c"):
            (KEPT / shelf).mkdir(parents=True, exist_ok=True)
            Path(folder.name, "npemu", shelf).symlink_to(KEPT / shelf)
