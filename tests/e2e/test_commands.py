"""The program's arguments and help, `info` and `compare`."""

import json
import re
import shutil

import h5py
import numpy as np
import pytest
from support import ROOT, error_of, pairtile, run, write_job

H = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
JOB = {
    "task": "kernel",
    "backend": "cpu",
    "tile": 2,
    "channels": [{"name": "hog", "kernel": "chi2", "train": H, "test": H[:1]}],
    "labels": {"train": np.array(["a", "b", "a"])},
    "neighbors": {"k": 1},
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    run(folder, JOB)
    return folder / "result.h5"


def changed(result, folder, change, name="b.h5"):
    with h5py.File(shutil.copy(result, folder / name), "r+") as file:
        change(file)
    return folder / name


def test_the_manual_has_every_command_and_option():
    manual = (ROOT / "docs" / "commands.md").read_text()
    commands = re.findall(r"^  ([a-z]+)  +[A-Z]", pairtile("--help").stdout, re.MULTILINE)
    assert {"run", "info", "export", "compare", "schema"} <= set(commands)
    for command in commands:
        text = pairtile(command, "--help").stdout
        assert text.startswith(f"Usage: pairtile {command}") and f"pairtile {command}" in manual
        assert max(map(len, text.splitlines())) <= 80
        assert [option for option in re.findall(r"^  (--\S+)", text, re.MULTILINE) if option not in manual] == []


def test_version_names_the_revision_back_ends_and_libraries():
    text = pairtile("--version").stdout
    assert re.match(r"pairtile \d+\.\d+\.\d+\nrevision: \S+\nback ends: .*cpu, reference\n", text)
    assert re.search(r"^HDF5: \d+\.\d+", text, re.MULTILINE) and "MPI: " in text


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "give a command"),
        (["rn"], 'no command "rn"'),
        (["--verbose"], 'no option "--verbose"'),
        (["info"], "info needs FILE"),
        (["info", "a", "b"], '"b" is one argument more'),
        (["info", "a", "--jsn"], "no option --jsn"),
        (["info", "a", "--json=1"], "takes no value"),
        (["compare", "a", "b", "--atol"], "--atol needs a value"),
        (["compare", "a", "b", "--atol", "--rtol", "1"], "--atol needs a value"),
        (["compare", "a", "b", "--atol", "-1"], "0 or more"),
        (["compare", "a", "b", "--rtol", "nan"], "0 or more"),
        (["compare", "a", "b", "--atol=1", "--atol=2"], "given twice"),
        (["run", "job.json", "--time-limit", "1:30"], "HH:MM:SS: 0:1:30 if it starts with minutes, or 1:30:00"),
        (["run", "job.json", "--time-limit", "1h"], "HH:MM:SS"),
    ],
)
def test_bad_arguments(arguments, words):
    done = pairtile(*arguments, code=64)
    assert words in error_of(done) and done.stdout == ""


def test_ranks_report_a_mistake_once(tmp_path):
    assert "--overwite" in error_of(pairtile("run", "job.json", "--overwite", ranks=3, code=64))
    job = write_job(tmp_path, JOB | {"tiel": 2})
    assert '"tiel" is an unknown key; did you mean "tile"?' in error_of(pairtile("run", job, ranks=2, code=78))
    assert not list(tmp_path.glob("result*"))


def test_paths_on_the_command_line_start_from_the_working_folder(tmp_path):
    (tmp_path / "jobs").mkdir()
    write_job(tmp_path / "jobs", JOB)
    np.save(tmp_path / "other.npy", H[1:])
    flags = ["--set", "channels.0.test=other.npy", "--set=neighbors=null", "--time-limit", "1:00:00", "--quiet"]
    done = pairtile("run", "--output", "here.h5", "jobs/job.json", *flags, cwd=tmp_path)
    assert done.stdout == done.stderr == ""
    with h5py.File(tmp_path / "here.h5") as file:
        assert file["test"].shape == (2, 3) and "neighbors" not in file
        assert json.loads(file.attrs["job"])["channels"][0]["test"] == str(tmp_path / "other.npy")


def test_info_on_a_result(result):
    facts = json.loads(pairtile("info", result, "--json").stdout)
    assert facts["complete"] and facts["progress"] == {"tiles": 6, "tiles_done": 6, "percent": 100}
    assert facts["matrices"]["test"]["shape"] == [1, 3] and facts["matrices"]["test"]["dtype"] == "float32"
    assert facts["datasets"]["neighbors/train/index"]["shape"] == [3, 1]
    assert facts["channels"][0]["name"] == "hog" and facts["channels"][0]["gamma"] == pytest.approx(0.9)
    assert facts["job"]["combine"] == "product" and facts["backend"] == "cpu"
    assert facts["seconds_by_stage"]["total"] >= facts["seconds_by_stage"]["writing"] >= 0
    text = pairtile("info", result).stdout
    assert "status: complete\n" in text and "train: shape 3 x 3, dtype float32" in text


