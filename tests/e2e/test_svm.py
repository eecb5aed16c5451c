"""A job's `svm`, against scikit-learn's solver on the same kernel in float64."""

import itertools
import json
import re

import numpy as np
import pytest
from peers import mean_distance
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.preprocessing import KernelCenterer
from support import pairtile, refused, run, write_job
from svm_jobs import WORDS, decisions_of, items, labels_of, matrices, peer, split_channel, svm_job
from table_jobs import BAD_DATA, warnings_of, write

BAD_JOB = 78


def assert_same_model(result, fitted, test, atol=2e-3):
    want = decisions_of(fitted, test)
    np.testing.assert_allclose(result["svm/test/decision"], want, atol=atol)
    np.testing.assert_allclose(result["svm/intercept"], fitted.intercept_, atol=atol)
    if want.dtype == fitted.predict(test).dtype:
        np.testing.assert_allclose(result["svm/test/prediction"], want, atol=atol)
    else:
        assert labels_of(result["svm/test/prediction"]).tolist() == fitted.predict(test).tolist()


def objectives(kind, support, counts, coefficients, train, targets, epsilon=0.1):
    """The dual objective of each pair of classes, from a model in scikit-learn's layout."""
    if kind != "classification":
        b = coefficients[0]
        linear = epsilon * np.abs(b).sum() - targets[support] @ b if kind == "regression" else 0
        return [b @ train[np.ix_(support, support)] @ b / 2 + linear]
    of_class, found = np.repeat(np.arange(len(counts)), counts), []
    for first, second in itertools.combinations(range(len(counts)), 2):
        b = coefficients[second - 1] * (of_class == first) + coefficients[first] * (of_class == second)
        found.append(b @ train[np.ix_(support, support)] @ b / 2 - np.abs(b).sum())
    return found


@pytest.mark.parametrize(
    ("kind", "classes", "settings"),
    [
        ("classification", 2, {"C": 3}),
        ("classification", 4, {"C": 3}),
        ("regression", 3, {"C": 2, "epsilon": 0.1}),
        ("one_class", 3, {"nu": 0.3}),
    ],
    ids=["two classes", "four classes", "regression", "one class"],
)
def test_each_type_gives_scikit_learn_s_model(tmp_path, backend, kind, classes, settings):
    job = svm_job(kind, classes=classes, keys={"backend": backend}, **settings)
    result, (train, test) = run(tmp_path, job), matrices(job)
    targets, truth = (job.get("labels", {}).get(side) for side in ("train", "test"))
    fitted = peer(kind, **settings).fit(train, targets)
    assert_same_model(result, fitted, test)
    ours = [result[f"svm/{name}"] for name in ("support", "n_support", "dual_coef")]
    want = objectives(kind, fitted.support_, fitted.n_support_, fitted.dual_coef_, train, targets)
    np.testing.assert_allclose(objectives(kind, *ours, train, targets), want, rtol=1e-5)
    np.testing.assert_allclose(result["svm/objective"], want, rtol=1e-4)
    assert len(np.setxor1d(ours[0], fitted.support_)) <= 2 and ours[1].sum() == len(ours[0])
    assert result["svm/gap"].max() <= 1e-6 and not warnings_of(result) and "train" not in result
    np.testing.assert_array_equal(result["svm/vectors/0"], job["channels"][0]["train"][ours[0]])
    if kind == "classification":
        assert labels_of(result["svm/classes"]).tolist() == fitted.classes_.tolist()
    if truth is not None:
        score = (r2_score if kind == "regression" else accuracy_score)(truth, fitted.predict(test))
        assert result["svm/test/score"] == pytest.approx(score, abs=1e-3)
        assert float(re.search(r"svm: test \w+ (\S+)", result["stderr"])[1]) == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "weights"),
    [
        ("classification", "balanced"),
        ("classification", {"run10": 4, "Run3": 0.5}),
        ("regression", None),
        ("one_class", None),
    ],
    ids=["balanced", "by label", "regression", "one class"],
)
def test_weights(tmp_path, fast_backend, kind, weights):
    sample = np.random.default_rng(1).choice([0.25, 1, 3] if weights == "balanced" else [0, 0.25, 1, 3], 150)
    settings = {"class_weight": weights} if weights else {}
    job = svm_job(kind, keys={"backend": fast_backend}, sample_weight=sample, **settings)
    result, (train, test), kept = run(tmp_path, job), matrices(job), np.flatnonzero(sample)
    targets = job["labels"]["train"][kept] if "labels" in job else None
    fitted = peer(kind, **settings).fit(train[np.ix_(kept, kept)], targets, sample_weight=sample[kept])
    assert_same_model(result, fitted, test[:, kept])
    assert sample[result["svm/support"]].all()


