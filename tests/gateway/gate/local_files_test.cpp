#include "gateway/gate/local_files.hpp"

#include <algorithm>

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "tests/support/scratch.hpp"

namespace autogate::gate {
namespace {

TEST(LocalFiles, ResolveAsTheKernelWould) {
  const test::Scratch scratch;
  scratch.write("a/b/file", "");
  std::filesystem::create_symlink("a/b", scratch.path("deep"));
  std::filesystem::create_symlink(scratch.path("missing/file"), scratch.path("dangling"));
  std::filesystem::create_symlink("loop", scratch.path("loop"));
  const auto resolve = [&](const std::string& name) {
    return local_files().resolve(scratch.path(name));
  };

  EXPECT_EQ(resolve("deep/new/file"), scratch.path("a/b/new/file"));
  EXPECT_EQ(resolve("deep/../x"), scratch.path("a/x"));
  EXPECT_EQ(resolve("missing/../deep"), scratch.path("a/b"));
  EXPECT_EQ(resolve("dangling"), scratch.path("missing/file"));
  EXPECT_EQ(resolve("loop"), std::nullopt);
  EXPECT_EQ(resolve(std::string(5000, 'a')), std::nullopt);
  EXPECT_EQ(resolve(std::string("a\0b", 3)), std::nullopt);
  EXPECT_EQ(local_files().resolve("/proc/self/cwd/file"), std::nullopt);
}

TEST(LocalFiles, ListTypesAndReadOnlyRegularFiles) {
  using Entry = policy::FileSystem::Entry;
  using Type = policy::FileSystem::Type;
  const test::Scratch scratch;
  scratch.write("a/file", "text");
  std::filesystem::create_symlink("a", scratch.path("b"));
  ASSERT_EQ(mkfifo(scratch.path("c").c_str(), 0600), 0);

  std::vector<Entry> entries = local_files().list(scratch.path()).value_or(std::vector<Entry>());
  std::ranges::sort(entries, {}, &Entry::name);
  EXPECT_TRUE(std::ranges::equal(entries, std::array{Type::directory, Type::symlink, Type::other},
                                 {}, &Entry::type));
  EXPECT_FALSE(local_files().list(scratch.path("c")));
  EXPECT_EQ(local_files().read(scratch.path("b/file")), "text");
  EXPECT_EQ(local_files().read(scratch.path("a")), std::nullopt);
  EXPECT_EQ(local_files().read(scratch.path("c")), std::nullopt);
}

}  // namespace
}  // namespace autogate::gate
