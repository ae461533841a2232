#include <criterion/criterion.h>
#include <stdlib.h>

#include "case.h"

static void test_cases(void) {
    const check_totals totals = run_cases(ow_cpu());
    cr_assert_eq(totals.failures, 0, "a case is wrong: see above");
    if (totals.samples == 0)
        cr_skip_test("this build has the operator of no case");
}

Test(cases, best_isa) { test_cases(); }

Test(cases, plainest_isa) {
    setenv("OPWEAVE_ISA", PLAINEST_ISA, true);
    test_cases();
}
