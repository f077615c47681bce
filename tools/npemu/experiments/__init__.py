"""Whatever needs many runs: profile, explain, compare and sweep."""
