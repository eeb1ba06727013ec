"""One class for each `--algo`."""
