/* The ways in which an update meets the element that it is scattered to. */
#ifndef ND_LOOPS_BODIES_COMBINER_H
#define ND_LOOPS_BODIES_COMBINER_H

typedef enum nd_combiner {
    ND_SCATTER_ASSIGN,
    ND_SCATTER_ADD,
    ND_SCATTER_SUBTRACT,
    ND_SCATTER_MULTIPLY,
    ND_SCATTER_DIVIDE,
    ND_SCATTER_REVERSE_SUBTRACT, /* the update less the element */
    ND_SCATTER_REVERSE_DIVIDE,
    ND_SCATTER_MAXIMUM,
    ND_SCATTER_MINIMUM
} nd_combiner;

#endif
