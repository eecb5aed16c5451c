"""Small kernel jobs on tables that a test writes."""

import gzip

BAD_DATA = 65


def write(folder, name, text):
    data = text.encode() if isinstance(text, str) else text
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return name


def job_of(*channels, **keys):
    return {"task": "kernel", "backend": "cpu", "channels": list(channels), **keys}


def linear(train, **keys):
    return {"kernel": "linear", "train": train, **keys}


def warnings_of(result):
    return "\n".join(line for line in result["stderr"].splitlines() if line.startswith("pairtile: warning: "))
