"""`pairtile export` of the tables that have a header."""

import csv
import io

import h5py
import numpy as np
import pytest
from brute_force import bonds
from support import error_of, pairtile, run


def table(folder, what):
    return pairtile("export", folder / "result.h5", what, "-").stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def named_points(folder, ids, **keys):
    """A job on the points 0, 1, 4, 9, … of a line, at their plain distances."""
    with (folder / "train.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("name", "x"), *((name, i * i) for i, name in enumerate(ids))])
    channel = {"kernel": "laplacian", "gamma": 1, "train": {"file": "train.csv", "id": "name"}}
    if "test" in keys:
        channel["test"] = keys.pop("test")
    return {"task": "kernel", "channels": [channel], "combine": "distance", "store": [], **keys}


def test_neighbors_of_training_and_test_items(tmp_path):
    labels = {"train": np.array([7, -1, 7])}
    run(tmp_path, named_points(tmp_path, "abc", test=np.array([[3.5]]), labels=labels, neighbors={"k": 2}))
    assert table(tmp_path, "neighbors").splitlines() == [
        "set,item,id,label,rank,neighbor_item,neighbor_id,neighbor_label,distance",
        'train,0,"a",7,1,1,"b",-1,1',
        'train,0,"a",7,2,2,"c",7,4',
        'train,1,"b",-1,1,0,"a",7,1',
        'train,1,"b",-1,2,2,"c",7,3',
        'train,2,"c",7,1,1,"b",-1,3',
        'train,2,"c",7,2,0,"a",7,4',
        'test,0,,,1,2,"c",7,0.5',
        'test,0,,,2,1,"b",-1,2.5',
    ]


def test_neighbors_within_a_cutoff_among_reference_frames(tmp_path):
    job = bonds(1, 20, 4) | {"reference": bonds(5, 2)["trajectories"], "timestep": 0.1}
    run(tmp_path, job | {"neighbors": {"cutoff": 1.2}})
    assert table(tmp_path, "neighbors").splitlines() == [
        "item,trajectory,frame,time_ps,rank,neighbor_item,neighbor_trajectory,neighbor_frame,distance",
        "0,0,0,0,1,1,0,1,0.5",
        "2,0,2,0.2,1,0,0,0,0.5",
        "2,0,2,0.2,2,1,0,1,1",
    ]


def test_each_frame_s_cluster_comes_with_its_time(tmp_path):
    trajectories = [bonds(1, 8)["trajectories"], bonds(9, 1.5, 2)["trajectories"]]
    clusters = {"method": "gromos", "cutoff": 1}
    run(tmp_path, bonds() | {"trajectories": trajectories, "timestep": 100000, "clusters": clusters})
    assert table(tmp_path, "clusters").splitlines() == [
        "item,trajectory,frame,time_ps,cluster",
        "0,0,0,0,0",
        "1,0,1,100000,1",
        "2,1,0,0,1",
        "3,1,1,100000,0",
        "4,1,2,200000,0",
    ]


def test_populations_by_trajectory_with_the_noise_last(tmp_path):
    trajectories = [bonds(40, 2, 26, 4)["trajectories"], bonds(8, 20, 21, 23)["trajectories"]]
    clusters = {"method": "hdbscan", "min_cluster_size": 3, "min_samples": 1}
    run(tmp_path, bonds() | {"trajectories": trajectories, "timestep": 10, "clusters": clusters})
    assert table(tmp_path, "populations").splitlines() == [
        "cluster,size,fraction,center_item,center_trajectory,center_frame,center_time_ps,"
        "medoid_item,medoid_trajectory,medoid_frame,medoid_time_ps,"
        "trajectory_0_size,trajectory_0_fraction,trajectory_1_size,trajectory_1_fraction",
        "0,4,0.5,5,1,1,10,6,1,2,20,1,0.25,3,0.75",
        "1,3,0.375,1,0,1,10,3,0,3,30,2,0.5,1,0.25",
        "-1,1,0.125,,,,,,,,,1,0.25,0,0",
    ]
    assert table(tmp_path, "clusters").splitlines()[:3] == [
        "item,trajectory,frame,time_ps,cluster,probability",
        "0,0,0,0,-1,0",
        "1,0,1,10,1,1",
    ]


def test_populations_of_named_items(tmp_path):
    run(tmp_path, named_points(tmp_path, "abcd", clusters={"method": "kcenters", "k": 2}))
    assert table(tmp_path, "populations").splitlines() == [
        "cluster,size,fraction,center_item,center_id,medoid_item,medoid_id",
        '0,3,0.75,0,"a",1,"b"',
        '1,1,0.25,3,"d",3,"d"',
    ]
    run(tmp_path, named_points(tmp_path, "ab", clusters={"method": "hdbscan", "min_samples": 1}))
    assert table(tmp_path, "populations").splitlines()[1:] == ["-1,2,1,,,,"]


def test_the_rmsd_from_a_reference_as_a_series(tmp_path):
    job = bonds(1, 20, 4) | {"timestep": 0.5, "store": ["rmsd"]}
    run(tmp_path, job | {"reference": bonds(2)["trajectories"]})
    lines = ["item,trajectory,frame,time_ps,rmsd", "0,0,0,0,0.5", "1,0,1,0.5,9", "2,0,2,1,1"]
    assert table(tmp_path, "series").splitlines() == lines
    run(tmp_path, job | {"reference": bonds(2, 5)["trajectories"]})
    assert table(tmp_path, "series").splitlines()[:2] == [f"{lines[0]}_0,rmsd_1", "0,0,0,0,0.5,2"]
    run(tmp_path, job | {"reference": bonds(2)["trajectories"], "store": [], "neighbors": {"k": 1}})
    assert 'without "store"' in error_of(pairtile("export", tmp_path / "result.h5", "series", "-", code=64))


def test_the_map_reads_back_to_the_same_bits(tmp_path):
    ids = [2**60 + i for i in range(12)]
    result = run(tmp_path, named_points(tmp_path, ids, test=np.array([[2], [50]]), map={"landmarks": 6}))
    pairtile("export", tmp_path / "result.h5", "map", tmp_path / "map.csv")
    rows = rows_of((tmp_path / "map.csv").read_text())
    assert [(row["set"], row["id"]) for row in rows] == [("train", str(i)) for i in ids] + [("test", "")] * 2
    xy = [[float(row["x"]), float(row["y"])] for row in rows]
    np.testing.assert_array_equal(xy, np.vstack([result["map/xy"], result["map/test_xy"]]))


def test_a_user_s_text_stays_text(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")', "-inf"]
    harmless = ["007", "-1", "a,b", 'say "no"', "a=b", "Ærø; 東京"]
    run(tmp_path, named_points(tmp_path, formulas + harmless, clusters={"method": "kcenters", "k": 2}))
    text = table(tmp_path, "clusters")
    assert [row["id"] for row in rows_of(text)] == [f"'{name}" for name in formulas] + harmless
    assert '"007"' in text


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["map", "-"], 64, 'has no map; run its job with "map"'),
        (["series", "-"], 64, 'has no series; run its job with "reference"'),
        (["neighbors", "out.npy"], 64, "end its name in .csv"),
        (["neighbors", "-", "--rows", ":1"], 64, "--rows does not apply to neighbors"),
        (["neighbors", "/dev/full"], 74, "No space left"),
    ],
)
def test_refusals(tmp_path, arguments, code, message):
    run(tmp_path, bonds(1, 2, 4) | {"neighbors": {"k": 1}})
    assert message in error_of(pairtile("export", "result.h5", *arguments, code=code, cwd=tmp_path))


def test_a_neighbor_that_is_no_item_is_refused(tmp_path):
    run(tmp_path, bonds(1, 2, 4) | {"neighbors": {"k": 1}})
    with h5py.File(tmp_path / "result.h5", "r+") as file:
        file["neighbors/rmsd/index"][2, 0] = 3
    assert "does not fit" in error_of(pairtile("export", "result.h5", "neighbors", "out.csv", code=65, cwd=tmp_path))
    assert not (tmp_path / "out.csv").exists()
