from functools import cache

import pytest
from lab_help import failures

from npemu.labs.catalog import find_lab
from npemu.labs.marking import Marker
from npemu.labs.submissions import find_submissions


@pytest.fixture(scope="session")
def marked():
    """What failed in one submission. It marks in this process, and makes each lab's own runs once."""
    marker = cache(lambda lab: Marker.of(find_lab(lab), seed=2026))

    def mark(lab, path):
        (submission,) = find_submissions(marker(lab).lab, [path])
        return failures(marker(lab).mark(submission))

    return mark
