"""Times hedgerow beside its peers, and checks the answers. Run as `python3 -m bench`."""
