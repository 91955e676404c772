/* Spares a result its temporary, by making the steps that write it write the caller's output. */
#ifndef ND_LIBND4J_REDIRECTION_H
#define ND_LIBND4J_REDIRECTION_H

#include "libnd4j/call.h"

/* `result` is the whole of a temporary, and `output` has its type and shape. Redirects the call's
 * nodes if none minds the output changing that early, and says whether
 * it did. They may write it whole or piece by piece. */
bool nd_redirect(nd_call *c, nd_value result, nd_value output);

#endif
