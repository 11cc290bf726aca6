import tracemalloc
from contextlib import contextmanager


@contextmanager
def at_most_megabytes(limit):
    """Python's and NumPy's peak allocation in the block."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit * 1e6
    finally:
        tracemalloc.stop()
