#include "gateway/team/policy_fetch.hpp"

#include "config/policy_copy.hpp"
#include "mcp/http/client.hpp"

namespace autogate::team {
namespace {

mcp::Failure fetch_failure(const std::string& cause) {
  return {"cannot fetch the managed policy: " + cause};
}

}  // namespace

mcp::Task<std::optional<mcp::Failure>> fetch_policy(config::PolicySource source,
                                                    config::Overrides overrides,
                                                    mcp::Clock::duration patience,
                                                    std::stop_token stop) {
  const std::optional<config::PolicyCopy> old = config::read_policy_copy(source);
  mcp::http::Request request{.target = source.url,
                             .headers = {source.headers.begin(), source.headers.end()}};
  if (old && !old->etag.empty()) request.headers.emplace_back("If-None-Match", old->etag);
  mcp::http::FetchOptions options{
      .deadline = mcp::Clock::now() + patience, .stop = stop, .ca_file = source.ca_file};

  mcp::http::Client http(co_await boost::asio::this_coro::executor);
  const auto answer = co_await http.fetch(std::move(request), std::move(options));
  if (!answer) co_return fetch_failure(answer.error().message);
  if (old && answer->status == 304) co_return std::nullopt;
  if (answer->status != 200) co_return fetch_failure("HTTP " + std::to_string(answer->status));

  const config::PolicyCopy fresh{
      std::string(mcp::http::find_header(answer->headers, "ETag").value_or("")), answer->body};
  try {
    if (!old || old->etag != fresh.etag || old->text != fresh.text) {
      config::keep_policy_copy(source, fresh, overrides);
    }
  } catch (const std::exception& error) {
    co_return fetch_failure(error.what());
  }
  co_return std::nullopt;
}

}  // namespace autogate::team
