"""Frames × atoms × 3, in Å, from an array or from an object of MDAnalysis or MDTraj."""

from typing import Any

import numpy as np

from ._arrays import check_unmasked, is_from, on_host, readable
from ._library import Array
from ._session import warn


def _read_trajectory(atoms: Any) -> Array:
    """Steps with the universe's own reader, since transformations act on its atoms, but on copies of the timesteps."""
    trajectory = atoms.universe.trajectory
    frames, current = np.empty((len(trajectory), len(atoms), 3), np.float32), trajectory.frame
    readers = [trajectory, *getattr(trajectory, "readers", ())]  # a chain of files has a reader for each
    timesteps = [(reader, reader.ts) for reader in readers]
    try:
        for reader, timestep in timesteps:
            reader.ts = timestep.copy()
        for frame, _ in zip(frames, trajectory, strict=True):
            frame[...] = atoms.positions
    finally:
        trajectory[current]
        for reader, timestep in timesteps:
            reader.ts = timestep
    return frames


def _read_group(atoms: Any, name: str) -> Array:
    if hasattr(atoms, "update_selection"):
        raise ValueError(f"{name} is an updating selection, whose atoms change; select without updating=True")
    trajectory = atoms.universe.trajectory
    if len(trajectory) == 1:
        return np.array([atoms.positions])
    frames = _read_trajectory(atoms)
    if not np.allclose(frames[trajectory.frame], atoms.positions, atol=1e-4, equal_nan=True):
        warn(
            f"{name} was read from its file, without the changes made in memory to frame {trajectory.frame}; call "
            "transfer_to_memory() before making them, make them with add_transformations(), or give the positions"
        )
    return frames


def coordinates_of(source: Any, name: str) -> Array:
    if is_from(source, "MDAnalysis", "Universe") or is_from(source, "MDAnalysis", "AtomGroup"):
        return _read_group(source.atoms if hasattr(source, "trajectory") else source, name)
    if is_from(source, "mdtraj", "Trajectory"):
        return np.asarray(source.xyz * np.float32(10))
    check_unmasked(source, name)
    return readable(np.asarray(on_host(source)), name)


def as_frames(source: Any, name: str) -> Array:
    frames = coordinates_of(source, name)
    if frames.ndim != 3 or frames.shape[2] != 3 or frames.size == 0:
        raise ValueError(f"{name} has shape {frames.shape}; it must be frames x atoms x 3, with at least one of each")
    return frames
