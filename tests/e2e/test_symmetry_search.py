"""Automatic symmetry: ligands against spyrmsd, and groups with too many products to try against NumPy."""

import brute_force
import numpy as np
import pytest
from molecules import job, psf_text, write
from scipy.spatial.transform import Rotation
from support import pairtile, public_file, refused, run

NUMBERS = {"H": 1, "C": 6, "N": 7, "O": 8, "F": 9, "S": 16}


def ring(first, size=6):
    return [(first + i, first + (i + 1) % size) for i in range(size)]


def star(centre, *tips):
    return [(centre, tip) for tip in tips]


LIGANDS = {
    "ibuprofen": ("C" * 13 + "OO", ring(0) + star(7, 6, 8, 9) + star(10, 3, 11, 12) + star(12, 13, 14) + [(0, 6)]),
    "biphenyl": ("C" * 12, ring(0) + ring(6) + [(0, 6)]),
    "cubane": ("C" * 8, ring(0, 4) + ring(4, 4) + [(i, i + 4) for i in range(4)]),
    "bistriflimide": (
        "NSOOCFFFSOOCFFF",
        star(1, 0, 2, 3, 4) + star(4, 5, 6, 7) + star(8, 0, 9, 10, 11) + star(11, 12, 13, 14),
    ),
    "acetone": ("COCHHHCHHH", star(0, 1, 2, 6) + star(2, 3, 4, 5) + star(6, 7, 8, 9)),
}


@pytest.mark.parametrize("fit", [True, False])
@pytest.mark.parametrize("name", LIGANDS)
def test_ligands_agree_with_spyrmsd(tmp_path, fast_backend, name, fit):
    symmrmsd = pytest.importorskip("spyrmsd.rmsd").symmrmsd
    elements, bonds = LIGANDS[name]
    poses = np.random.default_rng(0).normal(0, 2, (4, len(elements), 3)).round(4)
    text = ""
    for pose in poses:
        text += f"pose\n\n\n{len(elements):3d}{len(bonds):3d}  0  0  0  0  0  0  0  0999 V2000\n"
        text += "".join(f"{x:10.4f}{y:10.4f}{z:10.4f} {e}\n" for e, (x, y, z) in zip(elements, pose, strict=True))
        text += "".join(f"{a + 1:3d}{b + 1:3d}  1\n" for a, b in bonds) + "M  END\n$$$$\n"
    got = run(tmp_path, job(write(tmp_path / "a.sdf", text), symmetry="auto", fit=fit, backend=fast_backend))["rmsd"]
    numbers, joined = np.array([NUMBERS[e] for e in elements]), np.zeros((len(elements), len(elements)), int)
    joined[tuple(np.transpose(bonds))] = 1
    graph = numbers, numbers, joined + joined.T, joined + joined.T
    np.testing.assert_allclose(got[0, 1:], symmrmsd(poses[0], list(poses[1:]), *graph, minimize=fit), atol=1e-6)


# Two like chains, joined by a disulfide. Each has a cysteine, and then aspartates with a pair of oxygens.
ASPARTATES = 8
CHAIN = [("CA", "CYS", 1), ("SG", "CYS", 1)]
CHAIN += [(name, "ASP", 2 + r) for r in range(ASPARTATES) for name in ("CA", "OD1", "OD2")]
CARBONS = np.array([i for i, label in enumerate(CHAIN) if label[0] == "CA"])
CHAIN_BONDS = [(0, 1), *zip(CARBONS, CARBONS[1:], strict=False), *((c, c + k) for c in CARBONS[1:] for k in (1, 2))]
OXYGENS = np.concatenate([CARBONS[1:] + 1, CARBONS[1:] + 1 + len(CHAIN)])  # the first of each pair
EVERY = np.ones(2 * len(CHAIN), bool)
STILL = ~np.isin(np.arange(len(EVERY)), [OXYGENS, OXYGENS + 1])


def dimer_job(folder, count, **keys):
    masses = [{"C": 12.011, "O": 15.999, "S": 32.06}[name[0]] for name, _, _ in 2 * CHAIN]
    bonds = [*CHAIN_BONDS, *np.add(CHAIN_BONDS, len(CHAIN)), (1, 1 + len(CHAIN))]
    topology = write(folder / "a.psf", psf_text(2 * CHAIN, masses, bonds))
    random = np.random.default_rng(1)
    shapes = random.normal(0, 4, (len(EVERY), 3)) + random.normal(0, 3, (3, len(EVERY), 3))
    frames = shapes[np.arange(count) % 3] + random.normal(0, 1, (count, len(EVERY), 3))
    return job(frames, topology=topology, symmetry="auto", **keys), frames


