"""Pairwise kernels, distances and RMSDs, with the SVMs, neighbours, clusters and maps that need them."""

from . import plot
from ._clusters import GROMOS, HDBSCAN, KCenters
from ._comparisons import Channel
from ._kernel_transformer import KernelTransformer
from ._library import ffi as _ffi
from ._library import lib as _lib
from ._map import LandmarkMap
from ._neighbors import KNeighborsTransformer, NearestNeighbors
from ._pairwise import pairwise_distances, pairwise_kernels, rmsd
from ._result import Result, open
from ._session import backends
from ._svc import SVC, SVCCV
from ._svr import SVR, OneClassSVM

__version__: str = _ffi.string(_lib.pt_version()).decode()

__all__ = [
    "GROMOS",
    "HDBSCAN",
    "SVC",
    "SVCCV",
    "SVR",
    "Channel",
    "KCenters",
    "KNeighborsTransformer",
    "KernelTransformer",
    "LandmarkMap",
    "NearestNeighbors",
    "OneClassSVM",
    "Result",
    "backends",
    "open",
    "pairwise_distances",
    "pairwise_kernels",
    "plot",
    "rmsd",
]
