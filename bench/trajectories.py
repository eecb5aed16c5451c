"""Reading a solvated system of 50,000 atoms beside GROMACS, which also writes its files. Times are CPU seconds."""

import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from measuring import ONE_CPU, Row, program, write_job

RESIDUES, WATERS, FRAMES, BOX_NM = 400, 15600, 500, 7.9
NAMES = ["N", "H", "CA", "HA", "CB", "CG", "C", "O"]
WATER_NM = np.array([[0, 0, 0], [0.1, 0, 0], [-0.033, 0.094, 0]])

TOPOLOGY = """[ defaults ]\n1 2\n[ atomtypes ]\nC 6 12.011 0 A 0.3 0.5
[ moleculetype ]\nProtein 3\n[ atoms ]\n{atoms}[ bonds ]\n{bonds}
[ moleculetype ]\nSOL 2\n[ atoms ]\n1 C 1 SOL OW 1 0 16\n2 C 1 SOL HW1 1 0 1\n3 C 1 SOL HW2 1 0 1
[ settles ]\n1 1 0.1 0.163
[ system ]\nChain in water\n[ molecules ]\nProtein 1\nSOL {waters}
"""


def cpu_seconds(folder: Path, *command: object, answers: str = "") -> float:
    """The least of five runs, from start to exit."""
    times = []
    for _ in range(5):
        (folder / "result.h5").unlink(missing_ok=True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [*ONE_CPU, *map(str, command)], cwd=folder, input=answers.encode(), check=True, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def write_system(folder: Path) -> None:
    import mdtraj

    random = np.random.default_rng(0)
    labels = [(i + 1, "LEU", name) for i in range(RESIDUES) for name in NAMES]
    atoms = "".join(
        f"{i + 1} C {number} {residue} {name} {i + 1} 0\n" for i, (number, residue, name) in enumerate(labels)
    )
    bonds = "".join(f"{i} {i + 1} 1 0.15 1000\n" for i in range(1, len(labels)))
    (folder / "a.top").write_text(TOPOLOGY.format(atoms=atoms, bonds=bonds, waters=WATERS))
    chain = random.normal(0, 0.04, (len(labels), 3)).cumsum(0) + BOX_NM / 2
    labels += [(RESIDUES + i + 1, "SOL", name) for i in range(WATERS) for name in ("OW", "HW1", "HW2")]
    with mdtraj.formats.XTCTrajectoryFile(str(folder / "a.xtc"), "w") as file:
        for step in range(FRAMES):
            water = (random.uniform(0, BOX_NM, (WATERS, 1, 3)) + WATER_NM).reshape(-1, 3)
            frame = np.concatenate([chain + random.normal(0, 0.05, chain.shape), water]).astype(np.float32)
            file.write(frame, time=step, step=step, box=BOX_NM * np.eye(3))
    lines = (
        f"{number:5d}{residue:<5}{name:>5}{i + 1:5d}{x:8.3f}{y:8.3f}{z:8.3f}\n"
        for i, ((number, residue, name), (x, y, z)) in enumerate(zip(labels, frame, strict=True))
    )
    (folder / "a.gro").write_text(f"Chain in water\n{len(labels)}\n{''.join(lines)}{BOX_NM} {BOX_NM} {BOX_NM}\n")
    (folder / "a.mdp").touch()
    grompp = "gmx grompp -f a.mdp -c a.gro -p a.top -o a.tpr -maxwarn 5".split()
    subprocess.run(grompp, cwd=folder, check=True, capture_output=True)


def measure(folder: Path, peers: bool) -> Iterator[Row]:
    if not shutil.which("gmx"):
        print("skipped trajectories: GROMACS is not on the PATH", file=sys.stderr)
        return
    write_system(folder)
    for suffix in ("tpr", "gro"):
        seconds = cpu_seconds(folder, program("pairtile"), "info", f"a.{suffix}")
        yield Row("Opening a topology and its frame, 50,000 atoms", f"pairtile, {suffix.upper()}", seconds, "s")

    work = f"One CPU thread, XTC of {FRAMES} frames × 50,000 atoms, RMSD of {RESIDUES} alpha carbons"
    keys = {"trajectories": "a.xtc", "topology": "a.tpr", "reference": "a.tpr", "select": "name CA"}
    job = write_job(folder, {"task": "rmsd", "backend": "cpu", "threads": 1, **keys})
    yield Row(work, "pairtile, whole run", cpu_seconds(folder, program("pairtile"), "run", job), "s")
    if peers:
        with h5py.File(folder / "result.h5") as result:
            ours = result["rmsd"][:, 0]
        command = "gmx -nobackup rms -s a.tpr -f a.xtc -o a.xvg -xvg none -nopbc".split()
        seconds = cpu_seconds(folder, *command, answers="C-alpha\nC-alpha\n")
        difference = np.abs(10 * np.loadtxt(folder / "a.xvg")[:, 1] - ours).max()
        yield Row(work, "gmx rms -nopbc", seconds, "s", note=f"differs from pairtile by {difference:.0e} Å")
    last = f"select=index {50000 - RESIDUES} to 49999"
    seconds = cpu_seconds(folder, program("pairtile"), "run", job, "--set", last)
    yield Row(work, "pairtile, as many atoms at the frames' end", seconds, "s", note="so all must be unpacked")
