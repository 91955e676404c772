/* The process's one team of OpenMP threads.
 *
 * The runtime is libgomp, as oneDNN's is, whichever compiler built this file. It is loaded rather
 * than linked because it reads its settings as it loads, and one of them must change. */
#include "helpers/threads.h"

#include "helpers/library.h"
#include "helpers/shape.h"
#include "helpers/system.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* About 10 microseconds of vector arithmetic, which is what waking the team can cost. */
static const double WORK_WORTH_A_TEAM = 100e3;

/* An idle worker spins for about 50 microseconds, which bridges the gaps within a flush. libgomp's
 * own default is milliseconds, and makes a step five times slower when other processes want cores.
 */
static const char SPINS[] = "2000";

enum {
    MOST_SHARES = 256,
    MOST_PIECES = 32,
    LOOKS_BEFORE_YIELDING = 20000, /* some microseconds */
    MOST_WORKERS = 2048,
    LEAST_LEADERS = 16
};

static struct {
    void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
    int (*get_thread_num)(void);
    int (*get_num_threads)(void);
    int (*get_max_threads)(void);
    int (*get_num_procs)(void);
    void (*set_num_threads)(int count);
} openmp;

static bool has_openmp;
static bool places_workers; /* or else the user has told OpenMP where they go */
static atomic_int team_size = 1;
static atomic_flag team_taken = ATOMIC_FLAG_INIT;
static atomic_int leaders;
static pthread_key_t has_led;

static void retire_leader(void *mark) {
    (void)mark;
    leaders--;
}

/* A library that is unloaded must leave no destructor behind. */
__attribute__((destructor)) static void stop_counting_leaders(void) {
    if (has_openmp) {
        pthread_key_delete(has_led);
    }
}

static void load_openmp(void) {
    static const char *const files[] = {"libgomp.so.1", "libgomp-1.dll", NULL};
    static const nd_symbol symbols[] = {{"GOMP_parallel", &openmp.parallel},
                                        {"omp_get_thread_num", &openmp.get_thread_num},
                                        {"omp_get_num_threads", &openmp.get_num_threads},
                                        {"omp_get_max_threads", &openmp.get_max_threads},
                                        {"omp_get_num_procs", &openmp.get_num_procs},
                                        {"omp_set_num_threads", &openmp.set_num_threads}};
    bool ours_to_choose = getenv("GOMP_SPINCOUNT") == NULL && getenv("OMP_WAIT_POLICY") == NULL;
    if (ours_to_choose) {
        nd_system_set_variable("GOMP_SPINCOUNT", SPINS);
    }
    has_openmp = nd_library_load(files, NULL, symbols, sizeof symbols / sizeof *symbols) == ND_OK &&
                 pthread_key_create(&has_led, retire_leader) == 0;
    if (ours_to_choose) {
        nd_system_set_variable("GOMP_SPINCOUNT", NULL);
    }
    places_workers = getenv("OMP_PROC_BIND") == NULL && getenv("OMP_PLACES") == NULL &&
                     getenv("GOMP_CPU_AFFINITY") == NULL;
    team_size = has_openmp ? openmp.get_max_threads() : 1;
}

bool nd_threads_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_openmp);
    return has_openmp;
}

const void *nd_threads_library(void) {
    return openmp.parallel;
}

void nd_set_threads(int count) {
    if (nd_threads_start()) {
        team_size = (int)nd_min(nd_max(count, 1), (int64_t)4 * openmp.get_num_procs());
    }
}

int nd_get_threads(void) {
    nd_threads_start();
    return team_size;
}

static void confine_worker(void *cores) {
    if (openmp.get_thread_num() != 0) {
        nd_system_confine(cores);
    }
}

/* Unless another core is idle, Linux tends to wake a worker on its leader's. The two then take
 * turns, and each spins while it waits for the other. So the workers are kept off that core. */
static void keep_workers_away(int threads) {
    static _Thread_local int cleared_core = -1;
    static _Thread_local int cleared_for;
    int core = nd_system_core();
    nd_cores others;
    if ((core != cleared_core || threads != cleared_for) &&
        nd_system_other_cores(core, threads - 1, &others)) {
        openmp.parallel(confine_worker, &others, (unsigned)threads, 0);
    }
    cleared_core = core;
    cleared_for = threads;
}

/* libgomp keeps workers for each thread that has led a team until that thread exits, and it ends
 * the process if the system refuses it one. So only so many threads may lead. */
static bool may_lead(int threads) {
    if (pthread_getspecific(has_led) != NULL) {
        return true;
    }
    if (++leaders <= nd_max(LEAST_LEADERS, MOST_WORKERS / threads) &&
        pthread_setspecific(has_led, &leaders) == 0) {
        return true;
    }
    leaders--;
    return false;
}

/* The team is used whole or not at all, because libgomp ends the threads that a smaller team leaves
 * over. */
