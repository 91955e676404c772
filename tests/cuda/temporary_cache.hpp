// Points the kernel cache at an empty folder for as long as it lives.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

class TemporaryCache {
  public:
    std::string folder = testing::TempDir() + "nd4c-cache-XXXXXX";

    TemporaryCache() {
        const char *value = getenv("ND4C_CACHE");
        previous = value != nullptr ? value : "";
        EXPECT_NE(mkdtemp(folder.data()), nullptr);
        setenv("ND4C_CACHE", folder.c_str(), 1);
    }

    ~TemporaryCache() {
        setenv("ND4C_CACHE", previous.c_str(), 1);
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    std::vector<std::filesystem::path> files() const {
        std::vector<std::filesystem::path> found;
        for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
            if (entry.is_regular_file()) {
                found.push_back(entry.path());
            }
        }
        return found;
    }

  private:
    std::string previous;
};
