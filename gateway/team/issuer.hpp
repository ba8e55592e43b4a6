#pragma once

#include <memory>
#include <mutex>

#include "gateway/team/authenticator.hpp"
#include "gateway/team/token.hpp"
#include "mcp/http/client.hpp"

namespace autogate::team {

/// An identity provider's metadata and rotating keys. The tasks run on the executor that it was
/// made for; the rest is callable from any thread.
class Issuer {
 public:
  struct Published {
    SignIn sign_in;
    KeySet keys;
    boost::json::object key_document;
  };

  Issuer(const mcp::Executor& home, config::Oidc oidc);

  [[nodiscard]] const config::Oidc& oidc() const { return oidc_; }
  /// Null until the provider has been reached. The same until its keys change.
  [[nodiscard]] std::shared_ptr<const Published> published() const;

  mcp::Task<> refresh_if_due(std::stop_token stop);
  /// For a token whose key is unknown. Anybody can send one, so these refreshes are rationed.
  mcp::Task<> refresh_on_demand();

 private:
  mcp::Task<> refresh(std::stop_token stop);
  mcp::Task<mcp::Result<Published>> fetch(std::stop_token stop);
  mcp::Task<mcp::Result<boost::json::object>> fetch_metadata(std::stop_token stop);
  mcp::Task<mcp::Result<boost::json::object>> fetch_object(std::string url, std::stop_token stop);

  const config::Oidc oidc_;
  mcp::http::Client http_;
  bool fetching_ = false;
  mcp::Signal fetched_;
  mcp::Deadline due_;
  mcp::Deadline ration_restored_;
  std::string problem_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Published> published_;
};

}  // namespace autogate::team