def test_info_on_a_partial_result(result, tmp_path):
    changed(
        result, tmp_path, lambda file: file["ledger/train"].write_direct(np.uint64([[1, 0], [0, 0]])), "r.h5.partial"
    )
    facts = json.loads(pairtile("info", tmp_path / "r.h5", "--json").stdout)
    assert facts["file"].endswith("r.h5.partial") and not facts["complete"]
    assert facts["progress"] == {"step": "matrices", "tiles": 6, "tiles_done": 3, "percent": 50}


def test_info_on_inputs(tmp_path):
    (tmp_path / "t.csv").write_text("a\tb\n1\t2\n3\t4\n5\t6\n")
    text = pairtile("info", tmp_path / "t.csv").stdout
    assert "rows: 3\ncolumns: 2\n" in text and 'delimiter: "\\t"\n' in text and "names: a, b\n" in text
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file["x"], file["y"] = H, H[:2]
    assert json.loads(pairtile("info", f"{tmp_path}/f.h5:/y", "--json").stdout)["shape"] == [2, 3]
    (tmp_path / "m.xyz").write_text("2\n\nC 0 0 0\nC 1 0 0\n" * 3)
    assert "frames: 3\natoms: 2\n" in pairtile("info", tmp_path / "m.xyz").stdout
    assert "--dry-run" in error_of(pairtile("info", write_job(tmp_path, JOB), code=65))
    assert "absent.npy" in error_of(pairtile("info", tmp_path / "absent.npy", code=66))


def test_compare_ignores_how_a_result_was_made(result, tmp_path):
    run(tmp_path, JOB | {"tile": 3, "precision": "float64", "backend": "reference"})
    assert pairtile("compare", result, result).stdout.endswith(" agree\n")
    assert "/train: within the tolerance" in pairtile("compare", result, tmp_path / "result.h5", "--atol", 1e-5).stdout
    assert pairtile("compare", result, tmp_path / "result.h5", code=1).stdout.endswith(" differ\n")


def test_compare_finds_the_worst_entry(result, tmp_path):
    def shift(file):
        file["train"][0, 1] += 0.125
        file["train"][2, 2] = 1.25

    other = changed(result, tmp_path, shift)
    line = "/train: 2 of 9 entries differ; the worst is at [2, 2]: 1 against 1.25, a difference of 0.25\n"
    assert line in pairtile("compare", result, other, code=1).stdout
    assert (
        "1 of 9 entries differ; the worst is at [0, 1]"
        in pairtile("compare", result, other, "--rtol=.21", code=1).stdout
    )
    pairtile("compare", result, other, "--atol", 0.25)
    pairtile("compare", result, other, "--atol", 0.24, code=1)


def swap_matrices(file):
    for group in file, file["ledger"]:
        group["train"], group["test"] = group.pop("test"), group.pop("train")


def put(path, index, value):
    return lambda file: file[path].__setitem__(index, value)


@pytest.mark.parametrize(
    "change, words",
    [
        (put("test", (0, 2), np.nan), "/test: 1 of 3 entries differ; the worst is at [0, 2]"),
        (put("neighbors/train/index", (1, 0), 0), "/neighbors/train/index: 1 of 3 entries differ"),
        (put("labels/train", 2, "c"), 'at [2]: "a" against "c"'),
        (lambda file: file.pop("test"), "/test: only in"),
        (lambda file: file.pop("neighbors"), "/neighbors/train/index: only in"),
        (swap_matrices, "the shapes differ"),
    ],
)
def test_no_tolerance_hides_these_differences(result, tmp_path, change, words):
    other = changed(result, tmp_path, change)
    assert words in pairtile("compare", result, other, "--atol", 100, code=1).stdout
    pairtile("compare", other, result, "--atol", 100, code=1)


def test_compare_refuses_what_is_no_complete_result(result, tmp_path):
    assert "partial" in error_of(
        pairtile("compare", result, changed(result, tmp_path, put("ledger/test", 0, 0)), code=65)
    )
    assert "absent.h5" in error_of(pairtile("compare", result, tmp_path / "absent.h5", code=66))
