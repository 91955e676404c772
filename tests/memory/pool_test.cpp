// Small blocks come from slabs, and must not overlap however they are taken and freed.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

extern "C" {
#include "helpers/memory.h"
}

namespace {

struct Block {
    unsigned char *start;
    size_t bytes;
    unsigned char mark;
};

Block take(std::mt19937 &random) {
    const size_t bytes = 1 + random() % (random() % 4 == 0 ? 1100 : 128);
    void *start = nullptr;
    nd::check(nd_memory_allocate(ND_CPU, bytes, &start));
    const auto mark = static_cast<unsigned char>(random());
    return {static_cast<unsigned char *>(std::memset(start, mark, bytes)), bytes, mark};
}

bool is_sound(const Block &block) {
    return reinterpret_cast<uintptr_t>(block.start) % 64 == 0 && block.start[0] == block.mark &&
           std::memcmp(block.start, block.start + 1, block.bytes - 1) == 0;
}

// There are more blocks than the pool keeps, so that slabs empty and fill again.
TEST(Pool, SmallBlocksAreAlignedAndKeepTheirBytes) {
    std::mt19937 random(1);
    std::vector<Block> blocks;
    for (const size_t kept : {10000, 100, 0}) {
        while (blocks.size() < 60000) {
            blocks.push_back(take(random));
        }
        EXPECT_TRUE(std::ranges::all_of(blocks, is_sound));
        std::ranges::shuffle(blocks, random);
        for (; blocks.size() > kept; blocks.pop_back()) {
            nd_memory_free(ND_CPU, blocks.back().bytes, blocks.back().start);
        }
    }
}

} // namespace
