"""Handing freed memory back to the system."""

import ctypes
import gc


def release_memory() -> None:
    """Loading a model frees hundreds of megabytes between blocks that stay, which glibc would keep."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
