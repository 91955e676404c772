/* Turns a group of fused nodes into the program of a loop. */
#ifndef ND_LIBND4J_PROGRAM_H
#define ND_LIBND4J_PROGRAM_H

#include "libnd4j/fusion.h"

/* Fills in the loop, all but its operands' data. `stored` says which of the views that the group
 * writes must reach memory. `views` receives the view behind each operand, or NULL for the index of
 * rows. Every value is rounded to its array's type before it is used again, so the bits are those
 * of the members run one by one.
 */
void nd_program_build(const nd_group *group, const bool *stored, nd_loop *loop,
                      const nd_group_view **views);

#endif
