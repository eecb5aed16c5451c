"""New rows, made into features as a batch job made its training rows. docs/sources.md describes the steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ._arrays import as_table, check_unmasked, column_names, on_host
from ._library import Array


def _category_of(value: Any) -> str:
    """As the job spells it: 1 and 1.0 are the same, and all that is missing is "NA"."""
    text = str(value).strip()
    if value is None or text in ("", "<NA>"):
        return "NA"
    try:
        number = float(text)
    except ValueError:
        return text
    return "NA" if np.isnan(number) else f"{number + 0.0:.15g}" if abs(number) < 1e15 else text


@dataclass
class ChannelFeatures:
    """A group under /features. Each array has an entry for each feature."""

    width: int
    norm: str
    file_columns: int
    column: Array | None = None
    name: Array | None = None
    category: Array | None = None
    fill: Array | None = None
    mean: Array | None = None
    scale: Array | None = None

    @property
    def source_width(self) -> int:
        """The columns that the channel takes. One of categories gives several features, side by side."""
        return self.width if self.column is None else int(np.count_nonzero(np.diff(self.column))) + 1

    def pick_from_file(self, table: Any) -> Any:
        return table if self.column is None else table[:, self.column]

    def pick_from_own(self, table: Any) -> Any:
        return table if self.column is None else table[:, np.cumsum(np.diff(self.column, prepend=-1) != 0) - 1]

    def encode(self, picked: Any) -> Any:
        """`picked` has each feature's column."""
        if self.category is not None:
            picked = np.array(picked.toarray() if sparse.issparse(picked) else picked, object)
            for k in np.flatnonzero(self.category != ""):
                picked[:, k] = [_category_of(value) == self.category[k] for value in picked[:, k]]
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
    share_a_file: bool

    def __call__(self, X: Any) -> Any:
        parts = [channel.encode(picked) for channel, picked in zip(self.channels, self._pick(X), strict=True)]
        if len(parts) == 1:
            return parts[0]
        return sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.hstack(parts)

    def _pick(self, X: Any) -> list[Any]:
        names = column_names(X)
        if names and all(channel.name is not None for channel in self.channels):
            wanted = [channel.name.tolist() for channel in self.channels if channel.name is not None]
            if missing := [name for own in wanted for name in own if name not in names]:
                raise ValueError(f"X has no column {missing[0]!r}, which the model was trained on")
            return [np.column_stack([np.asarray(X[name], object) for name in own]) for own in wanted]

        check_unmasked(X, "X")
        table = X.tocsr() if sparse.issparse(X) else np.asarray(on_host(X), object if isinstance(X, list) else None)
        widths = [channel.source_width for channel in self.channels]
        if self.share_a_file and table.shape[1:] == (self.channels[0].file_columns,):
            return [channel.pick_from_file(table) for channel in self.channels]
        if table.shape[1:] != (sum(widths),):
            raise ValueError(
                f"X has shape {table.shape}; the model takes rows of {' + '.join(map(str, widths))} columns"
            )
        parts = zip(self.channels, np.cumsum(widths), widths, strict=True)
        return [channel.pick_from_own(table[:, end - width : end]) for channel, end, width in parts]
