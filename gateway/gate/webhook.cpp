#include "gateway/gate/webhook.hpp"

#include <boost/json/serialize.hpp>

#include "gateway/gate/wording.hpp"
#include "mcp/crypto.hpp"
#include "mcp/log.hpp"
#include "policy/text.hpp"

namespace autogate::gate {
namespace {

constexpr std::size_t webhook_argument_bytes = 1'500;
constexpr std::chrono::seconds webhook_timeout{10};

/// A code block in Slack's markup, in which nothing is a link or a mention.
std::string slack_block(std::string_view text) {
  std::string block = "```\n";
  for (const char letter : text) {
    switch (letter) {
      case '&':
        block += "&amp;";
        break;
      case '<':
        block += "&lt;";
        break;
      case '>':
        block += "&gt;";
        break;
      case '`':  // Slack has no escape for it.
        block += "\\u0060";
        break;
      default:
        block += letter;
    }
  }
  return block + "```";
}

std::string webhook_body(const config::Settings& settings, const store::Approval& approval) {
  const std::string link =
      settings.public_url.empty() ? "" : settings.public_url + "/#/approvals/" + approval.id;
  const std::string call = policy::printable(approval.conversation.principal + " calls " +
                                             approval.server + ' ' + approval.tool);
  const std::string text =
      "autogate: a call needs approval.\n" +
      slack_block(call + '\n' + argument_lines(approval, webhook_argument_bytes) + approval.reason +
                  '\n') +
      '\n' + (link.empty() ? "Run `autogate approve " + approval.id + '`' : link);

  boost::json::object about{{"id", approval.id}, {"cause", approval.cause}};
  if (!link.empty()) about["url"] = link;
  return boost::json::serialize(boost::json::object{
      {"text", text}, {"unfurl_links", false}, {"unfurl_media", false}, {"approval", about}});
}

mcp::http::Request signed_request(const config::Approvals& settings, std::string body) {
  const std::string now = std::to_string(std::time(nullptr));
  // Both ends know the URL, and services such as Slack treat it as the secret.
  const std::string& key =
      settings.webhook_secret.empty() ? settings.webhook : settings.webhook_secret;
  const std::string signature = mcp::to_hex(mcp::hmac_sha256(key, now + '.' + body));
  return {.method = "POST",
          .target = settings.webhook,
          .headers = {{"Content-Type", "application/json"},
                      {"X-Autogate-Timestamp", now},
                      {"X-Autogate-Signature", "sha256=" + signature}},
          .body = std::move(body)};
}

}  // namespace

Task<> call_webhook(std::shared_ptr<mcp::http::Client> http,
                    std::shared_ptr<const config::Settings> settings, store::Approval approval) {
  mcp::http::Request request =
      signed_request(settings->approvals, webhook_body(*settings, approval));
  mcp::http::FetchOptions options{.deadline = mcp::Clock::now() + webhook_timeout};
  const auto response = co_await http->fetch(std::move(request), std::move(options));
  // The failure's own text could show the URL, which is a secret.
  if (!response) {
    log::warn("approvals.webhook could not be reached for approval " + approval.id);
  } else if (response->status / 100 != 2) {
    log::warn("approvals.webhook answered " + std::to_string(response->status) + " for approval " +
              approval.id);
  }
}

}  // namespace autogate::gate
