/* The library as a guest in a busy program. It is loaded by path, so that it can be unloaded, and
 * is meant to run under ThreadSanitizer too. */
#include <dirent.h>
#include <dlfcn.h>
#include <opweave/opweave.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 400, CALLERS = 6, ROUNDS = 3, THREADS = 4 };

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "host.c:%d: %s does not hold\n", line, condition);
        abort();
    }
}

#define FOR_EACH_FUNCTION(X)                                                                       \
    X(call);                                                                                       \
    X(value_release);                                                                              \
    X(tensor_wrap);                                                                                \
    X(tensor_retain);                                                                              \
    X(tensor_release);                                                                             \
    X(tensor_data);                                                                                \
    X(tensor_numel);                                                                               \
    X(last_error);                                                                                 \
    X(set_max_threads)
#define DECLARE(name) __typeof__(&ow_##name) name
#define LOOK_UP(name) EXPECT((*(void **)&ow.name = dlsym(ow.library, "ow_" #name)))

static struct {
    void *library;
    FOR_EACH_FUNCTION(DECLARE);
} ow;

static float elements[SIDE * SIDE];
static ow_tensor *shared;

static void load(const char *path) {
    EXPECT((ow.library = dlopen(path, RTLD_NOW | RTLD_LOCAL)));
    FOR_EACH_FUNCTION(LOOK_UP);
    EXPECT(ow.tensor_wrap(elements, OW_FLOAT32, OW_INTS(SIDE, SIDE), &shared) == OW_OK);
}

static void unload(void) {
    ow.tensor_release(shared);
    EXPECT(dlclose(ow.library) == 0);
}

static ow_value tensor(ow_tensor *handle) {
    return (ow_value){OW_TYPE_TENSOR, .as.tensor = handle};
}
static ow_value integer(int64_t value) { return (ow_value){OW_TYPE_INT, .as.integer = value}; }

static ow_tensor *call(const char *name, ow_value first, ow_value second) {
    const ow_value arguments[] = {first, second};
    ow_value result;
    const ow_status status = ow.call(name, arguments, second.type ? 2 : 1, NULL, 0, &result, 1);
    expect(status == OW_OK, ow.last_error(), __LINE__);
    return result.as.tensor;
}

/* A digest of what one operator of each threaded engine gives. It releases `x`. */
static uint64_t compute(ow_tensor *x) {
    const ow_value none = {.type = OW_TYPE_NONE};
    ow_tensor *turned = call("t", tensor(x), none);
    ow.tensor_release(x);
    ow_tensor *results[] = {
        call("median", tensor(shared), none),
        call("median.dim", tensor(turned), integer(1)),
        call("sort", tensor(turned), integer(0)),
        call("add.Tensor", tensor(turned), tensor(shared)),
        call("sum", tensor(turned), none),
        call("mm", tensor(turned), tensor(shared)),
    };
    ow.tensor_release(turned);
    uint64_t digest = 0;
    for (size_t i = 0; i < sizeof results / sizeof(ow_tensor *); i++) {
        const uint32_t *bits = ow.tensor_data(results[i]);
        for (int64_t at = ow.tensor_numel(results[i]); at-- > 0;)
            digest = digest * 1000003 + bits[at];
        ow.tensor_release(results[i]);
    }
    return digest;
}

static uint64_t expected;

static bool computes_right(void) { return compute(ow.tensor_retain(shared)) == expected; }

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* A thread is still listed for a moment after it has been joined. */
static bool settles_at(int threads) {
    for (int wait = 0; wait < 5000 && count_threads() != threads; wait++)
        usleep(1000);
    return count_threads() == threads;
}

/* Each caller is handed a reference to one view, which the last of them to finish frees. */
static void *serve(void *view) {
    for (int round = 0; round < ROUNDS; round++)
        EXPECT(compute(ow.tensor_retain(view)) == expected);
    ow.tensor_release(view);
    return NULL;
}

static void check_many_callers(void) {
    ow_tensor *view = call("alias", tensor(shared), (ow_value){.type = OW_TYPE_NONE});
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        EXPECT(pthread_create(&callers[i], NULL, serve, ow.tensor_retain(view)) == 0);
    ow.tensor_release(view);
    for (int i = 0; i < CALLERS; i++)
        EXPECT(pthread_join(callers[i], NULL) == 0);
}

static void check_fork(void) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
#ifdef __SANITIZE_THREAD__
        ow.set_max_threads(1); /* it cannot follow threads that start after such a fork */
#endif
        _exit(computes_right() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    EXPECT(computes_right());
}

/* No thread can have a stack of this size. */
static void check_without_threads(int own_threads) {
    pthread_attr_t usual, impossible;
    EXPECT(pthread_getattr_default_np(&usual) == 0 && pthread_attr_init(&impossible) == 0);
    EXPECT(pthread_attr_setstacksize(&impossible, (size_t)1 << 60) == 0);
    EXPECT(pthread_setattr_default_np(&impossible) == 0);
    EXPECT(computes_right() && count_threads() == own_threads);
    EXPECT(pthread_setattr_default_np(&usual) == 0);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
}

static void *do_nothing(void *unused) { return unused; }

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    setenv("OPWEAVE_NUM_THREADS", "4", true);
    for (int i = 0; i < SIDE * SIDE; i++)
        elements[i] = (float)(i * INT64_C(7919) % 10007) / 97;
    pthread_t first; /* a sanitizer starts a thread of its own along with the first */
    EXPECT(pthread_create(&first, NULL, do_nothing, NULL) == 0 && pthread_join(first, NULL) == 0);
    usleep(50000);
    const int own_threads = count_threads();

    for (int loading = 0; loading < 2; loading++) {
        load(argv[1]);
        ow.set_max_threads(1);
        expected = compute(ow.tensor_retain(shared));
        ow.set_max_threads(0);
        check_without_threads(own_threads);
        EXPECT(computes_right() && count_threads() == own_threads + THREADS - 1);
        check_many_callers();
        check_fork();
        unload();
        EXPECT(settles_at(own_threads));
    }
    return EXIT_SUCCESS;
}
