#include "gateway/routing/resources.hpp"

#include <gmock/gmock.h>

namespace autogate::routing {
namespace {

TEST(FilesNamedBy, FindsTheFileInEverySpelling) {
  for (const char* uri :
       {"file:///p/.env", "FILE:///p/.env", "file:/p/.env", "file://localhost/p/.env",
        "file:///p/%2Eenv", "file:///p%2f.env", "file:///p/.env?raw#top", " file:///p/.e\tnv",
        "file:\\\\\\p\\.env", "/p/.env"}) {
    EXPECT_THAT(files_named_by(uri), testing::Contains("/p/.env")) << uri;
  }
}

TEST(FilesNamedBy, TakesAHostAsAFolderToo) {
  EXPECT_THAT(files_named_by("file://secrets/key"), testing::Contains("secrets/key"));
}

TEST(FilesNamedBy, LeavesOtherSchemesAlone) {
  EXPECT_THAT(files_named_by("note://p/.env"), testing::IsEmpty());
}

}  // namespace
}  // namespace autogate::routing
