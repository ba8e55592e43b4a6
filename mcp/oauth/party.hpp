#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mcp/http/client.hpp"

namespace autogate::mcp {

struct OAuthClient {
  std::string client_id;
  std::string client_secret;
  std::vector<std::string> scopes;
  bool client_credentials = false;
  std::string token_directory;  ///< Where a login keeps its tokens.
};

namespace oauth {

/// We, as the OAuth client of one server.
struct Party {
  std::shared_ptr<http::Client> http;
  http::Url server;
  std::string ca_file;
  OAuthClient client;
};

}  // namespace oauth
}  // namespace autogate::mcp
