"""Writes the core's public headers as a module for cffi, so that the package repeats no struct and no prototype."""

import re
import sys
from pathlib import Path

import cffi

INCLUDE = Path(__file__).resolve().parents[1] / "include"


def declarations(header: Path, seen: set[Path]) -> str:
    """A header, after those that it includes, without the lines that only a compiler needs."""
    if header in seen:
        return ""
    seen.add(header)
    text = header.read_text(encoding="utf-8")
    included = [declarations(INCLUDE / name, seen) for name in re.findall(r'^#include "(.*)"', text, re.MULTILINE)]
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    text = re.sub(r"^#define (\w+) \((-?\d+)\)", r"enum { \1 = \2 };", text, flags=re.MULTILINE)
    return "".join(included) + re.sub(r"^#.*|^PT_API ", "", text, flags=re.MULTILINE)


def main() -> None:
    seen: set[Path] = set()
    builder = cffi.FFI()
    builder.cdef("".join(declarations(header, seen) for header in sorted(INCLUDE.glob("pairtile/*.h"))))
    builder.set_source("pairtile._declarations", None)
    builder.emit_python_code(sys.argv[1])


if __name__ == "__main__":
    main()
