/* A slab holds blocks of one size after its header. It is aligned to its own size, so a block's
 * address leads to it, and it goes back to the system with its last block. */
#include "helpers/slabs.h"

#include "helpers/system.h"

#include <stdint.h>

enum {
    SLAB_SIZE = 32 << 10
};

typedef struct slab {
    struct slab *next;
    struct slab **link; /* what points to it among those with room */
    void *first_free;   /* each free block starts with the address of the next */
    size_t taken;
} slab;

static slab *with_room[ND_SLAB_LARGEST / ND_SLAB_UNIT + 1];

static void list(slab *added, size_t size) {
    added->link = &with_room[size / ND_SLAB_UNIT];
    added->next = *added->link;
    if (added->next != NULL) {
        added->next->link = &added->next;
    }
    *added->link = added;
}

static void unlist(slab *removed) {
    *removed->link = removed->next;
    if (removed->next != NULL) {
        removed->next->link = removed->link;
    }
}

static void push_free(slab *owner, void *block) {
    *(void **)block = owner->first_free;
    owner->first_free = block;
}

static slab *make_slab(size_t size) {
    slab *made = nd_system_allocate_aligned(SLAB_SIZE, SLAB_SIZE);
    if (made == NULL) {
        return NULL;
    }
    *made = (slab){0};
    size_t offset = SLAB_SIZE - (SLAB_SIZE - ND_SLAB_UNIT) % size;
    do {
        offset -= size;
        push_free(made, (char *)made + offset);
    } while (offset > ND_SLAB_UNIT);
    list(made, size);
    return made;
}

void *nd_slab_take(size_t size) {
    slab *from = with_room[size / ND_SLAB_UNIT];
    from = from != NULL ? from : make_slab(size);
    if (from == NULL) {
        return NULL;
    }
    void *block = from->first_free;
    from->first_free = *(void **)block;
    from->taken++;
    if (from->first_free == NULL) {
        unlist(from);
    }
    return block;
}

void nd_slab_return(size_t size, void *block) {
    slab *owner = (slab *)((char *)block - (uintptr_t)block % SLAB_SIZE);
    if (owner->first_free == NULL) {
        list(owner, size);
    }
    push_free(owner, block);
    if (--owner->taken == 0) {
        unlist(owner);
        nd_system_free(owner);
    }
}
