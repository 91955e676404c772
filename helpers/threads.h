/* The process's one team of OpenMP threads. One caller holds it at a time and the others work
 * alone, so many calling threads never oversubscribe the machine. */
#ifndef ND_HELPERS_THREADS_H
#define ND_HELPERS_THREADS_H

#include "nd4c/nd4c.h"

/* Loads the OpenMP runtime, and says whether there is one. Without it all work is done by its
 * caller. Call it before loading a library that would load the runtime with other settings. */
bool nd_threads_start(void);

/* An address inside the runtime that nd_threads_start() has loaded. */
const void *nd_threads_library(void);

/* Takes the team if `work`, in simple operations on one element, pays for waking it and it is free.
 * Returns the number of threads to use, which it has also made OpenMP's number for this thread, so
 * that a vendor library follows it. Pass that number to nd_team_release(). */
int nd_team_acquire(double work);
void nd_team_release(int threads);

/* Does items [first, last). A thread may be given several such runs. */
typedef void nd_task(void *context, int64_t first, int64_t last);

/* Shares `count` items among the `threads` that nd_team_acquire() gave. */
void nd_team_share(int threads, int64_t count, nd_task *task, void *context);

/* Does items [first, last) of one round. */
typedef void nd_round_task(void *context, int64_t round, int64_t first, int64_t last);

/* Shares the same items in each of some rounds, and finishes a round before it begins the next. The
 * team is woken once, and a thread keeps its items unless it falls behind. */
void nd_team_share_rounds(int threads, int64_t rounds, int64_t count, nd_round_task *task,
                          void *context);

/* Shares `count` items, `work` in all, among the team. Results must not depend on the shares. */
void nd_parallel_for(int64_t count, double work, nd_task *task, void *context);

#endif