int nd_team_acquire(double work) {
    int threads = nd_get_threads();
    if (threads > 1 &&
        (work < WORK_WORTH_A_TEAM || !may_lead(threads) || atomic_flag_test_and_set(&team_taken))) {
        threads = 1;
    }
    if (has_openmp) {
        openmp.set_num_threads(threads);
    }
    if (threads > 1 && places_workers) {
        keep_workers_away(threads);
    }
    return threads;
}

void nd_team_release(int threads) {
    if (threads > 1) {
        atomic_flag_clear(&team_taken);
    }
}

/* How many pieces of one thread's share have been begun. */
typedef struct share {
    _Alignas(64) atomic_int taken;
} share;

typedef struct shared_task {
    nd_task *task;
    void *context;
    int64_t count;
    int share_count;
    int pieces; /* in each share */
    share *shares;
} shared_task;

static int64_t start_of_piece(const shared_task *shared, int piece) {
    int64_t pieces = (int64_t)shared->share_count * shared->pieces;
    return shared->count / pieces * piece + shared->count % pieces * piece / pieces;
}

/* A thread does its own share first, whose memory its cache may still hold, and then helps the
 * others. So one that wakes late or loses its core holds up only the piece that it has begun. */
static void do_pieces(void *data) {
    const shared_task *shared = data;
    int own = openmp.get_thread_num();
    for (int turn = 0; turn < shared->share_count; turn++) {
        int owner = (own + turn) % shared->share_count;
        atomic_int *taken = &shared->shares[owner].taken;
        for (int piece; *taken < shared->pieces && (piece = (*taken)++) < shared->pieces;) {
            int64_t first = start_of_piece(shared, owner * shared->pieces + piece);
            int64_t last = start_of_piece(shared, owner * shared->pieces + piece + 1);
            if (first < last) {
                shared->task(shared->context, first, last);
            }
        }
    }
}

static void share_out(int threads, int64_t count, double pieces, nd_task *task, void *context) {
    if (threads == 1) {
        task(context, 0, count);
        return;
    }
    share shares[MOST_SHARES];
    shared_task shared = {.task = task,
                          .context = context,
                          .count = count,
                          .share_count = (int)nd_min(threads, MOST_SHARES),
                          .pieces = pieces < MOST_PIECES ? (int)pieces + 1 : MOST_PIECES,
                          .shares = shares};
    for (int i = 0; i < shared.share_count; i++) {
        atomic_init(&shares[i].taken, 0);
    }
    openmp.parallel(do_pieces, &shared, (unsigned)threads, 0);
}

void nd_team_share(int threads, int64_t count, nd_task *task, void *context) {
    share_out(threads, count, 0, task, context);
}

void nd_parallel_for(int64_t count, double work, nd_task *task, void *context) {
    int threads = count > 1 && work >= WORK_WORTH_A_TEAM ? nd_team_acquire(work) : 1;
    share_out(threads, count, work / WORK_WORTH_A_TEAM / threads, task, context);
    nd_team_release(threads);
}

typedef struct counter {
    _Alignas(64) _Atomic int64_t value;
} counter;

typedef struct shared_rounds {
    counter finished; /* shares, of all rounds */
    nd_round_task *task;
    void *context;
    int64_t rounds;
    int64_t count;
    int64_t share_count;
    counter *begun; /* the rounds of each share */
} shared_rounds;

/* Threads wait only for work that has been begun, so one that has no core is not missed. */
static void do_rounds(void *data) {
    shared_rounds *shared = data;
    int own = openmp.get_thread_num();
    int64_t shares = shared->share_count;
    for (int64_t round; (round = shared->finished.value / shares) < shared->rounds;) {
        for (int turn = 0; turn < shares; turn++) {
            int64_t owner = (own + turn) % shares;
            _Atomic int64_t *begun = &shared->begun[owner].value;
            int64_t expected = round;
            if (*begun == round && atomic_compare_exchange_strong(begun, &expected, round + 1)) {
                shared->task(shared->context, round, shared->count * owner / shares,
                             shared->count * (owner + 1) / shares);
                shared->finished.value++;
            }
        }
        for (int64_t looks = 0; shared->finished.value < (round + 1) * shares; looks++) {
            if (looks >= LOOKS_BEFORE_YIELDING) {
                sched_yield();
            }
        }
    }
}

void nd_team_share_rounds(int threads, int64_t rounds, int64_t count, nd_round_task *task,
                          void *context) {
    counter begun[MOST_SHARES];
    shared_rounds shared = {.task = task,
                            .context = context,
                            .rounds = rounds,
                            .count = count,
                            .share_count = nd_min(nd_min(threads, count), MOST_SHARES),
                            .begun = begun};
    for (int i = 0; i < shared.share_count; i++) {
        atomic_init(&begun[i].value, 0);
    }
    if (shared.share_count > 1) {
        openmp.parallel(do_rounds, &shared, (unsigned)threads, 0);
        return;
    }
    for (int64_t round = 0; round < rounds; round++) {
        task(context, round, 0, count);
    }
}