@pytest.mark.parametrize(
    ("kind", "score", "grid"),
    [
        ("classification", "balanced_accuracy", {"C": [30, 0.3], "gamma_factor": [2, 0.5]}),
        ("regression", "r2", {"C": [0.3, 3], "gamma_factor": [0.5, 2], "epsilon": [0, 0.2]}),
    ],
)
def test_a_search_scores_given_folds_and_trains_with_the_best(tmp_path, backend, kind, score, grid):
    folds = np.random.default_rng(2).choice([-1, 3, 5, 8], 150)
    job = svm_job(kind, keys={"backend": backend, "store": ["train", "test"]}, folds=folds, score=score, **grid)
    result, targets = run(tmp_path, job), job["labels"]["train"]
    combinations = list(itertools.product(*map(sorted, grid.values())))
    assert list(zip(*(result[f"svm/search/{key}"] for key in grid), strict=True)) == combinations

    def estimator(cost, _, *epsilon):
        return peer(kind, C=cost, **dict(zip(["epsilon"], epsilon, strict=False)))

    scores = [
        cross_val_score(estimator(*row), next(matrices(job, row[1])), targets, cv=PredefinedSplit(folds), scoring=score)
        for row in combinations
    ]
    np.testing.assert_allclose(result["svm/search/score"], scores, atol=1e-3)
    assert result["svm/search/fold"].tolist() == (np.unique(folds, return_inverse=True)[1] - 1).tolist()
    best = combinations[np.argmax(np.mean(scores, axis=1))]
    assert tuple(result[f"svm/{key}"] for key in grid) == best
    train, test = matrices(job, best[1])
    assert_same_model(result, estimator(*best).fit(train, targets), test)
    assert result["channels/gamma"][0] == pytest.approx(
        best[1] / mean_distance("chi2", job["channels"][0]["train"]), rel=1e-4
    )
    np.testing.assert_allclose(result["train"], train, atol=3e-5)
    np.testing.assert_allclose(result["test"], test, atol=3e-5)
    table = re.findall(r"^pairtile: ((?: +[-\d.]+){4,5})(  best)?$", result["stderr"], re.MULTILINE)
    np.testing.assert_allclose([float(row.split()[-2]) for row, _ in table], np.mean(scores, axis=1), atol=1e-3)
    assert [bool(mark) for _, mark in table] == [row == best for row in combinations]
    assert "edge" in warnings_of(result)


def test_counted_folds_are_stratified_and_follow_the_seed(tmp_path):
    job = svm_job(folds=4)
    folds, labels = run(tmp_path, job)["svm/search/fold"], job["labels"]["train"]
    assert all(np.ptp(np.bincount(folds[labels == label], minlength=4)) <= 1 for label in np.unique(labels))
    assert run(tmp_path, svm_job(folds=4, seed=1))["svm/search/fold"].tolist() != folds.tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_close_to_scikit_learn_s(tmp_path, fast_backend, classes):
    job = svm_job(count=400, classes=classes, keys={"backend": fast_backend}, probability=True)
    ours, (train, test) = run(tmp_path, job)["svm/test/probability"], matrices(job)
    want = (
        peer("classification", probability=True, random_state=0).fit(train, job["labels"]["train"]).predict_proba(test)
    )
    np.testing.assert_allclose(ours.sum(axis=1), 1)
    assert np.abs(ours - want).mean() < 0.025 and want.max(axis=1).mean() > 0.7


