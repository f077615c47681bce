"""The studies. Each module or package here defines `STUDY`, and its name is the study's."""
