"""A recipe for Spack 1. It names no download: build it in a checkout, with `spack dev-build pairtile@1.0.0`."""

from spack.package import conflicts, depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Pairtile(CMakePackage, CudaPackage):
    """Pairwise kernel and RMSD matrices on GPUs and MPI ranks."""

    license("BSD-3-Clause")
    version("1.0.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cairo+png+ft+fc")
    depends_on("chemfiles@0.10")
    depends_on("cjson")
    depends_on("fast-float", type="build")
    depends_on("hdf5@1.10.7:+mpi")
    depends_on("libcsv")
    depends_on("mpi")
    depends_on("openblas")
    depends_on("utf8proc")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")

    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=80,90")

    def cmake_args(self) -> list[str]:
        arguments = [self.define_from_variant("PAIRTILE_CUDA", "cuda"), self.define("PAIRTILE_TESTS", False)]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
