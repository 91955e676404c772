/* A command that comes a second time is recorded, so a run ends wherever something changes at every
 * step, such as an updater's rate. Runs are found by their first command. */
#include "helpers/commands.h"

#include "helpers/cache.h"
#include "helpers/capture.h"
#include "helpers/gpu.h"
#include "helpers/settings.h"
#include "helpers/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUNS = 512,
    FEWEST_COMMANDS = 4, /* that are slower to launch than a graph */
    MOST_COMMANDS = 24,  /* since the GPU waits for the last before it starts on the first */
    REPEATS_BEFORE_CAPTURE = 2,
    REPLAYS_FOR_A_CAPTURE = 8, /* beyond the first RUNS / 2, captures must have repaid their cost */
    STALE = 1 << 16,           /* commands, after which an unused run gives way to another */
    SEEN_BITS = 1 << 20,
    MOST_SEEN = SEEN_BITS / 32
};

/* In a run, each is followed by its arguments, padded to whole words. */
typedef struct header {
    nd_command *command;
    size_t size;
} header;

typedef struct run {
    char *bytes;
    size_t size;
    int count;
    int repeats;
    int64_t last_used;
    nd_capture *capture;
} run;

typedef struct history {
    run runs[RUNS];
    uint64_t seen[SEEN_BITS / 64]; /* a bit for the hash of each recent command */
    int seen_count;
} history;

typedef struct stream {
    pthread_mutex_t lock;
    history *past; /* NULL until it is needed */
    run *current;  /* which is being recorded or followed */
    size_t offset; /* the bytes of its commands that have come */
    int position;  /* and their number */
    bool recording;
    bool broken;
    nd_device device;
    int suspensions;
    int64_t clock;
    int64_t captures;
    int64_t replays;
} stream;

static stream streams[ND_MAX_DEVICES];

/* The thread is running or capturing commands, whose own calls of this file pass straight through.
 */
static _Thread_local bool inside;

__attribute__((constructor)) static void start_streams(void) {
    for (int device = 0; device < ND_MAX_DEVICES; device++) {
        pthread_mutex_init(&streams[device].lock, NULL);
        streams[device].device = device;
    }
}

static void enter(stream *s) {
    pthread_mutex_lock(&s->lock);
    inside = true;
}

static nd_status leave(stream *s) {
    bool broken = s->broken;
    inside = false;
    pthread_mutex_unlock(&s->lock);
    return broken ? nd_fail(ND_DEVICE_ERROR, "%s failed to launch work that it had run before",
                            nd_device_name(s->device).text)
                  : ND_OK;
}

/* ---- Runs ---- */

