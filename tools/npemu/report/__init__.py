"""What users read: the report of a run, incidents, the list of algorithms and progress."""
