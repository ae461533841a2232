"""docs/tutorial.md, followed word for word in an empty folder."""

import re

from manual import ROOT, blocks, follow

EXAMPLE = ROOT / "examples" / "sliding_median"


def sources(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = (path for path in paths if path.parts[0] not in ("build", "generated"))
    return {path: (folder / path).read_text() for path in kept}


def test_its_first_part_ends_in_the_cmake_example(fetched):
    assert sources(fetched.source) == sources(ROOT / "examples" / "cmake")


def test_its_commands_print_what_it_shows_and_end_in_the_example(kit, tmp_path):
    first_part = blocks("tutorial.md", "Add a dtype, from CMake")
    installation, *steps = blocks("tutorial.md")[len(first_part) :]
    assert "meson install" in installation.text  # the fixture has done that
    follow(steps, tmp_path, kit.environment)
    assert sources(tmp_path) == sources(EXAMPLE)


def test_the_example_passes_with_opweave_as_a_subproject(kit):
    report = kit.run("meson", "test", "-C", kit.build, "--no-rebuild")
    assert re.search(r"cuda under the shim +OK", report)
    assert kit.run(kit.build / "despike").startswith("2 4 5 4 5\n")


def test_its_library_exports_only_its_own_and_needs_no_opweave(kit):
    library = kit.libraries / "libsmooth.so"
    assert set(kit.run("nm", "-D", "--defined-only", "-j", library).split()) == {
        "opweave_registry",
        "smooth_registry",
        "smooth_sliding_median",
        "smooth_sliding_median_out",
    }
    assert "opweave" not in re.sub(r".*R(UN)?PATH.*", "", kit.run("readelf", "-d", library))
