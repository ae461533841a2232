/* Times medians beside their floor: one reading of the input, on as many threads. Each figure is
 * the best of several runs, on normally distributed data. */
#include <math.h>
#include <opweave/opweave.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 4096, RUNS = 30, MOST_THREADS = 256 };

static void check(ow_status status) {
    if (status != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static ow_tensor *normal_matrix(ow_dtype dtype) {
    ow_tensor *wide, *cast;
    check(ow_tensor_empty(OW_FLOAT32, OW_INTS(SIDE, SIDE), ow_cpu(), &wide));
    float *data = ow_tensor_data(wide);
    unsigned short seed[3] = {1, 2, 3};
    for (int64_t i = 0; i < ow_tensor_numel(wide); i++) {
        const double radius = sqrt(-2 * log(1 - erand48(seed)));
        data[i] = (float)(radius * cos(2 * M_PI * erand48(seed)));
    }
    check(ow_to_copy(wide, dtype, NULL, OW_MEMORY_FORMAT_NONE, &cast));
    ow_tensor_release(wide);
    return cast;
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static uint64_t
read_words(const uint64_t *words, size_t count) {
    uint64_t seen = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        seen ^= words[i];
    return seen;
}

typedef struct reader {
    pthread_t thread;
    pthread_barrier_t *start;
    const uint64_t *words;
    size_t count;
    volatile uint64_t seen;
    double times[RUNS];
} reader;

static void *read_share(void *context) {
    reader *self = context;
    for (int run = 0; run < RUNS; run++) {
        pthread_barrier_wait(self->start);
        const double began = milliseconds();
        self->seen = read_words(self->words, self->count);
        self->times[run] = milliseconds() - began;
    }
    return NULL;
}

/* A run takes as long as its slowest thread, not counting the time that they need to wake. */
static double time_reading(const ow_tensor *input) {
    static reader readers[MOST_THREADS];
    const size_t threads = (size_t)ow_max_threads();
    const size_t bytes = (size_t)ow_tensor_numel(input) * ow_dtype_size(ow_tensor_dtype(input));
    const size_t share = bytes / sizeof(uint64_t) / threads;
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)threads);
    for (size_t i = 0; i < threads; i++) {
        readers[i] = (reader){.start = &start,
                              .words = (const uint64_t *)ow_tensor_data(input) + i * share,
                              .count = share};
        if (pthread_create(&readers[i].thread, NULL, read_share, &readers[i]) != 0) {
            fprintf(stderr, "cannot start %zu threads\n", threads);
            exit(EXIT_FAILURE);
        }
    }
    for (size_t i = 0; i < threads; i++)
        pthread_join(readers[i].thread, NULL);
    pthread_barrier_destroy(&start);

    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double slowest = 0;
        for (size_t i = 0; i < threads; i++)
            slowest = fmax(slowest, readers[i].times[run]);
        best = fmin(best, slowest);
    }
    return best;
}

static ow_status median_of_all(const ow_tensor *input) { return ow_median(input, NULL); }
static ow_status median_of_rows(const ow_tensor *input) {
    return ow_median_dim(input, 1, false, NULL, NULL);
}

static void compare(const char *name, ow_dtype dtype, ow_status (*median)(const ow_tensor *)) {
    ow_tensor *input = normal_matrix(dtype);
    const double reading = time_reading(input);
    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        const double began = milliseconds();
        check(median(input));
        best = fmin(best, milliseconds() - began);
    }
    printf("%-28s %-9s %6.2f ms; reading it %5.2f ms; %.1fx\n", name, ow_dtype_name(dtype), best,
           reading, best / reading);
    ow_tensor_release(input);
}

int main(void) {
    printf("%s, %d threads\n", ow_isa(), (int)ow_max_threads());
    compare("median of 16M", OW_BFLOAT16, median_of_all);
    compare("median.dim of [4096, 4096]", OW_FLOAT32, median_of_rows);
    return EXIT_SUCCESS;
}
