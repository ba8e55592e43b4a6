#include "mcp/http/inbound/origin_check.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp::http::inbound {
namespace {

TEST(OriginCheck, LetsInOnlyOwnAndListedNames) {
  const ServerOptions options{.allowed_hosts = {"gate.example"},
                              .allowed_origins = {"https://app.example/"}};
  const std::vector<std::tuple<const char*, const char*, bool>> cases = {
      {"localhost:8740", nullptr, true},
      {"[::1]:8740", "http://localhost:8740", true},
      {"192.0.2.1:8740", "http://192.0.2.1:8740", true},
      {"GATE.example", "https://gate.example", true},
      {"gate.example", "https://app.example", true},
      {"other.example", nullptr, false},
      {"other.example", "http://other.example", false},
      {"127.0.0.1.other.example", nullptr, false},
      {"localhost:8740", "http://localhost:3000", false},
      {"localhost:8740", "http://localhost.other.example:8740", false},
      {"localhost:8740", "null", false},
      {"gate.example", "http://app.example", false},
  };
  for (const auto& [host, origin, admitted] : cases) {
    Headers headers = {{"host", host}};
    if (origin != nullptr) headers.emplace_back("origin", origin);
    EXPECT_EQ(!forbidden(headers, options), admitted) << host << " " << headers.back().second;
  }
}

}  // namespace
}  // namespace autogate::mcp::http::inbound
