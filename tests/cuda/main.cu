/* Usage: cuda-check [NAME...]. With no name it runs all but the checks that take minutes under the
 * shim. */
#include "tests/cuda/support.h"

int main(int argc, char **argv) {
    MUST(ow_stream_synchronize(ow_cuda(0)));
    int ran = 0;
    for (const std::vector<named_check> &checks :
         {runtime_checks(), library_checks(), kernel_checks(), scatter_checks(), selection_checks(),
          streaming_checks(), random_checks(), lifetime_checks()}) {
        for (const named_check &check : checks) {
            bool is_chosen = argc == 1 && !check.is_on_request;
            for (int i = 1; i < argc; i++)
                is_chosen |= strcmp(argv[i], check.name) == 0;
            if (!is_chosen)
                continue;
            check.run();
            ow_trim_scratch();
            MUST(ow_stream_synchronize(ow_cuda(0)));
            printf("ok     %s\n", check.name);
            fflush(stdout);
            ran++;
        }
    }
    const bool are_names_known = ran >= argc - 1;
    EXPECT(are_names_known);
}
