/* Gives a GPU its launches, and replays each run of them that keeps coming back as one CUDA graph.
 *
 * A training step or an inference repeats its launches byte for byte, addresses included, and each
 * costs the host more than a small kernel costs the GPU. While the commands that arrive are those
 * of a known run, they are held back. Its graph is launched when the last has come. If another
 * comes instead, the held ones are launched as they are, and the run ends there in future. */
#ifndef ND_HELPERS_COMMANDS_H
#define ND_HELPERS_COMMANDS_H

#include "nd4c/nd4c.h"

/* Adds work to the device's stream, which must depend on the arguments alone. It may be called
 * later and by another thread, and takes no memory from the pool. */
typedef nd_status nd_command(nd_device device, const void *arguments);

/* `arguments` are plain bytes, aligned to 8, with zero padding. Only a command that has succeeded
 * before is held back. Should it then fail, the device fails from there on. */
nd_status nd_commands_issue(nd_device device, nd_command *command, const void *arguments,
                            size_t size);

/* Launches what is held back. It must come before any other use of the stream. */
nd_status nd_commands_submit(nd_device device);

/* The same, and nothing is held back until nd_commands_resume(). A thread calls this before it
 * takes a lock that commands need. */
nd_status nd_commands_suspend(nd_device device);
void nd_commands_resume(nd_device device);

/* How many graphs have been launched in place of commands. */
int64_t nd_commands_replayed(nd_device device);

#endif
