"""Makes one call through the C library. Usage: call.py LIBRARY TOOL ARGUMENTS"""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.deskhand_create.restype = ctypes.c_void_p
library.deskhand_call.restype = ctypes.c_char_p
handle = ctypes.c_void_p(library.deskhand_create(None, None))
print(library.deskhand_call(handle, sys.argv[2].encode(), sys.argv[3].encode()).decode())
library.deskhand_destroy(handle)
