"""Labs: finding them, handing them out and grading them. docs/teaching.md has the format of a lab."""
