#pragma once

#include <atomic>
#include <mutex>

#include "gateway/team/authenticator.hpp"
#include "gateway/team/issuer.hpp"

namespace autogate::team {

/// The authenticator of `serve`: API keys and OIDC tokens, as the settings now have them.
class Identities final : public Authenticator {
 public:
  /// `home` runs `configure`, `follow` and the requests to the issuer.
  Identities(mcp::Executor home, const config::Auth& auth, const std::string& operator_token);

  /// Once credentials have been required they stay so, whatever later settings say.
  void configure(const config::Auth& auth);
  /// Keeps the issuer's keys fresh until `stop`.
  mcp::Task<> follow(std::stop_token stop);

  [[nodiscard]] bool required() const { return required_; }
  [[nodiscard]] bool has_reached_issuer() const;
  [[nodiscard]] bool is_key(const std::string& principal) const;

  /// The OAuth metadata of the resource at `url`. Empty without an issuer.
  [[nodiscard]] std::optional<boost::json::object> resource_metadata(const std::string& url) const;

  mcp::Task<Admission> admit(std::string token, std::string resource) override;
  mcp::Task<Admission> admit_id_token(std::string token) override;
  [[nodiscard]] std::optional<SignIn> sign_in() const override;

 private:
  /// Replaced whole when the settings change, and the verified tokens with it.
  struct Roster;
  [[nodiscard]] std::shared_ptr<Roster> roster() const;

  const mcp::Executor home_;
  const std::shared_ptr<Authenticator> operator_;
  std::atomic<bool> required_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<Roster> roster_;
};

inline constexpr std::string_view resource_metadata_path = "/.well-known/oauth-protected-resource";

}  // namespace autogate::team