@pytest.mark.parametrize(
    ("kind", "kernels", "keys"),
    [
        ("classification", ["chi2", "rbf"], {"center": True}),
        ("classification", ["rbf", "polynomial", "intersection"], {"normalize": True, "tune": {"steps": 2}}),
        ("regression", ["laplacian", "linear"], {"normalize": True, "center": True, "precision": "float64"}),
        ("classification", ["hellinger", "cosine"], {"test_columns": [5, 2], "store": ["test"]}),
    ],
    ids=["centred product", "tuned sum", "centred sum", "test columns"],
)
def test_every_kind_of_kernel_with_another_gamma(tmp_path, fast_backend, kind, kernels, keys):
    job = split_channel(svm_job(kind, keys={"backend": fast_backend, **keys}, gamma_factor=[0.5, 3], folds=2), *kernels)
    result = run(tmp_path, job)
    for channel, weight in zip(job["channels"], result["channels/weight"], strict=True):
        channel["weight"] = weight
    assert ("tune" in keys) == (np.ptp(result["channels/weight"]) > 0)
    both = [channel | {"test": np.vstack([channel["train"], channel["test"]])} for channel in job["channels"]]
    train, test = matrices(job, result["svm/gamma_factor"])
    if "normalize" in keys:
        lengths = np.sqrt(self_kernels(job, both, result["channels/gamma"]))
        train, test = train / np.outer(lengths[:150], lengths[:150]), test / np.outer(lengths[150:], lengths[:150])
    if "center" in keys:
        centerer = KernelCenterer().fit(train)
        train, test = centerer.transform(train), centerer.transform(test)
    assert_same_model(result, peer(kind).fit(train, job["labels"]["train"]), test)
    assert ("svm/uncentered_intercept" in result) == ("center" in keys)


def self_kernels(job, channels, gammas):
    """K(x, x) of the channels' test rows."""
    fixed = [c | {"train": c["test"]} | ({"gamma": g} if g else {}) for c, g in zip(channels, gammas, strict=True)]
    return np.diag(next(matrices(job | {"channels": fixed})))


def test_reuse_takes_the_chosen_gammas_and_the_centring(tmp_path):
    first = run(tmp_path, svm_job(keys={"center": True, "output": "first.h5"}, gamma_factor=3))
    second = run(tmp_path, svm_job(keys={"reuse": "first.h5"}))
    assert second["channels/gamma"] == first["channels/gamma"] and second["svm/gamma_factor"] == 1
    for name in ("svm/test/decision", "svm/intercept", "svm/uncentered_intercept"):
        np.testing.assert_allclose(second[name], first[name], atol=1e-3)


def test_one_table_holds_the_labels_the_weights_and_the_folds(tmp_path):
    rows, labels, _ = items(60)
    weights, sites = np.arange(60) % 2 + 1, np.array(["Oslo", "Bern", "Rome"])[np.arange(60) % 3]
    lines = [
        f"{w},{site},{10 * y - 10:+},{float(x[0])},{float(x[1])}"
        for w, site, y, x in zip(weights, sites, labels, rows, strict=True)
    ]
    write(tmp_path, "a.csv", "\n".join(["w,site,y,a,b", *lines]))
    sources = {key: {"file": "a.csv", "columns": name} for key, name in [("sample_weight", "w"), ("folds", "site")]}
    job = {"task": "kernel", "backend": "cpu", "channels": [{"kernel": "rbf", "train": "a.csv"}]}
    job |= {
        "labels": {"train": {"file": "a.csv", "columns": "y"}},
        "svm": {"class_weight": {"+10": 2, "-10.0": 3}, **sources},
    }
    result = run(tmp_path, job)
    np.testing.assert_array_equal(result["svm/vectors/0"], rows[result["svm/support"], :2])
    assert result["svm/classes"].tolist() == [-10, 0, 10] and result["svm/class_weight"].tolist() == [3, 1, 2]
    assert result["svm/search/fold"][:3].tolist() == [1, 0, 2]
    assert np.abs(result["svm/dual_coef"]).max() == 6


