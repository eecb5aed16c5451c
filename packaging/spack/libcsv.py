"""A recipe for the one library of pairtile's that Spack lacks. Copy it to libcsv/package.py in a repository."""

from spack.package import depends_on, license, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Libcsv(AutotoolsPackage):
    """A small library that parses and writes CSV."""

    git = "https://github.com/rgamble/libcsv.git"
    force_autoreconf = True

    license("LGPL-2.1-or-later")
    version("3.0.3", commit="b1d5212831842ee5869d99bc208a21837e4037d5")

    depends_on("c", type="build")
    for tool in ("autoconf", "automake", "libtool"):
        depends_on(tool, type="build")
