"""Words back to text."""
