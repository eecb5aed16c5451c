"""Writes a made-up trajectory of a protein's alpha carbons, for the example jobs and the benchmarks.

A helix with two hinges hops between a few shapes, while it trembles, turns and drifts. It is no simulation.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Points = NDArray[np.float64]

BLOCK_FRAMES = 4096
MEAN_STAY_FRAMES = 50
TREMBLE_ANGSTROM = 0.3
SWAY_RADIANS = 0.02


def helix(atoms: int) -> Points:
    """An ideal alpha helix: 100 degrees and 1.5 Å a residue, 2.3 Å from its axis."""
    residues = np.arange(atoms)
    angles = np.radians(100) * residues
    return np.column_stack([2.3 * np.cos(angles), 2.3 * np.sin(angles), 1.5 * residues])


def turn(points: Points, rotations: Rotation) -> Points:
    """Turns each frame's points by its own rotation."""
    return np.asarray(points @ rotations.inv().as_matrix())


def bent(straight: Points, bends: Points) -> Points:
    """A frame for each row of `bends`, which holds a rotation vector for each hinge."""
    frames = np.tile(straight, (len(bends), 1, 1))
    for hinge, atom in enumerate([len(straight) // 3, 2 * len(straight) // 3]):
        pivot = frames[:, atom : atom + 1].copy()
        frames[:, atom:] = pivot + turn(frames[:, atom:] - pivot, Rotation.from_rotvec(bends[:, hinge]))
    frames -= frames.mean(axis=1, keepdims=True)
    return frames


def write_topology(path: Path, points: Points) -> None:
    lines = [
        f"ATOM  {i % 100_000:5d}  CA  ALA A{i % 10_000:4d}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
        for i, (x, y, z) in enumerate(points - points.mean(axis=0), start=1)
    ]
    path.write_text("".join(lines) + "END\n")


def write_frames(path: Path, straight: Points, count: int, states: int, rng: np.random.Generator) -> None:
    shapes = rng.normal(scale=0.6, size=(states, 2, 3))
    stays = np.cumsum(rng.random(count) < 1 / MEAN_STAY_FRAMES)
    state_of_frame = rng.integers(states, size=stays[-1] + 1)[stays]
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, *straight.shape)}
        np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call]
        for first in range(0, count, BLOCK_FRAMES):
            bends = shapes[state_of_frame[first : first + BLOCK_FRAMES]]
            frames = bent(straight, bends + rng.normal(scale=SWAY_RADIANS, size=bends.shape))
            frames += rng.normal(scale=TREMBLE_ANGSTROM, size=frames.shape)
            frames = turn(frames, Rotation.random(len(frames), rng)) + rng.normal(scale=10, size=(len(frames), 1, 3))
            frames.astype("<f4").tofile(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    default_folder = Path(__file__).resolve().parents[1] / "data"
    parser.add_argument("folder", nargs="?", type=Path, default=default_folder, help="for helix.pdb and helix.npy")
    parser.add_argument("--frames", type=int, default=2000, help="frames to write")
    parser.add_argument("--atoms", type=int, default=60, help="residues of the helix")
    parser.add_argument("--states", type=int, default=5, help="shapes to hop between")
    parser.add_argument("--seed", type=int, default=0, help="of the random numbers")
    options = parser.parse_args()
    if min(options.frames, options.atoms, options.states) < 1:
        parser.error("--frames, --atoms and --states must each be at least 1")

    options.folder.mkdir(parents=True, exist_ok=True)
    straight, rng = helix(options.atoms), np.random.default_rng(options.seed)
    write_topology(options.folder / "helix.pdb", straight)
    write_frames(options.folder / "helix.npy", straight, options.frames, options.states, rng)
    print(f"Wrote {options.frames} frames of {options.atoms} atoms to {options.folder / 'helix.npy'}")


if __name__ == "__main__":
    main()
