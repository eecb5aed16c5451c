"""The bond graph of an MDAnalysis or MDTraj object, from which the core finds equivalent atoms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import is_from
from ._library import Array, lib
from ._session import Session

_MOST_FIRST_ROW_MASS = 20  # of C, N, O or F, with united hydrogens


@dataclass(frozen=True, eq=False)
class BondGraph:
    elements: Array
    bonds: Array
    selection: Array

    def symmetry(self, session: Session, weights: Array | None, fit_weights: Array | None) -> Any:
        graph = session.options(
            "pt_bond_graph",
            atoms=len(self.elements),
            elements=self.elements,
            bond_count=len(self.bonds),
            bonds=self.bonds,
            frame_atoms=len(self.selection),
            selection=self.selection,
            weights=weights,
            fit_weights=fit_weights,
        )
        return session.create("pt_symmetry", lib.pt_symmetry_find, lib.pt_symmetry_free, graph)


def _kinds_of(atoms: Any) -> list[str]:
    """Elements, or labels that tell them apart. A name's first letter does that for the light ones, whose masses may
    have been repartitioned, and a mass for the others. A site that only a force field has gets an empty label."""
    if hasattr(atoms, "elements") and all(atoms.elements):
        return [element.upper() for element in atoms.elements]
    if not (hasattr(atoms, "names") and hasattr(atoms, "masses")):
        raise ValueError('symmetry="auto" needs elements, or names and masses; add them to the Universe')
    letters = (name.lstrip("0123456789")[:1].upper() for name in atoms.names)
    return [
        f"{mass:.0f}" if mass > _MOST_FIRST_ROW_MASS else letter if letter in "HBCNOF" else ""
        for letter, mass in zip(letters, atoms.masses, strict=True)
    ]


def _without_disulfides(bonds: Any, names: Any) -> Array:
    """Like chains then do not trade places, whether or not one joins them."""
    pairs = np.array(bonds, np.int32).reshape(-1, 2)
    return np.ascontiguousarray(pairs[(np.array(names)[pairs] != "SG").any(axis=1)])


def _from_mdanalysis(group: Any) -> tuple[Any, Any, Any, Any]:
    atoms = group.universe.atoms
    numbers = {"": 0, "H": 1, "D": 1}
    elements = [numbers.setdefault(kind, len(numbers)) for kind in _kinds_of(atoms)]
    bonds = atoms.bonds.indices if hasattr(atoms, "bonds") else []
    names = atoms.names if hasattr(atoms, "names") else [""] * len(atoms)
    return elements, _without_disulfides(bonds, names), group.indices, atoms.resindices


def _from_mdtraj(topology: Any) -> tuple[Any, Any, Any, Any]:
    elements = [atom.element.number if atom.element else 0 for atom in topology.atoms]
    bonds = [(first.index, second.index) for first, second in topology.bonds]
    names, residues = [atom.name for atom in topology.atoms], [atom.residue.index for atom in topology.atoms]
    return elements, _without_disulfides(bonds, names), range(topology.n_atoms), residues


def bond_graph_of(source: Any) -> BondGraph:
    if is_from(source, "MDAnalysis", "Universe") or is_from(source, "MDAnalysis", "AtomGroup"):
        elements, bonds, selection, residues = _from_mdanalysis(source.atoms)
        remedy = "guess_bonds()"
    elif is_from(source, "mdtraj", "Trajectory") and source.topology is not None:
        elements, bonds, selection, residues = _from_mdtraj(source.topology)
        remedy = "add_bond()"
    else:
        raise ValueError(
            'symmetry="auto" needs bonds; give the frames as an MDAnalysis or MDTraj object with a topology, or list '
            "the permutations"
        )
    graph = BondGraph(np.array(elements, np.int32), bonds, np.array(selection, np.int64))
    # A PDB file often has only a few of its bonds. An atom that is alone in its residue may be an ion.
    needs_bond = (graph.elements != 0) & (np.bincount(residues)[residues] > 1)
    needs_bond[graph.bonds] = False
    if len(unbonded := graph.selection[needs_bond[graph.selection]]):
        raise ValueError(
            f'symmetry="auto" needs bonds, and atom {unbonded[0]} has none; load a topology with bonds, or use {remedy}'
        )
    return graph
