"""Small models and their prefix-free code. A certificate trusts this folder, and nothing in `search`."""
