"""How this room compiles its kernels."""

import numba

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")
finite_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
"""For loops that meet no infinity, and may be reordered into vector instructions."""
