// A kernel comes back from the cache only if it can be trusted.
#include "engine/cuda/kernel_cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  Cache() { cache.keep("source", "cubin"); }
  ~Cache() override {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  fs::path folder() const { return *fs::directory_iterator(root); }
  fs::path entry() const { return *fs::directory_iterator(folder()); }

  const fs::path root = testing::TempDir() + "lockstep-cache-" + std::to_string(::getpid());
  const KernelCache cache{root, "driver 580"};
};

TEST_F(Cache, ServesOnlyTheSameSourceOnTheSameDriver) {
  EXPECT_EQ(cache.find("source"), "cubin");
  EXPECT_EQ(cache.find("other"), std::nullopt);
  EXPECT_EQ(KernelCache(root, "driver 590").find("source"), std::nullopt);
  EXPECT_EQ(KernelCache("", "driver 580").find("source"), std::nullopt);
}

TEST_F(Cache, ADamagedEntryIsAMiss) {
  fs::resize_file(entry(), fs::file_size(entry()) - 1);
  EXPECT_EQ(cache.find("source"), std::nullopt);
}

TEST_F(Cache, AnEntryUnderAnothersNameIsAMiss) {
  const fs::path first = entry();
  fs::remove(first);
  cache.keep("other", "cubin");
  fs::rename(entry(), first);
  EXPECT_EQ(cache.find("source"), std::nullopt);
}

TEST_F(Cache, AFolderThatOthersCanReachIsNeitherReadNorWritten) {
  EXPECT_EQ(fs::status(folder()).permissions(), fs::perms::owner_all);
  fs::permissions(folder(), fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(cache.find("source"), std::nullopt);
  cache.keep("other", "cubin");
  fs::permissions(folder(), fs::perms::owner_all);
  EXPECT_EQ(cache.find("other"), std::nullopt);
}

TEST_F(Cache, WhatAnotherUserOwnsIsAMiss) {
  if (::geteuid() != 0) GTEST_SKIP() << "needs a second user";
  for (const fs::path& given_away : {entry(), folder()}) {
    ASSERT_EQ(::chown(given_away.c_str(), 1, 1), 0);
    EXPECT_EQ(cache.find("source"), std::nullopt);
    ASSERT_EQ(::chown(given_away.c_str(), 0, 0), 0);
  }
}

TEST_F(Cache, DropsWhatHasGoneLongestWithoutUse) {
  const KernelCache small(root, "driver 580", 2 * fs::file_size(entry()));
  small.keep("idle", "cubin");
  for (const fs::directory_entry& each : fs::directory_iterator(folder()))
    fs::last_write_time(each, each.last_write_time() - std::chrono::hours(1));
  ASSERT_TRUE(small.find("source"));
  small.keep("new", "cubin");
  EXPECT_EQ(small.find("idle"), std::nullopt);
  EXPECT_TRUE(small.find("source") && small.find("new"));
}

}  // namespace
}  // namespace lockstep::test