static size_t stored_size(const header *head) {
    return sizeof *head + (head->size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
}

static bool is_at(const run *known, size_t offset, const header *head, const void *arguments) {
    return offset < known->size && memcmp(known->bytes + offset, head, sizeof *head) == 0 &&
           memcmp(known->bytes + offset + sizeof *head, arguments, head->size) == 0;
}

static bool append(run *growing, const header *head, const void *arguments) {
    char *bytes = realloc(growing->bytes, growing->size + stored_size(head));
    if (bytes == NULL) {
        return false;
    }
    memcpy(bytes + growing->size, head, sizeof *head);
    memcpy(bytes + growing->size + sizeof *head, arguments, head->size);
    growing->bytes = bytes;
    growing->size += stored_size(head);
    growing->count++;
    return true;
}

static nd_status launch_each(nd_device device, const run *known) {
    for (size_t offset = 0; offset < known->size;) {
        const header *head = (const header *)(known->bytes + offset);
        ND_TRY(head->command(device, head + 1));
        offset += stored_size(head);
    }
    return ND_OK;
}

static void forget(run *known) {
    nd_capture_free(known->capture);
    free(known->bytes);
    *known = (run){0};
}

/* ---- The current run ---- */

/* Makes it end where it has got to. */
static void cut_short(stream *s) {
    run *current = s->current;
    if (current == NULL) {
        return;
    }
    s->current = NULL;
    current->count = s->position;
    current->size = s->offset;
    current->repeats = 0;
    if (current->capture != NULL) {
        s->broken |= launch_each(s->device, current) != ND_OK;
        nd_capture_free(current->capture);
        current->capture = NULL;
    }
    if (current->count < FEWEST_COMMANDS) {
        forget(current);
    }
}

/* A run that cannot be captured is not tried again. */
static void complete(stream *s) {
    run *current = s->current;
    s->current = NULL;
    if (current->capture != NULL) {
        s->broken |= nd_capture_replay(current->capture) != ND_OK;
        s->replays++;
    } else if (current->repeats < REPEATS_BEFORE_CAPTURE &&
               s->captures < RUNS / 2 + s->replays / REPLAYS_FOR_A_CAPTURE &&
               ++current->repeats == REPEATS_BEFORE_CAPTURE) {
        s->captures++;
        if (nd_capture_begin(s->device) == ND_OK) {
            nd_capture_end(launch_each(s->device, current), &current->capture);
        }
    }
}

static void begin(stream *s, run *next, bool recording) {
    cut_short(s);
    s->current = next;
    s->recording = recording;
    s->position = 0;
    s->offset = 0;
    next->last_used = s->clock;
}

static bool was_seen(history *past, uint64_t hash) {
    uint64_t *word = &past->seen[hash % SEEN_BITS / 64];
    uint64_t bit = (uint64_t)1 << hash % 64;
    if (*word & bit) {
        return true;
    }
    if (++past->seen_count == MOST_SEEN) {
        memset(past->seen, 0, sizeof past->seen);
        past->seen_count = 0;
    }
    *word |= bit;
    return false;
}

/* Makes current a run whose next command this is, or else none. */
static void find_run(stream *s, const header *head, const void *arguments) {
    if (s->current != NULL && !s->recording) {
        if (is_at(s->current, s->offset, head, arguments)) {
            return;
        }
        cut_short(s);
    }
    uint64_t hash = nd_hash_bytes(arguments, head->size);
    run *place = &s->past->runs[hash / SEEN_BITS % RUNS];
    if (place != s->current && is_at(place, 0, head, arguments)) {
        begin(s, place, false);
        return;
    }
    bool recurs = was_seen(s->past, hash);
    if (recurs && s->current == NULL &&
        (place->count == 0 || s->clock - place->last_used > STALE)) {
        forget(place);
        begin(s, place, true);
    }
    if (s->current != NULL && !(recurs && append(s->current, head, arguments))) {
        cut_short(s);
    }
}

/* Says whether a graph stands for the command. */
static bool hold_back(stream *s, const header *head, const void *arguments) {
    s->past = s->past != NULL ? s->past : calloc(1, sizeof *s->past);
    if (s->past == NULL || s->suspensions > 0) {
        return false;
    }
    s->clock++;
    find_run(s, head, arguments);
    if (s->current == NULL) {
        return false;
    }
    bool held = s->current->capture != NULL;
    s->position++;
    s->offset += stored_size(head);
    if (s->recording && s->position == MOST_COMMANDS) {
        cut_short(s);
    } else if (!s->recording && s->position == s->current->count) {
        complete(s);
    }
    return held;
}

/* So that a command that has failed is never held back. */
static void forget_all(stream *s) {
    cut_short(s);
    for (int index = 0; s->past != NULL && index < RUNS; index++) {
        forget(&s->past->runs[index]);
    }
    free(s->past);
    s->past = NULL;
}

/* ---- The interface ---- */

nd_status nd_commands_issue(nd_device device, nd_command *command, const void *arguments,
                            size_t size) {
    if (inside) {
        return command(device, arguments);
    }
    stream *s = &streams[device];
    enter(s);
    bool held = hold_back(s, &(header){command, size}, arguments);
    ND_TRY(leave(s));
    if (held) {
        return ND_OK;
    }
    inside = true; /* but without the lock, since it may have to compile */
    nd_status status = command(device, arguments);
    inside = false;
    if (status != ND_OK && nd_capture_stream(device) == NULL) {
        enter(s);
        forget_all(s);
        leave(s);
    }
    return status;
}

static nd_status submit_and_suspend(nd_device device, int change) {
    if (inside) {
        return ND_OK;
    }
    stream *s = &streams[device];
    enter(s);
    cut_short(s);
    s->suspensions += s->broken ? 0 : change;
    return leave(s);
}

nd_status nd_commands_submit(nd_device device) {
    return submit_and_suspend(device, 0);
}

nd_status nd_commands_suspend(nd_device device) {
    return submit_and_suspend(device, 1);
}

void nd_commands_resume(nd_device device) {
    submit_and_suspend(device, -1);
}

int64_t nd_commands_replayed(nd_device device) {
    enter(&streams[device]);
    int64_t replays = streams[device].replays;
    leave(&streams[device]);
    return replays;
}
