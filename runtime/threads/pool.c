/* One job runs at a time. Its caller and the helpers that wake in time claim ranges from a shared
 * counter, so a slow or missing helper delays nobody. Helpers start on first need, are forgotten
 * in the child of a fork, and are joined when the library is unloaded.
 *
 * A helper keeps nothing from the thread that started it: each job brings its caller's processors
 * and floating-point modes. */
#include "runtime/threads/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "runtime/platform/error.h"
#include "runtime/platform/settings.h"
#include "runtime/threads/affinity.h"
#include "runtime/threads/shares.h"

enum {
    BYTES_PER_WORKER = 128 << 10,
    RANGES_PER_WORKER = 16,
    MOST_SHARES = 64,
    SPIN_NANOSECONDS = 100000,  /* about what it costs to wake a sleeping thread */
    BURST_NANOSECONDS = 500000, /* between the jobs of a model's layers, with small calls between */
};

typedef struct job {
    owk_task *task;
    void *context;
    int64_t count, step;
    int workers, joined;
    int shares, ranges_per_share;
    atomic_int taken[MOST_SHARES]; /* of each share's ranges */
    fenv_t float_modes;
} job;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, helpers_left;
    pthread_t helpers[OWK_MAX_THREADS];
    int helper_count;
    owk_affinity affinity; /* that the helpers have */
    job *open_job;         /* which helpers may still join */
    bool is_busy, is_stopping;
    atomic_uint posted, working; /* written under the lock; spinning threads read them without */
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .job_posted = PTHREAD_COND_INITIALIZER,
    .helpers_left = PTHREAD_COND_INITIALIZER,
};

static _Thread_local int32_t thread_cap;
static _Thread_local owk_affinity caller_affinity; /* as it was when workers were last counted */

int32_t ow_max_threads(void) {
    const owk_settings *settings = owk_get_settings();
    owk_read_affinity(&caller_affinity, settings->online_processors);
    int32_t threads = settings->max_threads;
    if (settings->follows_affinity && caller_affinity.count < threads)
        threads = caller_affinity.count;
    return thread_cap && thread_cap < threads ? thread_cap : threads;
}

ow_status ow_set_max_threads(int32_t count) {
    if (count < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "ow_set_max_threads: count %" PRId32 " is negative",
                        count);
    thread_cap = count;
    return OW_OK;
}

