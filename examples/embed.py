"""Writes a note in Mousepad through the C library. Usage: embed.py LIBRARY FILE TEXT"""

import ctypes
import json
import sys
from typing import Any

library_file, path, text = sys.argv[1:]
library = ctypes.CDLL(library_file)
library.deskhand_create.restype = library.deskhand_call.restype = ctypes.c_void_p
library.deskhand_call.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]
library.deskhand_free.argtypes = library.deskhand_destroy.argtypes = [ctypes.c_void_p]
if library.deskhand_abi_version() != 1:
    sys.exit("This is another version of the library.")
handle = library.deskhand_create(b"desktop", None)


def call(tool: str, **arguments: Any) -> Any:
    answer = library.deskhand_call(handle, tool.encode(), json.dumps(arguments).encode())
    result = json.loads(ctypes.string_at(answer))
    library.deskhand_free(answer)
    return result


steps = [
    {"do": "open", "value": "mousepad"},
    {"do": "set", "on": "textfield", "value": text},
    {"do": "click", "on": "File > Save As"},
    {"do": "set", "on": 'textfield "Name"', "value": path},
    {"do": "key", "value": "enter"},
    {"do": "expect_gone", "on": "dialog"},
]
result = call("act", intent="Write a note", steps=steps)
library.deskhand_destroy(handle)
print(result["text"])
sys.exit(0 if result["ok"] else 1)
