"""Published experiments, rerun and judged.

A study is a module or package in `npemu.studies.catalog` that defines `STUDY`. These are its parts.
"""

from npemu.studies.bench import Bench, Point, Run
from npemu.studies.ledger import Cause, Claim
from npemu.studies.parts import Chart, Findings, Section, Study, Table

__all__ = ["Bench", "Cause", "Chart", "Claim", "Findings", "Point", "Run", "Section", "Study", "Table"]
