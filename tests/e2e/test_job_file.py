"""The job file as users meet it: its schema, its page of the manual, and files saved in odd ways."""

import json

import numpy as np
import pytest
from support import ROOT, error_of, pairtile, read_result, refused, write_job

H = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
CHANNEL = {"kernel": "chi2", "train": "absent.npy"}
KERNEL = {"task": "kernel", "output": "result.h5", "channels": [CHANNEL]}
RMSD = {"task": "rmsd", "output": "result.h5", "trajectories": "absent.dcd"}
SEEDS = [json.loads(path.read_text()) for path in sorted((ROOT / "tests/fuzz/seeds/job").glob("*.json"))]

VALID = [
    *SEEDS,  # between them, nearly every key
    KERNEL | {"channels": [CHANNEL | {"comment": 1, "test": "t.npy"}], "test_columns": "sv.npy", "reuse": "old.h5"},
    KERNEL | {"channels": [CHANNEL | {"train": {"file": "a.csv", "id": 0, "columns": ["a", -1]}}]},
    RMSD | {"reference": "r.pdb", "fit": False, "weights": "mass", "clusters": {"method": "gromos", "cutoff": 1}},
]
INVALID = [
    KERNEL | {"channels": []},
    KERNEL | {"channels": [CHANNEL | {"degree": 2}]},
    KERNEL | {"channels": [CHANNEL | {"gamma": 0}]},
    KERNEL | {"channels": [CHANNEL | {"train": {"file": "a.npy", "format": "npy", "header": True}}]},
    KERNEL | {"whole": True},
    KERNEL | {"tile": 1.5},
    KERNEL | {"threads": None},
    KERNEL | {"memory": "much"},
    KERNEL | {"neighbors": {}},
    KERNEL | {"clusters": {"method": "kcenters", "k": 2, "cutoff": 1}},
    KERNEL | {"map": {"pins": [[0, 1]]}},
    {"task": "rmsd", "output": "result.h5"},
    RMSD | {"frames": {"step": 0}},
    RMSD | {"fit": [1, 1, 2]},
    RMSD | {"reference": {"topology": "r.psf"}},
]


@pytest.fixture(scope="module")
def validator():
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(pairtile("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("job", VALID)
def test_the_schema_and_the_program_accept(validator, tmp_path, job):
    validator.validate(job)
    pairtile("run", write_job(tmp_path, job), "--dry-run", code=66)  # it gets as far as the inputs


@pytest.mark.parametrize("job", INVALID)
def test_the_schema_and_the_program_refuse(validator, tmp_path, job):
    assert not validator.is_valid(job)
    assert "job.json: " in refused(tmp_path, job, 78)


def test_the_example_jobs_fit_the_schema(validator):
    paths = list((ROOT / "configs").glob("*.json"))
    assert paths
    for path in paths:
        validator.validate(json.loads(path.read_text()))


def test_the_manuals_page_is_current():
    page = (ROOT / "docs" / "job-file.md").read_text()
    assert page == pairtile("schema", "--markdown").stdout, "run: pairtile schema --markdown > docs/job-file.md"


def test_an_ignored_parameter_is_named(tmp_path):
    job = KERNEL | {"channels": [{"kernel": "intersection", "train": H, "gamma": 2}]}
    assert '"channels.0.gamma" does not apply' in refused(tmp_path, job, 78)


def test_a_gamma_scale_that_changes_nothing_gets_a_warning(tmp_path):
    for channel, warnings in ({"gamma": 2}, 1), ({"kernel": "linear"}, 1), ({}, 0):
        job = write_job(tmp_path, KERNEL | {"channels": [CHANNEL | {"train": H} | channel], "gamma_scale": 2})
        assert pairtile("run", job, "--dry-run", ranks=2).stderr.count('"gamma_scale" changes nothing') == warnings


def test_a_job_saved_on_windows_runs(tmp_path):
    np.save(tmp_path / "größe.npy", H)
    job = KERNEL | {"backend": "cpu", "channels": [{"kernel": "chi2", "train": "größe.npy", "gamma": 0.5}]}
    text = json.dumps(job, indent="\t", ensure_ascii=False)
    (tmp_path / "job.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    pairtile("run", tmp_path / "job.json")
    assert read_result(tmp_path / "result.h5")["train"][0, 1] == pytest.approx(np.exp(-1))


def test_a_job_file_may_have_16_mib_and_no_more(tmp_path):
    for extra, code, words in (0, 66, "absent.npy"), (1, 78, "16 MiB"):
        (tmp_path / "job.json").write_text(json.dumps(KERNEL).ljust(2**24 + extra))
        assert words in error_of(pairtile("run", tmp_path / "job.json", code=code))


def test_a_missing_job_file(tmp_path):
    for path in tmp_path / "absent.json", tmp_path:
        assert str(path) in error_of(pairtile("run", path, code=66))
