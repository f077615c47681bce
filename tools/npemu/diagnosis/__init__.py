"""Why a run is slow: its profile, reruns on idealised machines, and the comparison of two runs."""
