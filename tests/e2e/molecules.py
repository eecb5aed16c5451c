"""Small molecules, writers of their files, and a plain RMSD to compare with."""

import numpy as np
from scipy.spatial.transform import Rotation

CORNER = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], dtype=float)
MIRRORED = CORNER * [-1, 1, 1]
MIRROR_RMSD = 0.671302391


def job(trajectories, **keys):
    return {"task": "rmsd", "trajectories": trajectories, "backend": "cpu", "precision": "float64", **keys}


def bonds(*lengths):
    """Frames of two atoms. The RMSD of two of them is half the difference of their lengths."""
    return np.array([[[0, 0, 0], [length, 0, 0]] for length in lengths], dtype=float)


def kabsch(a, b):
    a, b = a - a.mean(0), b - b.mean(0)
    return np.sqrt(((a - Rotation.align_vectors(a, b)[0].apply(b)) ** 2).sum(1).mean())


def matrix_of(frames):
    return np.array([[kabsch(a, b) for b in frames] for a in frames])


def warnings_of(result):
    """The run's warnings. Nothing but pairtile's own lines may have reached stderr."""
    lines = result["stderr"].splitlines()
    assert all(line.startswith("pairtile: ") for line in lines), result["stderr"]
    return [line for line in lines if line.startswith("pairtile: warning: ")]


def write(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def alpha_carbons(count):
    """Labels: each atom's name, and its residue's name and number."""
    return [("CA", "ALA", i + 1) for i in range(count)]


def pdb_atom(serial, label, position, location=" "):
    name, residue, number = label
    x, y, z = position
    return f"ATOM  {serial:5d} {name:^4}{location}{residue:<4}A{number:4d}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00\n"


def pdb_text(frames, labels=None, box=None):
    labels = labels or alpha_carbons(len(frames[0]))
    text = f"CRYST1{box:9.3f}{box:9.3f}{box:9.3f}  90.00  90.00  90.00 P 1           1\n" if box else ""
    for model, frame in enumerate(frames):
        atoms = "".join(pdb_atom(i + 1, labels[i], position) for i, position in enumerate(frame))
        text += f"MODEL     {model + 1:4d}\n{atoms}ENDMDL\n"
    return text


def gro_text(frames, labels=None, box="  9.00000   9.00000   9.00000", decimals=3):
    labels = labels or alpha_carbons(len(frames[0]))
    text = ""
    for step, frame in enumerate(frames):
        text += f"Test t= {2.5 * step:.5f} step= {step}\n{len(frame):5d}\n"
        for i, ((name, residue, number), position) in enumerate(zip(labels, frame / 10, strict=True)):
            columns = "".join(f"{x:{decimals + 5}.{decimals}f}" for x in position)
            text += f"{number:5d}{residue:<5}{name:>5}{i + 1:5d}{columns}\n"
        text += f" {box}\n"
    return text


def xyz_text(frames, name="C"):
    rows = ("".join(f"{name} {x:.5f} {y:.5f} {z:.5f}\n" for x, y, z in frame) for frame in frames)
    return "".join(f"{text.count(chr(10))}\n\n{text}" for text in rows)


def psf_text(labels, masses, pairs=None):
    """Without `pairs` it has no bond section."""
    text = f"PSF\n\n       1 !NTITLE\n REMARKS test\n\n{len(labels):8d} !NATOM\n"
    for i, ((name, residue, number), mass) in enumerate(zip(labels, masses, strict=True)):
        text += f"{i + 1:8d} SEG  {number:<4d} {residue:<4} {name:<4} X     0.000000  {mass:12.4f}           0\n"
    if pairs is not None:
        text += f"\n{len(pairs):8d} !NBOND: bonds\n" + "".join(f"{a + 1:8d}{b + 1:8d}\n" for a, b in pairs)
    return text
