"""Pictures of a run: the HTML page, the Chrome trace and the waveform. docs/pictures.md describes them."""