def test_test_labels_that_no_training_item_has_count_as_errors(tmp_path):
    job = svm_job(score="balanced_accuracy")
    job["labels"]["test"][:3] = ["new", "other", "other"]
    result = run(tmp_path, job)
    want = balanced_accuracy_score(job["labels"]["test"], labels_of(result["svm/test/prediction"]))
    assert result["svm/test/score"] == pytest.approx(want)


def test_the_dry_run_gives_the_solver_s_memory(tmp_path):
    def mebibytes(**keys):
        printed = pairtile("run", write_job(tmp_path, svm_job(count=4096, keys=keys)), "--dry-run").stdout
        return [float(size) for size in re.search(r"svm: +about (\S+) MiB .* up to (\S+) MiB", printed).groups()]

    assert all(64 <= size < 128 for size in mebibytes(memory="1G"))  # the matrix takes 64
    assert max(mebibytes(memory="32M", device_memory="32M")) <= 32


def test_info_describes_the_model(tmp_path):
    result = run(tmp_path, svm_job(C=[1, 4], folds=2))
    facts = json.loads(pairtile("info", tmp_path / "result.h5", "--json").stdout)["svm"]
    assert facts["type"] == "classification" and facts["classes"] == sorted(WORDS[:3])
    assert facts["support_vectors"] == len(result["svm/support"]) and facts["C"] == result["svm/C"]
    assert facts["cross_validated_score"] == pytest.approx(result["svm/search/score"].mean(axis=1).max())
    assert facts["test_score"] == pytest.approx(result["svm/test/score"])


@pytest.mark.parametrize(
    ("job", "code", "words"),
    [
        (svm_job(class_weight={"run1": 2}), BAD_JOB, "\"svm.class_weight\" has the label 'run1', which no training"),
        (svm_job(keys={"labels": {"train": np.arange(150) / 4}}), BAD_DATA, 'make "svm.type" "regression"'),
        (svm_job("regression", keys={"labels": svm_job()["labels"]}), BAD_DATA, "regression needs numbers"),
        (svm_job(keys={"labels": {}}), BAD_JOB, "needs the training items' labels"),
        (svm_job(keys={"labels": {"train": np.ones(150, int)}}), BAD_DATA, "class"),
        (svm_job(sample_weight=np.arange(150) - 1), BAD_DATA, "row 0 (from 0) is -1"),
        (svm_job(sample_weight=np.ones(149)), BAD_DATA, "has 149 weights"),
        (svm_job(folds=np.arange(150) / 2), BAD_DATA, "row 1 (from 0) is 0.5"),
        (svm_job(gamma_factor=2, keys={"reuse": "first.h5"}), BAD_JOB, '"reuse" takes over'),
        (svm_job("one_class", gamma_factor=[1, 2]), BAD_JOB, "no score"),
        (svm_job("one_class", keys={"center": True}), BAD_JOB, '"center"'),
        (svm_job(keys={"combine": "distance"}), BAD_JOB, '"distance"'),
        (svm_job(score="r2"), BAD_JOB, "for classification"),
        (split_channel(svm_job(gamma_factor=[1, 2]), "linear"), BAD_JOB, "gamma"),
    ],
    ids=range(14),
)
def test_what_is_refused(tmp_path, job, code, words):
    assert words in refused(tmp_path, job, code)
