"""Frames × atoms × 3, in Å, from an array or from an object of MDAnalysis or MDTraj."""

from typing import Any

import numpy as np

from ._arrays import check_unmasked, is_from, on_host, readable
from ._library import Array


def _read_group(atoms: Any, name: str) -> Array:
    """Steps through the trajectory, so that its transformations apply, and then returns to where it was."""
    if hasattr(atoms, "update_selection"):
        raise ValueError(f"{name} is an updating selection, whose atoms change; select without updating=True")
    trajectory = atoms.universe.trajectory
    frames, current = np.empty((len(trajectory), len(atoms), 3), np.float32), trajectory.frame
    try:
        for frame, _ in zip(frames, trajectory, strict=True):
            frame[...] = atoms.positions
    finally:
        trajectory[current]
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
