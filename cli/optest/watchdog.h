/* Names the call that crashes the process or does not end. */
#ifndef OPTEST_WATCHDOG_H
#define OPTEST_WATCHDOG_H

#include <stddef.h>

/* Until watchdog_stop(), a fatal signal prints `call` before it takes its course, and too much
 * processor time prints it and ends the process. `call` must last that long. */
void watchdog_start(const char *call);
void watchdog_stop(void);

/* The most memory that the process has held, in bytes. */
size_t watchdog_peak_memory(void);

#endif
