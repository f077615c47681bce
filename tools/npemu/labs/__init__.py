"""Labs: finding them, handing them out and grading them. docs/writing-labs.md has the format of a lab."""
