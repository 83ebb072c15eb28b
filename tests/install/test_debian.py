"""What the Debian packages hold and ask for. The other tests here also run on their files."""

import re


def dependencies(output_of, package):
    return output_of("dpkg-deb", "--field", package, "Depends").strip().split(", ")


def test_the_dependencies_are_those_of_the_binaries_and_mpi_is_not_one(output_of, packages):
    needed = dependencies(output_of, packages["hedgerow"])
    names = " ".join(entry.split()[0] for entry in needed)
    for name in ("libc6", "libgomp1", "libjson-c", "zlib1g", "liblzma", "libzstd", "libbz2"):
        assert name in names
    assert not re.search("mpi|cuda|nvidia|hedgerow", names)
    assert any(entry.startswith("libc6 (>= ") for entry in needed)


def test_the_mpi_module_is_a_package_that_needs_mpi_and_this_version(
    output_of, packages, has_module
):
    assert ("hedgerow-mpi" in packages) == has_module("mpi")
    assert "libhedgerow_mpi" not in output_of("dpkg-deb", "--contents", packages["hedgerow"])
    if has_module("mpi"):
        version = output_of("dpkg-deb", "--field", packages["hedgerow"], "Version").strip()
        needed = dependencies(output_of, packages["hedgerow-mpi"])
        assert f"hedgerow (= {version})" in needed
        assert any("mpi" in entry for entry in needed)
        assert "libhedgerow_mpi.so" in output_of("dpkg-deb", "--contents", packages["hedgerow-mpi"])


def test_every_file_is_under_usr_and_only_root_may_write_it(output_of, packages):
    for name, package in packages.items():
        rows = [line.split() for line in output_of("dpkg-deb", "--contents", package).splitlines()]
        for mode, owner, _, _, _, path, *_ in rows:
            assert owner == "root/root", path
            assert path.startswith("./usr/")
            assert mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"), path
        assert f"./usr/share/doc/{name}/copyright" in (row[5] for row in rows)


def test_other_packages_can_depend_on_the_library(output_of, packages):
    shlibs = output_of("dpkg-deb", "--info", packages["hedgerow"], "shlibs")
    assert re.fullmatch(r"libhedgerow 0 hedgerow \(>= [\d.]+\)\n", shlibs)
    assert "ldconfig" in output_of("dpkg-deb", "--info", packages["hedgerow"], "triggers")
