#include "mcp/crypto.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp {
namespace {

TEST(Crypto, MatchesThePublishedVectors) {
  EXPECT_EQ(to_hex(sha256("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(to_hex(hmac_sha256("Jefe", "what do ya want for nothing?")),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  EXPECT_EQ(to_base64("fooba"), "Zm9vYmE=");
}

TEST(Crypto, Base64ComesBackAndHasOneSpelling) {
  std::string bytes;
  for (int count = 0; count < 256; bytes += static_cast<char>(255 - count++)) {
    ASSERT_EQ(from_base64(to_base64(bytes)), bytes);
    ASSERT_EQ(from_base64url(to_base64url(bytes)), bytes);
  }
  for (const char* text : {"Zg", "Zh==", "Z===", "====", "Zg==Zg==", "Zm9v    ", "Zm!v"}) {
    EXPECT_FALSE(from_base64(text)) << text;
  }
}

}  // namespace
}  // namespace autogate::mcp
