// The store of compiled kernels gives back the right bytes or nothing.
#include "temporary_cache.hpp"

#include <fstream>
#include <optional>
#include <thread>

extern "C" {
#include "helpers/cache.h"
#include "loops/cuda/disk_cache.h"
}

namespace {

void put(const std::string &key, const std::string &bytes) {
    nd_disk_cache_write(key.data(), key.size(), bytes.data(), bytes.size());
}

std::optional<std::string> get(const std::string &key) {
    size_t size = 0;
    char *bytes = nd_disk_cache_read(key.data(), key.size(), &size);
    if (bytes == nullptr) {
        return std::nullopt;
    }
    std::string copy(bytes, size);
    free(bytes);
    return copy;
}

TEST(DiskCache, GivesBackWhatAKeyStored) {
    TemporaryCache cache;
    put("first", "one");
    put("second", "two");
    EXPECT_EQ(get("first"), "one");
    EXPECT_EQ(get("second"), "two");
    EXPECT_EQ(get("third"), std::nullopt);
}

TEST(DiskCache, MissesAFileThatIsDamagedOrCutShortAnywhere) {
    TemporaryCache cache;
    put("key", "machine code");
    std::filesystem::path path = cache.files().at(0);
    auto size = std::streamoff(std::filesystem::file_size(path));
    for (std::streamoff position = 0; position < size; position++) {
        put("key", "machine code");
        std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
        char damaged = char(file.seekg(position).get() ^ 0x40);
        file.seekp(position).put(damaged).flush();
        EXPECT_EQ(get("key"), std::nullopt) << position;

        put("key", "machine code");
        EXPECT_EQ(get("key"), "machine code");
        std::filesystem::resize_file(path, position);
        EXPECT_EQ(get("key"), std::nullopt) << position;
    }
}

TEST(DiskCache, MissesWhereItCannotWrite) {
    TemporaryCache cache;
    std::ofstream(cache.folder + "/kernels") << "a file is in the folder's place";
    put("key", "bytes");
    EXPECT_EQ(get("key"), std::nullopt);
}

TEST(DiskCache, AReaderNeverSeesHalfAWrite) {
    TemporaryCache cache;
    std::string bytes(100000, 'x');
    put("key", bytes);
    auto writeAndRead = [&] {
        for (int round = 0; round < 50; round++) {
            put("key", bytes);
            EXPECT_TRUE(get("key") == bytes);
        }
    };
    std::thread other(writeAndRead);
    writeAndRead();
    other.join();
    EXPECT_EQ(cache.files().size(), 1U);
}

TEST(DiskCache, AFolderStopsGrowing) {
    TemporaryCache cache;
    for (int number = 0, written = 0; written < 50; number++) {
        std::string key = std::to_string(number);
        if (nd_hash_bytes(key.data(), key.size()) >> 56 == 0) {
            put(key, "bytes");
            EXPECT_EQ(get(key), "bytes");
            written++;
        }
    }
    EXPECT_EQ(cache.files().size(), 32U);
}

} // namespace
