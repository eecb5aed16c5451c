# The build writes this module from the public headers; see python/declare.py.
from typing import Any

ffi: Any
