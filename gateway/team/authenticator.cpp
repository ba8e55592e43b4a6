#include "gateway/team/authenticator.hpp"

#include "gateway/team/responses.hpp"
#include "mcp/crypto.hpp"
#include "policy/text.hpp"

namespace autogate::team {
namespace {

class OperatorAuthenticator final : public Authenticator {
 public:
  explicit OperatorAuthenticator(std::string token) : token_(std::move(token)) {}

  mcp::Task<Admission> admit(std::string token, std::string /*resource*/) override {
    if (mcp::equal_in_constant_time(token, token_)) co_return Identity{"operator", {}, true};
    co_return responses::challenge(token.empty() ? "" : "invalid_token",
                                   "this needs the token that autogate printed when it started");
  }

  mcp::Task<Admission> admit_id_token(std::string /*token*/) override { return admit("", ""); }
  [[nodiscard]] std::optional<SignIn> sign_in() const override { return std::nullopt; }

 private:
  std::string token_;
};

}  // namespace

std::string make_operator_token() { return mcp::to_hex(mcp::random_bytes(24)); }

std::shared_ptr<Authenticator> operator_authenticator(const std::string& token) {
  return std::make_shared<OperatorAuthenticator>(token);
}

std::string bearer_token(const mcp::http::Headers& headers) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view value = mcp::http::find_header(headers, "Authorization").value_or("");
  if (!policy::equal_ignoring_case(value.substr(0, scheme.size()), scheme)) return "";
  return std::string(policy::trim(value.substr(scheme.size())));
}

}  // namespace autogate::team