def best_order(a, b):
    flipped = OXYGENS[((a[OXYGENS] - a[OXYGENS + 1]) * (b[OXYGENS] - b[OXYGENS + 1])).sum(1) < 0]
    order = np.arange(len(a))
    order[flipped], order[flipped + 1] = flipped + 1, flipped
    return order


def deviation(a, b, measured=EVERY):
    return np.sqrt(((a - b[best_order(a, b)])[measured] ** 2).sum(1).mean())


def searched(a, b, measured=EVERY, fitted=EVERY):
    a, b = a - a[fitted].mean(0), b - b[fitted].mean(0)
    landed, last = Rotation.align_vectors(a[fitted & STILL], b[fitted & STILL])[0].apply(b), None
    while not np.array_equal(order := best_order(a, landed), last):
        landed, last = Rotation.align_vectors(a[fitted], b[order][fitted])[0].apply(b), order
    return deviation(a, landed, measured)


def test_stored_matrices(tmp_path, backend):
    keys, frames = dimer_job(tmp_path, 9, backend=backend, tile=4)
    result = run(tmp_path, keys, ranks=2)
    np.testing.assert_allclose(result["rmsd"], [[searched(a, b) for b in frames] for a in frames], atol=1e-7)
    assert "found 16 groups" in result["stderr"] and "permutations" not in result

    keys["reference"] = frames[:2]
    measured, fitted = np.arange(len(EVERY)) < 35, np.arange(len(EVERY)) >= 14
    result = run(tmp_path, keys | {"select": "index 0 to 34", "fit": "index 14 to 51"})
    want = [[searched(a, b, measured, fitted) for b in frames[:2]] for a in frames]
    np.testing.assert_allclose(result["rmsd"], want, atol=1e-7)
    want = [[deviation(a, b) for b in frames[:2]] for a in frames]
    np.testing.assert_allclose(run(tmp_path, keys | {"fit": False})["rmsd"], want, atol=1e-7)


def test_analyses_go_by_the_same_distance(tmp_path, fast_backend):
    keys, frames = dimer_job(tmp_path, 150, backend="reference")
    distances = run(tmp_path, keys)["rmsd"]
    tolerant = keys | {"backend": fast_backend, "precision": "float32", "tolerance": 0.01}
    np.testing.assert_allclose(run(tmp_path, tolerant)["rmsd"], distances, atol=2e-6)
    keys |= {"backend": fast_backend, "store": [], "neighbors": {"k": 4}}
    result = run(tmp_path, keys | {"clusters": {"method": "gromos", "cutoff": 2.3}, "map": {}})
    index, distance = brute_force.ranked(distances, symmetric=True)
    np.testing.assert_array_equal(result["neighbors/rmsd/index"], index[:, :4])
    np.testing.assert_array_equal(result["neighbors/rmsd/distance"], distance[:, :4])
    labels = brute_force.gromos(distances, 2.3)[0]
    np.testing.assert_array_equal(result["clusters/label"], labels)
    medoids = brute_force.medoids(distances, labels)
    np.testing.assert_array_equal(result["clusters/medoid"], medoids)
    apart = np.linalg.norm(result["map/xy"][:, None] - result["map/xy"], axis=2) + np.diag([np.inf] * 150)
    np.testing.assert_array_equal(apart.argmin(1) % 3, np.arange(150) % 3)

    lines = pairtile("export", tmp_path / "result.h5", "medoids", "-").stdout.splitlines()
    atoms = [[float(line[at : at + 8]) for at in (30, 38, 46)] for line in lines if line.startswith("ATOM")]
    models = np.reshape(atoms, (len(medoids), -1, 3))
    np.testing.assert_allclose([deviation(models[0], m) for m in models], distances[medoids[0], medoids], atol=1e-3)

    result = run(tmp_path, keys | {"clusters": {"method": "kcenters", "k": 7}})
    assert sorted(result["clusters/center"]) == sorted(brute_force.kcenters(distances, 7)[1])


def test_what_a_search_cannot_do_is_refused(tmp_path):
    keys, frames = dimer_job(tmp_path, 2)
    assert "at most 10000 permutations" in refused(tmp_path, keys | {"reference": frames[:1], "gradients": True}, 78)
    assert "three fitted atoms" in refused(tmp_path, keys | {"select": "name OD1 OD2"}, 65)


@pytest.mark.parametrize("topology", ["adk.psf", "adk_open.pdb"])
def test_adenylate_kinase(tmp_path, backend, topology):
    keys = {"topology": public_file(topology), "select": "heavy", "symmetry": "auto", "backend": backend}
    result = run(tmp_path, job(public_file("adk_dims.dcd"), **keys))
    assert result["symmetry_group"].max() + 1 == 96
    np.testing.assert_allclose(result["rmsd"][0, [1, 49, 97]], [0.578995, 4.732813, 6.878465], atol=1e-6)
