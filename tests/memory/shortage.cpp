// The linker sends the runtime's allocations here, by its --wrap option.
#include "tests/memory/shortage.hpp"

#include "nd4c/nd4c.h"

#include <cerrno>

extern "C" {
#include "helpers/status.h"
}

namespace {

thread_local nd::Shortage *current = nullptr;
thread_local long heap_requests = 0;

bool is_refused() {
    if (current == nullptr || !current->refuses()) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

bool is_refused_on_heap() {
    heap_requests++;
    return is_refused();
}

} // namespace

long nd::heap_allocations() {
    return heap_requests;
}

nd::Shortage::Shortage(int first, bool lasting) : first_(first), lasting_(lasting) {
    current = this;
}

nd::Shortage::~Shortage() {
    current = nullptr;
}

bool nd::Shortage::refuses() {
    return seen_++ == first_ || (lasting_ && has_struck());
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and LeakSanitizer choose these names.
extern "C" {

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t bytes);
nd_status __real_nd_memory_allocate(nd_device device, size_t bytes, void **block);

// minizip forgets its read buffer if zlib cannot start.
[[gnu::visibility("default")]] const char *__lsan_default_suppressions() {
    return "leak:unzOpenCurrentFile3";
}

void *__wrap_malloc(size_t bytes) {
    return is_refused_on_heap() ? nullptr : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_refused_on_heap() ? nullptr : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t bytes) {
    return is_refused_on_heap() ? nullptr : __real_realloc(block, bytes);
}

nd_status __wrap_nd_memory_allocate(nd_device device, size_t bytes, void **block) {
    if (is_refused()) {
        nd_set_error("cannot allocate %zu bytes", bytes);
        return ND_OUT_OF_MEMORY;
    }
    return __real_nd_memory_allocate(device, bytes, block);
}
}
// NOLINTEND(bugprone-reserved-identifier)
