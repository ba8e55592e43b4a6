#include "gateway/routing/listing.hpp"

namespace autogate::routing {
namespace {

constexpr std::array<ListNames, all_lists.size()> list_names{{
    {"tools/list", "tools", "tools", "name"},
    {"prompts/list", "prompts", "prompts", "name"},
    {"resources/list", "resources", "resources", "uri"},
    {"resources/templates/list", "resourceTemplates", "resources", "uriTemplate"},
}};

constexpr int most_pages = 1'000;
constexpr std::size_t most_list_bytes = std::size_t{64} << 20U;

}  // namespace

const ListNames& names_of(List list) { return list_names.at(static_cast<std::size_t>(list)); }

std::optional<List> list_asked_by(std::string_view method) {
  for (const List list : all_lists) {
    if (names_of(list).method == method) return list;
  }
  return std::nullopt;
}

mcp::Notification change_of(List list) {
  return {.method = "notifications/" + std::string(names_of(list).capability) + "/list_changed"};
}

Entries entries_in(const mcp::Object& result, List list) {
  const mcp::Json* entries = result.find(names_of(list).member);
  return entries == nullptr ? Entries() : entries->elements();
}

namespace {

mcp::Task<std::variant<Entries, mcp::Error>> read_pages(mcp::Service& service, List list,
                                                        std::shared_ptr<mcp::Caller> caller,
                                                        std::stop_token stop) {
  Entries all;
  std::size_t bytes = 0;
  mcp::Request request{.method = std::string(names_of(list).method)};
  for (int page = 0; page < most_pages && bytes < most_list_bytes; ++page) {
    mcp::Reply reply = co_await service.handle(request, caller, stop);
    if (auto* error = std::get_if<mcp::Error>(&reply)) co_return std::move(*error);
    const auto* success = std::get_if<mcp::Success>(&reply);
    const mcp::Object result(success == nullptr ? mcp::Json() : success->result);
    std::ranges::move(entries_in(result, list), std::back_inserter(all));

    const mcp::Json* cursor = result.find("nextCursor");
    if (cursor == nullptr || cursor->is_null()) co_return all;
    bytes += success->result.text().size();
    request.params.set("cursor", *cursor);
  }
  co_return mcp::Error{.message = "its " + request.method + " is longer than " +
                                  std::to_string(most_pages) + " pages or 64 MiB"};
}

mcp::Task<> stop_after(std::stop_source source, mcp::Clock::duration patience) {
  co_await mcp::sleep_for(patience, source.get_token());
  source.request_stop();
}

}  // namespace

mcp::Task<std::variant<Entries, mcp::Error>> drain(mcp::Service& service, List list,
                                                   std::shared_ptr<mcp::Caller> caller,
                                                   mcp::Clock::duration patience) {
  std::stop_source over;
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  mcp::spawn(executor, stop_after(over, patience));
  auto listed = co_await read_pages(service, list, std::move(caller), over.get_token());
  const bool in_time = over.request_stop();
  if (in_time || std::holds_alternative<Entries>(listed)) co_return listed;
  co_return mcp::Error{.message = "it did not answer " + std::string(names_of(list).method) +
                                  " within its startTimeoutMs"};
}

}  // namespace autogate::routing
