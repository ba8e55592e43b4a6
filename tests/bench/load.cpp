// A client that makes calls as fast as they are answered. The first line of its input names a
// server: {"command": [...]} or {"url", "headers", "caFile"}, and "era". Each further line is a
// job: {"method", "params", "inFlight", "milliseconds"}. Each line gets one line of figures.
#include <algorithm>
#include <iostream>

#include <boost/json.hpp>

#include "gateway/routing/connection.hpp"
#include "mcp/revision.hpp"

namespace autogate {
namespace {

std::optional<mcp::Object> next_line() {
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return mcp::Object(*mcp::Json::parse(line));
}

mcp::UpstreamOptions options_in(const mcp::Object& server) {
  mcp::UpstreamOptions options{.name = "bench", .era = mcp::Era::session};
  if (server.string_at("era") == "stateless") options.era = mcp::Era::stateless;
  if (const mcp::Json* command = server.find("command")) {
    const auto words = boost::json::value_to<std::vector<std::string>>(command->to_value());
    options.target = mcp::Launch{words.front(), {words.begin() + 1, words.end()}};
    return options;
  }
  mcp::Remote remote{.url = *server.string_at("url"),
                     .transport = mcp::Remote::Transport::streamable,
                     .ca_file = server.string_at("caFile").value_or("")};
  const mcp::Object headers = server.object_at("headers");
  for (const auto& [name, value] : headers.members()) {
    remote.headers.emplace_back(name, *value.as_string());
  }
  options.target = std::move(remote);
  return options;
}

/// Ends the run, since a refusal is quicker than a call and would flatter the figures.
void insist_on_success(const mcp::Reply& reply) {
  const auto* success = std::get_if<mcp::Success>(&reply);
  if (success != nullptr && !success->result.text().ends_with(R"("isError":true})")) return;
  const auto* error = std::get_if<mcp::Error>(&reply);
  std::cerr << (success ? success->result.text() : error ? error->message : "a question") << '\n';
  std::_Exit(1);
}

mcp::Task<> call_until(mcp::Service& server, mcp::Request request, mcp::Deadline end,
                       std::vector<double>& microseconds) {
  const auto caller = std::make_shared<routing::Unattended>();
  do {
    const mcp::Deadline began = mcp::Clock::now();
    const mcp::Reply reply = co_await server.handle(request, caller, std::stop_token());
    microseconds.push_back(
        std::chrono::duration<double, std::micro>(mcp::Clock::now() - began).count());
    insist_on_success(reply);
  } while (mcp::Clock::now() < end);
}

mcp::Task<> run_job(mcp::Service& server, mcp::Object job) {
  mcp::Request request{*job.string_at("method"), job.object_at("params")};
  request.meta = request.params.object_at("_meta");
  request.params.take("_meta");
  const auto end =
      mcp::Clock::now() + std::chrono::milliseconds(*job.find("milliseconds")->as_integer());
  std::vector<double> times;
  std::vector<mcp::Task<>> callers;
  for (auto count = *job.find("inFlight")->as_integer(); count > 0; --count) {
    callers.push_back(call_until(server, request, end, times));
  }
  co_await mcp::all_of(std::move(callers));
  std::ranges::sort(times);
  std::cout << boost::json::object{{"calls", times.size()}, {"median", times[times.size() / 2]}}
            << std::endl;
}

mcp::Task<> take_jobs() {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  const mcp::UpstreamOptions options = options_in(next_line().value());
  mcp::ClientProfile profile = routing::own_profile({});
  profile.era = *options.era;
  if (profile.era == mcp::Era::stateless) profile.version = mcp::revision::stateless;
  const auto server = mcp::make_upstream(executor, std::make_shared<mcp::http::Client>(executor),
                                         options, profile, std::make_shared<routing::Unattended>());
  insist_on_success(co_await server->describe(std::stop_token()));
  std::cout << "{}" << std::endl;
  while (std::optional<mcp::Object> job = next_line()) co_await run_job(*server, std::move(*job));
  co_await server->close();
}

}  // namespace
}  // namespace autogate

int main() {  // NOLINT(bugprone-exception-escape): a failure is meant to end the benchmark.
  autogate::mcp::run_to_end(autogate::take_jobs());
}
