#include "mcp/upstream/remote_server.hpp"

namespace autogate::mcp::upstream {

RemoteServer::RemoteServer(std::shared_ptr<Context> context, http::Url url)
    : context_(std::move(context)),
      remote_(std::get<Remote>(context_->options.target)),
      url_(std::move(url)) {
  if (!http::find_header(remote_.headers, "Authorization") && url_.credentials.empty()) {
    credentials_.emplace(oauth::Party{context_->http, url_, remote_.ca_file, remote_.oauth});
  }
}

http::FetchOptions RemoteServer::options(std::stop_token stop, Deadline deadline) const {
  return {.deadline = deadline, .stop = std::move(stop), .ca_file = remote_.ca_file};
}

Task<http::Opened> RemoteServer::open(std::string_view method, const http::Url& url,
                                      http::Headers headers, std::string_view body,
                                      const http::FetchOptions& options) {
  constexpr int most_redirects = 3;
  for (const auto& header : remote_.headers) {
    if (!http::find_header(headers, header.first)) headers.push_back(header);
  }
  if (credentials_ && credentials_->is_due()) co_await credentials_->prepare();

  std::optional<http::Url> moved;
  bool renewed = false;
  for (int redirects = 0;;) {
    const http::Url& target = moved ? *moved : url;
    const std::string token = credentials_ ? credentials_->token() : "";
    if (!token.empty()) headers.emplace_back("Authorization", "Bearer " + token);
    http::Opened opened = co_await context_->http->open(method, target, headers, body, options);
    if (!token.empty()) headers.pop_back();
    if (!opened) {
      co_return http::SendFailure{"failed: " + opened.error().message,
                                  opened.error().may_have_arrived};
    }
    if (auto next = redirect_of(*opened, target); next && ++redirects <= most_redirects) {
      opened->discard_rest();
      moved = std::move(next);
      continue;
    }
    if (opened->status() != 401 && opened->status() != 403) co_return opened;

    const oauth::Challenge challenge = oauth::challenge_in(opened->headers());
    if (opened->status() == 403 || !credentials_ || std::exchange(renewed, true)) {
      co_return denial(opened->status(), challenge);
    }
    const std::optional<Failure> failure = co_await credentials_->renew(token, challenge);
    if (failure) co_return http::SendFailure{denial(401, challenge).message + failure->message};
  }
}

std::optional<http::Url> RemoteServer::redirect_of(const http::ResponseStream& response,
                                                   const http::Url& from) const {
  if (response.status() != 307 && response.status() != 308) return std::nullopt;
  const auto location = http::find_header(response.headers(), "Location");
  if (!location) return std::nullopt;
  Result<http::Url> next = from.resolve(*location);
  if (!next || next->origin != url_.origin) return std::nullopt;
  return std::move(*next);
}

http::SendFailure RemoteServer::denial(unsigned status, const oauth::Challenge& challenge) const {
  const std::string code = " (HTTP " + std::to_string(status) + ")";
  if (!credentials_ || remote_.oauth.client_credentials) {
    return {"refused the credentials in the settings" + code};
  }
  const std::string login = ": run `autogate login " + context_->options.name;
  if (status == 401) {
    return {"needs you to sign in" + code + login + "` (add `--url URL` if no settings name it)"};
  }
  if (challenge.error != "insufficient_scope") return {"denied access" + code};
  std::string scopes;
  for (const std::string& scope : challenge.scopes) {
    if (oauth::is_plain_scope(scope)) scopes += " --scope " + scope;
  }
  return {"needs wider access" + code + login + scopes + "`"};
}

bool is_event_stream(const http::ResponseStream& response) {
  constexpr std::string_view type = "text/event-stream";
  const std::string_view given = http::find_header(response.headers(), "Content-Type").value_or("");
  return http::same_name(given.substr(0, type.size()), type);
}

}  // namespace autogate::mcp::upstream
