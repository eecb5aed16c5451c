"""New rows, made into features as a batch job made its training rows. docs/sources.md describes the steps."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ._arrays import as_table, check_unmasked, column_names, on_host
from ._library import Array
from ._session import warn

# The cells that pandas.read_csv() makes NaN, apart from those that float() does.
_GAPS = {"", "NA", "<NA>", "N/A", "n/a", "None", "NULL", "null", "#NA", "#N/A", "#N/A N/A"}
_GAPS |= {"1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}


def _as_number(text: str) -> str:
    """As a job spells a number. Other text stays as it is."""
    try:
        number = float(text or "nan")
    except ValueError:
        return text
    return "NA" if np.isnan(number) else f"{number + 0.0:.15g}" if abs(number) < 1e15 else text


def _as_converted(text: str) -> str:
    """The same for all the cells that pandas converts to one value."""
    return "NA" if text in _GAPS else {"true": "1", "false": "0"}.get(text.lower()) or _as_number(text)


def _nan_if_gap(value: Any) -> Any:
    """float() takes neither pandas' NA nor a gap that was read as text."""
    return np.nan if not isinstance(value, float | int) and str(value).strip() in _GAPS else value


def _categories_of(values: Array, known: set[str], column: str) -> Array:
    """The job's spelling of each value. One that is not text may have been converted from any of several."""
    spellings: dict[str, list[str]] = {}
    for category in sorted(known):
        spellings.setdefault(_as_converted(category), []).append(category)

    def category_of(value: Any) -> str:
        text = str(value).strip()
        if isinstance(value, str):
            return text if text in known else _as_number(text)
        first, *others = spellings.get(_as_converted(text), [text])
        if others:
            raise ValueError(
                f"X has {text} in column {column}, which could be the category {first!r} or {others[0]!r}; give it as "
                "text, as pandas.read_csv(file, dtype=str, keep_default_na=False) does"
            )
        return first

    categories = [category_of(value) for value in values]
    if unseen := [category for category in categories if category not in known]:
        warn(
            f"X has the category {unseen[0]!r} in column {column}, which no training row has, so it is encoded as all "
            f"zeros; check the spelling. Rows with such a category: {len(unseen)} of {len(values)}"
        )
    return np.array(categories, str)


@dataclass
class ChannelFeatures:
    """A group under /features. Each array has an entry for each feature."""

    width: int
    norm: str
    file: int  # the files are numbered in the order in which the channels first use them
    file_columns: int
    column: Array | None = None
    name: Array | None = None
    category: Array | None = None
    fill: Array | None = None
    mean: Array | None = None
    scale: Array | None = None

    @property
    def feature_columns(self) -> Array:
        return np.arange(self.width) if self.column is None else self.column

    @property
    def source_columns(self) -> Array:
        """The columns that the channel takes. One of categories gives several features, side by side."""
        return self.feature_columns[np.diff(self.feature_columns, prepend=-1) != 0]  # type: ignore[no-any-return]

    @property
    def changes_values(self) -> bool:
        return self.norm != "none" or any(step is not None for step in (self.category, self.fill, self.scale))

    def pick_from_file(self, table: Any) -> Any:
        return table if self.column is None else table[:, self.column]

    def pick_from_own(self, table: Any) -> Any:
        return table if self.column is None else table[:, np.cumsum(np.diff(self.column, prepend=-1) != 0) - 1]

    def encode(self, picked: Any) -> Any:
        """`picked` has each feature's column."""
        if self.category is not None:
            picked = np.array(picked.toarray() if sparse.issparse(picked) else picked, object)
            for column in np.unique(self.feature_columns[self.category != ""]):
                own = np.flatnonzero(self.feature_columns == column)
                name = str(column) if self.name is None else f"'{self.name[own[0]]}'"
                categories = _categories_of(picked[:, own[0]], set(self.category[own].tolist()), name)
                picked[:, own] = categories[:, None] == self.category[own]
        if picked.dtype == object:
            picked = np.frompyfunc(_nan_if_gap, 1, 1)(picked)
        values: Any = as_table(picked, "X")
        if sparse.issparse(values) and (self.fill is not None or (self.mean is not None and self.mean.any())):
            values = values.toarray()
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        if self.mean is not None and self.mean.any():
            values = values - self.mean
        if self.scale is not None:
            values = values @ sparse.diags(1 / self.scale) if sparse.issparse(values) else values / self.scale
        return values if self.norm == "none" else normalize(values, self.norm)


@dataclass
class JobFeatures:
    channels: list[ChannelFeatures]

    @property
    def share_a_file(self) -> bool:
        return all(channel.file == 0 for channel in self.channels)

    @property
    def keeps_columns(self) -> bool:
        """Whether the channels' columns, in turn, are all those of their files, in order."""
        widths = [channel.file_columns for channel in (self.channels[:1] if self.share_a_file else self.channels)]
        taken = np.concatenate([channel.source_columns for channel in self.channels])
        return np.array_equal(taken, np.concatenate([np.arange(width) for width in widths]))

    @property
    def changes_rows(self) -> bool:
        return not self.keeps_columns or any(channel.changes_values for channel in self.channels)

    def __call__(self, X: Any) -> Any:
        parts = [channel.encode(picked) for channel, picked in zip(self.channels, self._pick(X), strict=True)]
        if len(parts) == 1:
            return parts[0]
        return sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.hstack(parts)

    def _pick(self, X: Any) -> list[Any]:
        names = column_names(X)
        if names and all(channel.name is not None for channel in self.channels):
            return self._pick_by_name(X, names)

        check_unmasked(X, "X")
        table = X.tocsr() if sparse.issparse(X) else np.asarray(on_host(X), object if isinstance(X, list) else None)
        widths = [len(channel.source_columns) for channel in self.channels]
        if self.share_a_file and table.shape[1:] == (self.channels[0].file_columns,):
            if table.shape[1] == sum(widths) and not self.keeps_columns:
                warn(
                    "X is as wide as the training file and as the channels together, and is read in the file's order; "
                    "if it has each channel's columns in turn, put them in the file's order"
                )
            return [channel.pick_from_file(table) for channel in self.channels]
        if table.shape[1:] != (sum(widths),):
            raise ValueError(
                f"X has shape {table.shape}; the model takes rows of {' + '.join(map(str, widths))} columns"
            )
        parts = zip(self.channels, np.cumsum(widths), widths, strict=True)
        return [channel.pick_from_own(table[:, end - width : end]) for channel, end, width in parts]

    def _pick_by_name(self, X: Any, names: list[str]) -> list[Any]:
        """A name that several training columns had must come once for each, in the order of their files."""
        places: dict[str, set[tuple[int, int]]] = {}
        for channel in self.channels:
            for name, column in zip(np.asarray(channel.name).tolist(), channel.feature_columns, strict=True):
                places.setdefault(name, set()).add((channel.file, column))
        counts = Counter(names)
        values: dict[tuple[int, int], Array] = {}
        for name, own in places.items():
            if not counts[name]:
                raise ValueError(f"X has no column {name!r}, which the model was trained on")
            if counts[name] != len(own):
                raise ValueError(
                    f"the model was trained on {len(own)} of the columns named {name!r}, but X has {counts[name]}; "
                    "give the columns that the job took from each of its tables, side by side in the channels' order"
                )
            values.update(zip(sorted(own), np.asarray(X[name], object).reshape(len(X), len(own)).T, strict=True))
        return [np.column_stack([values[c.file, column] for column in c.feature_columns]) for c in self.channels]
