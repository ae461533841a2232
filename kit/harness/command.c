#include "kit/harness/command.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit/harness/report.h"

enum { USAGE_ERROR = 2 };

static const char usage[] =
    "usage: opweave-check [--cuda] [--light|--once] [--dtype NAME] [--seed NUMBER] [OPERATOR...]\n"
    "An operator is a full name, or a pattern such as '*median*'; 'cases' is the known cases.\n";

static bool read_options(int argc, char **argv, check_options *options) {
    static const struct option known[] = {
        {"cuda", no_argument, NULL, 'c'},       {"light", no_argument, NULL, 'l'},
        {"once", no_argument, NULL, 'o'},       {"dtype", required_argument, NULL, 'd'},
        {"seed", required_argument, NULL, 's'}, {NULL, 0, NULL, 0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *end = "";
        switch (letter) {
        case 'c': options->device = ow_cuda(0); break;
        case 'l': options->is_light = true; break;
        case 'o': options->is_once = true; break;
        case 'd': must(ow_dtype_from_name(optarg, &options->dtype)); break;
        case 's': options->seed = strtoull(optarg, &end, 10); break;
        default: return false;
        }
        if (*end)
            return false;
    }
    return true;
}

static bool is_chosen(const char *name, char *const *patterns, int count) {
    for (int i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return count == 0;
}

static bool names_an_operator(const operator_check *const *checks, char *wanted) {
    for (const operator_check *const *check = checks; *check; check++)
        if (is_chosen((*check)->name, &wanted, 1))
            return true;
    return false;
}

int run_command(int argc, char **argv, const operator_check *const *checks, case_runner *cases) {
    use_several_threads();
    set_subject("opweave-check");
    check_options options = {.device = ow_cpu()};
    if (!read_options(argc, argv, &options)) {
        fputs(usage, stderr);
        return USAGE_ERROR;
    }
    for (int i = optind; i < argc; i++) {
        if (!names_an_operator(checks, argv[i]) && !(cases && is_chosen("cases", argv + i, 1))) {
            fprintf(stderr, "opweave-check: no operator matches '%s'\n", argv[i]);
            return USAGE_ERROR;
        }
    }
    must(ow_stream_synchronize(options.device)); /* which says why, if there is no such device */

    for (const operator_check *const *check = checks; *check; check++) {
        if (!is_chosen((*check)->name, argv + optind, argc - optind))
            continue;
        const int skips = skip_count();
        const check_totals totals = run_check(*check, options);
        if (skip_count() > skips && !totals.failures) {
            printf("skip   %-24s %-8s it calls built-in operators, which this library lacks\n",
                   (*check)->name, target_name());
            continue;
        }
        printf("%-6s %-24s %-8s %2d cells, %2d refused, %5" PRId64 " samples\n",
               totals.failures ? "FAILED" : "ok", (*check)->name, target_name(), totals.cells,
               totals.refusals, totals.samples);
        fflush(stdout);
    }
    if (cases && is_chosen("cases", argv + optind, argc - optind)) {
        const check_totals totals = cases(options.device);
        printf("%-6s %-24s %-8s %2" PRId64 " cases, %2d not in this build\n",
               totals.failures ? "FAILED" : "ok", "cases", target_name(), totals.samples,
               totals.refusals);
    }
    return failure_count() ? EXIT_FAILURE : EXIT_SUCCESS;
}
