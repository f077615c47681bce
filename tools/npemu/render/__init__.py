"""Results as text, pages, charts, traces and tables. Nothing here runs anything."""
