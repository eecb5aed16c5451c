#!/usr/bin/env python3
"""Trains scikit-learn's SVM on a pairtile result that has labels, and prints its accuracy."""

import argparse
from typing import Any

import h5py
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC


def read_labels(dataset: h5py.Dataset) -> Any:
    return (dataset.asstr() if h5py.check_string_dtype(dataset.dtype) else dataset)[:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", help="an HDF5 file from `pairtile run`")
    parser.add_argument("-C", type=float, default=10, help="the cost of a margin error (default %(default)s)")
    parser.add_argument("--items", type=int, metavar="N", help="train on the first N items alone")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate on /train, and leave /test alone")
    arguments = parser.parse_args()

    block = slice(arguments.items)
    svm = SVC(kernel="precomputed", C=arguments.C)
    with h5py.File(arguments.result) as result:
        needed = ["train", "labels/train"] + ([] if arguments.folds else ["test", "labels/test"])
        if missing := [name for name in needed if name not in result]:
            parser.error(f"{arguments.result} has no /{missing[0]}")
        if "test_columns" in result and not arguments.folds:
            parser.error(f'{arguments.result} was computed with "test_columns", and training needs every column')

        # The solver works in float64; converting while reading spares a second copy.
        train, labels = result["train"].astype(np.float64)[block, block], read_labels(result["labels/train"])[block]
        if arguments.folds:
            accuracy = cross_val_score(svm, train, labels, cv=arguments.folds).mean()
            print(f"cross-validated accuracy {accuracy:.4f} ({len(labels)} items, C = {arguments.C:g})")
            return
        svm.fit(train, labels)
        del train
        accuracy = svm.score(result["test"].astype(np.float64)[:, block], read_labels(result["labels/test"]))
        print(f"test accuracy {accuracy:.4f} ({len(labels)} training items, {len(svm.support_)} support vectors)")


if __name__ == "__main__":
    main()
