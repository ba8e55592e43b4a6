#include "gateway/routing/catalogue.hpp"
#include "gateway/routing/connection.hpp"

namespace autogate::routing {
namespace {

mcp::Task<mcp::Result<std::vector<OfferedTool>>> inspect(mcp::Service& upstream,
                                                         config::Server server) {
  const mcp::Reply described = co_await upstream.describe(std::stop_token());
  if (const auto* error = std::get_if<mcp::Error>(&described))
    co_return mcp::Failure{error->message};
  const mcp::Object description(std::get<mcp::Success>(described).result);

  std::vector<OfferedTool> tools;
  if (description.object_at("capabilities").find("tools") == nullptr) co_return tools;
  auto listed =
      co_await drain(upstream, List::tools, std::make_shared<Unattended>(), server.start_timeout);
  if (const auto* error = std::get_if<mcp::Error>(&listed)) co_return mcp::Failure{error->message};

  Shelf shelf{.server = std::move(server), .reported_name = reported_name(description)};
  auto entries = co_await catalogue(std::move(shelf), std::get<Entries>(listed), nullptr);
  for (CatalogueEntry& entry : entries) tools.push_back(std::move(entry.offered));
  co_return tools;
}

}  // namespace

mcp::Task<mcp::Result<std::vector<OfferedTool>>> survey(
    std::shared_ptr<const config::Settings> settings, config::Server server) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  const auto upstream = mcp::make_upstream(executor, std::make_shared<mcp::http::Client>(executor),
                                           upstream_options(*settings, server), own_profile({}),
                                           std::make_shared<Unattended>());
  auto tools = co_await inspect(*upstream, std::move(server));
  co_await upstream->close();
  co_return tools;
}

}  // namespace autogate::routing
