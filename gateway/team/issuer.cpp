#include "gateway/team/issuer.hpp"

#include <boost/json/parse.hpp>

#include "mcp/log.hpp"

namespace autogate::team {
namespace {

constexpr std::chrono::seconds key_lifetime{300};
constexpr std::chrono::seconds key_retry{10};
constexpr std::chrono::seconds issuer_patience{5};
constexpr std::chrono::seconds demand_interval{5};
constexpr int demand_burst = 4;

}  // namespace

Issuer::Issuer(const mcp::Executor& home, config::Oidc oidc)
    : oidc_(std::move(oidc)), http_(home) {}

std::shared_ptr<const Issuer::Published> Issuer::published() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

mcp::Task<> Issuer::refresh_if_due(std::stop_token stop) {
  if (mcp::Clock::now() >= due_) co_await refresh(stop);
}

mcp::Task<> Issuer::refresh_on_demand() {
  if (!fetching_) {
    const mcp::Deadline now = mcp::Clock::now();
    const mcp::Deadline restored = std::max(ration_restored_, now) + demand_interval;
    if (restored > now + demand_interval * demand_burst) co_return;
    ration_restored_ = restored;
  }
  co_await refresh(std::stop_token());
}

mcp::Task<> Issuer::refresh(std::stop_token stop) {
  if (fetching_) {
    co_await fetched_.wait(stop);
    co_return;
  }
  fetching_ = true;
  fetched_.reset();
  mcp::Result<Published> fresh = co_await fetch(stop);
  fetching_ = false;
  fetched_.raise();

  const std::string problem = fresh ? "" : fresh.error().message;
  if (!fresh && problem != problem_ && !stop.stop_requested()) {
    log::warn("cannot get the keys of the issuer " + oidc_.issuer + ": " + problem);
  }
  problem_ = problem;
  const std::lock_guard lock(mutex_);
  if (fresh && (!published_ || published_->key_document != fresh->key_document)) {
    published_ = std::make_shared<const Published>(std::move(*fresh));
  }
  if (published_) due_ = mcp::Clock::now() + (fresh ? key_lifetime : key_retry);
}

mcp::Task<mcp::Result<Issuer::Published>> Issuer::fetch(std::stop_token stop) {
  SignIn sign_in{.oidc = oidc_};
  std::string keys_url = oidc_.jwks_url;
  if (keys_url.empty() || !oidc_.client_id.empty()) {
    const auto metadata = co_await fetch_metadata(stop);
    if (!metadata) co_return metadata.error();
    if (keys_url.empty()) keys_url = string_member(*metadata, "jwks_uri");
    sign_in.authorization_endpoint = string_member(*metadata, "authorization_endpoint");
    sign_in.token_endpoint = string_member(*metadata, "token_endpoint");
  }
  if (!config::is_secure_url(keys_url)) co_return mcp::Failure{"it names no jwks_uri on HTTPS"};
  const auto document = co_await fetch_object(keys_url, stop);
  if (!document) co_return document.error();
  KeySet keys(*document);
  if (keys.empty()) co_return mcp::Failure{keys_url + " lists no RSA or EC signing key"};
  co_return Published{std::move(sign_in), std::move(keys), *document};
}

mcp::Task<mcp::Result<boost::json::object>> Issuer::fetch_metadata(std::stop_token stop) {
  const std::string issuer(bare_issuer(oidc_.issuer));
  auto metadata = co_await fetch_object(issuer + "/.well-known/openid-configuration", stop);
  if (!metadata) {
    // Plain OAuth puts its well-known name before the issuer's path.
    std::string url = issuer;
    const std::size_t path = std::min(url.find('/', url.find("//") + 2), url.size());
    url.insert(path, "/.well-known/oauth-authorization-server");
    auto plain = co_await fetch_object(url, stop);
    if (!plain) co_return metadata;
    metadata = std::move(plain);
  }
  const std::string named = string_member(*metadata, "issuer");
  if (bare_issuer(named) != issuer) co_return mcp::Failure{"it calls itself \"" + named + "\""};
  co_return metadata;
}

mcp::Task<mcp::Result<boost::json::object>> Issuer::fetch_object(std::string url,
                                                                 std::stop_token stop) {
  mcp::http::Request request{.target = url, .headers = {{"Accept", "application/json"}}};
  mcp::http::FetchOptions options{.deadline = mcp::Clock::now() + issuer_patience,
                                  .stop = stop,
                                  .ca_file = oidc_.ca_file,
                                  .body_limit = std::size_t{1} << 20U};
  const auto answer = co_await http_.fetch(std::move(request), std::move(options));
  if (!answer) co_return answer.error();
  if (answer->status != 200) {
    co_return mcp::Failure{url + " answered HTTP " + std::to_string(answer->status)};
  }
  boost::json::error_code error;
  boost::json::value document = boost::json::parse(answer->body, error);
  if (!document.is_object()) co_return mcp::Failure{url + " answered with no JSON object"};
  co_return std::move(document.get_object());
}

}  // namespace autogate::team
