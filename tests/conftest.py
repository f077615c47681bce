import os
import tempfile


def pytest_configure(config):
    """The run shares one cache, and leaves the user's alone. Workers and child processes inherit it."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="npemu-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        os.environ["XDG_CACHE_HOME"] = folder.name