int owk_workers_for(int64_t bytes) {
    const int64_t worth = bytes / BYTES_PER_WORKER;
    return worth < 2 ? 1 : (int)owk_min(worth, ow_max_threads());
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* With the lock held: waits until `value` is no longer `old`, at first without sleeping. */
static void await_change(const atomic_uint *value, unsigned old, pthread_cond_t *signal,
                         int64_t spin) {
    pthread_mutex_unlock(&pool.lock);
    const int64_t deadline = nanoseconds() + spin;
    while (*value == old && nanoseconds() < deadline)
        sched_yield();
    if (pthread_mutex_trylock(&pool.lock) != 0) {
        sched_yield(); /* whoever made the change is about to unlock */
        pthread_mutex_lock(&pool.lock);
    }
    while (*value == old)
        pthread_cond_wait(signal, &pool.lock);
}

static void work_on(job *work, int worker) {
    for (int turn = 0; turn < work->shares; turn++) {
        const int64_t share = (worker + turn) % work->shares;
        int range;
        while ((range = atomic_fetch_add(&work->taken[share], 1)) < work->ranges_per_share) {
            const int64_t begin = (share * work->ranges_per_share + range) * work->step;
            if (begin < work->count)
                work->task(work->context, begin, owk_min(begin + work->step, work->count), worker);
        }
    }
}

/* But for its traps: a helper blocks the signal, so one would kill the process. */
static void adopt_float_modes(const job *work) {
    fenv_t with_traps;
    fesetenv(&work->float_modes);
    feholdexcept(&with_traps);
}

/* While jobs come in a burst, it stays awake for the next. */
static void *help(void *unused) {
    int64_t spin = SPIN_NANOSECONDS;
    pthread_mutex_lock(&pool.lock);
    while (!pool.is_stopping) {
        const unsigned seen = pool.posted;
        job *work = pool.open_job;
        if (work && work->joined < work->workers) {
            const int worker = work->joined++;
            pool.working++;
            pthread_mutex_unlock(&pool.lock);
            adopt_float_modes(work);
            work_on(work, worker);
            pthread_mutex_lock(&pool.lock);
            pool.working--;
            pthread_cond_signal(&pool.helpers_left);
        }
        const int64_t idle_since = nanoseconds();
        await_change(&pool.posted, seen, &pool.job_posted, spin);
        spin =
            nanoseconds() - idle_since < BURST_NANOSECONDS ? BURST_NANOSECONDS : SPIN_NANOSECONDS;
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

/* Helpers block all signals, which belong to the host program's threads. */
static void start_helpers(int wanted) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (pool.helper_count < wanted &&
           pthread_create(&pool.helpers[pool.helper_count], NULL, help, NULL) == 0)
        pool.helper_count++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void prepare_helpers(int wanted) {
    int placed = pool.helper_count;
    if (!owk_same_affinity(&pool.affinity, &caller_affinity)) {
        pool.affinity = caller_affinity;
        placed = 0;
    }
    if (pool.helper_count < wanted)
        start_helpers(wanted);
    for (; placed < pool.helper_count; placed++)
        owk_set_affinity(pool.helpers[placed], &pool.affinity);
}

static bool post(job *work) {
    pthread_mutex_lock(&pool.lock);
    const bool is_free = !pool.is_busy && !pool.is_stopping;
    if (is_free) {
        prepare_helpers(work->workers - 1);
        pool.is_busy = true;
        pool.open_job = work;
        pool.posted++;
        for (int i = 1; i < work->workers; i++)
            pthread_cond_signal(&pool.job_posted);
    }
    pthread_mutex_unlock(&pool.lock);
    return is_free;
}

static void finish(void) {
    pthread_mutex_lock(&pool.lock);
    pool.open_job = NULL;
    while (pool.working)
        await_change(&pool.working, pool.working, &pool.helpers_left, SPIN_NANOSECONDS);
    pool.is_busy = false;
    pthread_mutex_unlock(&pool.lock);
}

static void run_job(int workers, int shares, int64_t count, int64_t grain, owk_task *task,
                    void *context) {
    if (workers > 1 && count > grain) {
        const int64_t step = owk_ceil_div(count, (int64_t)workers * RANGES_PER_WORKER);
        job work = {task, context, count, owk_round_up(step, grain), workers, .joined = 1};
        work.shares = shares;
        work.ranges_per_share = (int)owk_ceil_div(owk_ceil_div(count, work.step), work.shares);
        fegetenv(&work.float_modes);
        if (post(&work)) {
            work_on(&work, 0);
            finish();
            return;
        }
    }
    if (count > 0)
        task(context, 0, count, 0);
}

void owk_parallel(int workers, int64_t count, int64_t grain, owk_task *task, void *context) {
    run_job(workers, 1, count, grain, task, context);
}

void owk_parallel_in_shares(int workers, int64_t count, int64_t grain, owk_task *task,
                            void *context) {
    run_job(workers, (int)owk_min(workers, MOST_SHARES), count, grain, task, context);
}

static void forget_helpers(void) {
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.job_posted, NULL);
    pthread_cond_init(&pool.helpers_left, NULL);
    pool.helper_count = 0;
    pool.working = 0;
    pool.open_job = NULL;
    pool.is_busy = false;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_helpers);
}

__attribute__((destructor)) static void stop_helpers(void) {
    pthread_mutex_lock(&pool.lock);
    pool.is_stopping = true;
    pool.posted++;
    pthread_cond_broadcast(&pool.job_posted);
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < pool.helper_count; i++)
        pthread_join(pool.helpers[i], NULL);
}
