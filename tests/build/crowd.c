/* Usage: crowd. Leaves its folder after one call, and then uses the same few cells over and over,
 * from many threads and from processes that it forks meanwhile. */
#include <opweave/opweave.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, CHILDREN = 8, ROUNDS = 50 };

static void call(const char *name, ow_dtype dtype) {
    double zeros[4] = {0};
    ow_tensor *x;
    ow_status status = ow_tensor_wrap(zeros, dtype, OW_INTS(4), &x);
    const ow_value self = ow_value_tensor(x);
    if (status == OW_OK)
        status = name ? ow_call(name, &self, 1, NULL, 0, NULL, 0) : ow_view(x, OW_INTS(2, 2), NULL);
    if (status != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        _exit(1);
    }
    ow_tensor_release(x);
}

static void *use_cells(void *unused) {
    const ow_dtype dtypes[] = {OW_BOOL, OW_INT8, OW_FLOAT16, OW_BFLOAT16};
    for (int i = 0; i < 4 * ROUNDS; i++) {
        call("median", dtypes[i % 4]);
        call(NULL, dtypes[i % 4]);
    }
    return unused;
}

int main(void) {
    call("median", OW_BOOL);
    if (chdir("/") != 0)
        return 2;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, use_cells, NULL) != 0)
            return 2;
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0) {
            use_cells(NULL);
            call("nanmedian", OW_INT8);
            exit(0);
        }
    }
    int successes = 0;
    for (int status; wait(&status) > 0;)
        successes += status == 0;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return successes == CHILDREN ? 0 : 1;
}
