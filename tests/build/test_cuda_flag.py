import re

SELECTIONS = ["kthvalue", "median", "median.dim", "nanmedian", "nanmedian.dim", "masked_median"]


def test_one_flag_behind_an_anchor_turns_on_kthvalue_and_the_medians(project):
    def rebuild_with(*flags):
        shared = ", ".join(["cpu: [bool, ints, floats]", "cuda: [ints, half, float]", *flags])
        registry = project.with_cells(SELECTIONS[0], f"<<: &selection {{{shared}}}")
        for operator in SELECTIONS[1:]:
            registry = project.with_cells(operator, "<<: *selection", registry=registry)
        return project.rebuild(registry)

    def cells_and_refusals():
        program = project.build / "tests" / "shim" / "opweave-check-shim"
        report = project.run(program, "--cuda", "--dtype", "bfloat16", *SELECTIONS)
        rows = re.findall(r"(?m)^ok +(\S+) +cuda +(\d+) cells, +(\d+) refused", report)
        return {name: (int(cells), int(refused)) for name, cells, refused in rows}

    rebuild_with()
    assert cells_and_refusals() == dict.fromkeys(SELECTIONS, (0, 1))

    compiled = rebuild_with("cuda_bfloat16: true")
    assert cells_and_refusals() == dict.fromkeys(SELECTIONS, (1, 0))
    stems = [name.replace(".", "_") for name in SELECTIONS]
    assert compiled == {f"{kind}_{stem}.c" for kind in ("op", "check") for stem in stems}
