/* A group is the nodes that run as one step: maps over one index space, perhaps ending in a
 * reduction, or else a single kernel. On the CPU, more reductions of the same kind may follow. On a
 * GPU, a reduction of rows may be followed by maps of its totals or of whole rows, and by more such
 * reductions. So a softmax or a layer norm in any spelling is one step there.
 *
 * Members need not have one shape, only sizes that can be cut to match, since DL4J reshapes between
 * its steps. Two members may touch the same memory, if one writes it, only through views that give
 * the same element at every point of the group's space. Then running the whole group at each point
 * in turn gives what running each member in turn would. */
#ifndef ND_LIBND4J_FUSION_H
#define ND_LIBND4J_FUSION_H

#include "libnd4j/node.h"

enum {
    ND_MAX_MEMBERS = 48,
    ND_MAX_VIEWS = 64,
    ND_MEMBER_OPERANDS = 4
};

/* A distinct operand of the group. */
typedef struct nd_group_view {
    const nd_node *node; /* where it first appears */
    int operand;
    const nd_storage *storage; /* that operand's, which tells most views apart */
    int reads;
    int writes;
    int last_writer; /* a member's position; -1 for none */
    bool loaded;     /* it is read before any member writes it */
    int64_t strides[ND_MAX_RANK];
} nd_group_view;

typedef struct nd_member {
    nd_node *node;
    int views[ND_MEMBER_OPERANDS]; /* for each operand; -1 for a constant */
    bool shelved;
} nd_member;

typedef struct nd_group {
    int member_count;
    int view_count;
    int constant_count;
    int instruction_count; /* at most */
    bool complete;         /* nothing more can join */
    int fold;              /* the position of the last reduction; -1 for none */
    int64_t row_length;    /* the points that each total folds, where members may use it; or 0 */
    bool keeps_rows;       /* some member has joined after such a reduction */
    int rank;
    int64_t shape[ND_MAX_RANK];
    const nd_array *space;       /* of the last member that has a value at every point */
    int last_order[ND_MAX_RANK]; /* its axes, as they lie in the group's */
    int banded_count; /* where the one member is a band: the members that it stands for */
    const nd_member *banded;
    nd_member members[ND_MAX_MEMBERS];
    nd_group_view views[ND_MAX_VIEWS];
} nd_group;

static inline const nd_node_operand *nd_view_operand(const nd_group_view *view) {
    return &view->node->operands[view->operand];
}

/* Whether a node outside the group, or the host, is going to read what the group writes there. */
static inline bool nd_view_is_awaited(const nd_group_view *view) {
    const nd_usage *usage = nd_view_operand(view)->usage;
    return usage->wanted || usage->updated || usage->reads > view->reads;
}

void nd_group_start(nd_group *group, nd_node *node);

/* Adds the node if the group is open and the node can be fused with it. */
bool nd_group_join(nd_group *group, nd_node *node);

/* Whether the node is independent of an open group, and is a kernel or a smaller loop. Running it
 * first lets later nodes, which may need both, still join the group. */
bool nd_group_may_be_overtaken(const nd_group *group, const nd_node *node);

#endif
