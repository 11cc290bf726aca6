"""Solution spaces, and the algorithms on each."""
