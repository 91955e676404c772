/* The process's one team of OpenMP threads. */
#include "helpers/threads.h"

#include "helpers/shape.h"

#include <omp.h>
#include <stdatomic.h>

/* About 10 microseconds of vector arithmetic, which is what waking the team can cost. */
static const double WORK_WORTH_A_TEAM = 100e3;

static atomic_int team_size;
static atomic_flag team_taken = ATOMIC_FLAG_INIT;

void nd_set_threads(int count) {
    team_size = (int)nd_min(nd_max(count, 1), (int64_t)4 * omp_get_num_procs());
}

int nd_get_threads(void) {
    if (team_size == 0) {
        team_size = omp_get_max_threads();
    }
    return team_size;
}

/* The team is used whole or not at all, because libgomp ends the threads that a smaller team leaves
 * over. */
int nd_team_acquire(double work) {
    int threads = nd_get_threads();
    if (threads > 1 && (work < WORK_WORTH_A_TEAM || atomic_flag_test_and_set(&team_taken))) {
        threads = 1;
    }
    omp_set_num_threads(threads);
    return threads;
}

void nd_team_release(int threads) {
    if (threads > 1) {
        atomic_flag_clear(&team_taken);
    }
}

void nd_parallel_for(int64_t count, double work, nd_task *task, void *context) {
    int threads = count > 1 && work >= WORK_WORTH_A_TEAM ? nd_team_acquire(work) : 1;
    if (threads == 1) {
        task(context, 0, count);
        return;
    }
#pragma omp parallel num_threads(threads)
    {
        int64_t share = nd_divide_up(count, omp_get_num_threads());
        int64_t first = share * omp_get_thread_num();
        if (first < count) {
            task(context, first, nd_min(first + share, count));
        }
    }
    nd_team_release(threads);
}
