#include "gateway/routing/merging.hpp"

#include <set>

#include "gateway/routing/connection.hpp"
#include "gateway/routing/tools.hpp"
#include "mcp/log.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

using Inquiries = std::vector<std::shared_ptr<Inquiry>>;

/// How long the rest are waited for after a server has answered.
constexpr std::chrono::seconds grace{3};

std::optional<mcp::Deadline> last_success(const Inquiries& inquiries) {
  std::optional<mcp::Deadline> last;
  for (const auto& inquiry : inquiries) {
    if (inquiry->done.raised() && !inquiry->error) last = std::max(last, {inquiry->finished});
  }
  return last;
}

mcp::Task<> await_most(const Backends& backends, Inquiries inquiries, std::stop_token stop) {
  for (std::size_t index = 0; index < inquiries.size(); ++index) {
    Inquiry& inquiry = *inquiries[index];
    while (!inquiry.done.raised() && !inquiry.late && !stop.stop_requested()) {
      const mcp::Deadline now = mcp::Clock::now();
      const mcp::Deadline deadline = last_success(inquiries).value_or(now) + grace;
      if (deadline > now) {
        co_await inquiry.done.wait(stop, deadline);
      } else {
        inquiry.late = true;
        log::warn("server " + backends[index]->name() + " is slow; going on without it for now");
      }
    }
  }
}

mcp::Json merged_capabilities(const Backends& backends) {
  const auto any_offers = [&backends](std::string_view capability) {
    return std::ranges::any_of(backends, [&](const auto& it) { return it->may_offer(capability); });
  };
  const boost::json::object changing{{"listChanged", true}};
  boost::json::object capabilities{{"tools", changing}};
  if (any_offers("prompts")) capabilities["prompts"] = changing;
  if (any_offers("resources"))
    capabilities["resources"] = {{"listChanged", true}, {"subscribe", true}};
  for (const char* plain : {"logging", "completions"}) {
    if (any_offers(plain)) capabilities[plain].emplace_object();
  }
  return mcp::Json::of(capabilities);
}

std::string merged_instructions(const Backends& backends) {
  std::vector<std::string> parts;
  for (const auto& backend : backends) {
    if (!backend->description()) continue;
    if (const auto own = backend->description()->string_at("instructions")) {
      parts.push_back("# Server " + backend->name() + "\n\n" + *own);
    }
  }
  return policy::join(parts, "\n\n");
}

/// Prompts under their prefixed names; of resources with one URI, the first server's.
void append_entries(const Backend& backend, List list, std::set<std::string>& seen, Entries& all) {
  for (const mcp::Json& entry : backend.entries(list)) {
    std::optional<std::string> identity = mcp::Object(entry).string_at(names_of(list).identity);
    if (!identity) continue;
    if (list == List::prompts) identity = backend.shelf().naming.listed(*identity);
    if (!seen.insert(*identity).second) continue;
    all.push_back(list == List::prompts ? renamed(entry, *identity) : entry);
  }
}

std::optional<std::string> own_prompt_name(const Backend& backend, std::string_view listed) {
  for (const mcp::Json& entry : backend.entries(List::prompts)) {
    std::optional<std::string> name = mcp::Object(entry).string_at("name");
    if (name && backend.shelf().naming.listed(*name) == listed) return name;
  }
  return std::nullopt;
}

mcp::Task<> tell_one(std::shared_ptr<Backend> backend, mcp::Request request) {
  co_await backend->forward(std::move(request), std::make_shared<Unattended>(), std::stop_token());
}

}  // namespace

mcp::Task<> refresh(const Backends& backends, List list, std::stop_token stop) {
  Inquiries inquiries;
  for (const auto& backend : backends) inquiries.push_back(backend->inquire(list));
  return await_most(backends, std::move(inquiries), std::move(stop));
}

mcp::Task<mcp::Reply> merged_description(std::shared_ptr<const Backends> backends,
                                         std::stop_token stop) {
  Inquiries inquiries;
  for (const auto& backend : *backends) inquiries.push_back(backend->inquire_description());
  co_await await_most(*backends, std::move(inquiries), std::move(stop));

  mcp::Object description;
  description.set("capabilities", merged_capabilities(*backends));
  description.set("serverInfo", own_info());
  if (const std::string instructions = merged_instructions(*backends); !instructions.empty()) {
    description.set("instructions", mcp::Json::string(instructions));
  }
  co_return mcp::Success{description.to_json()};
}

mcp::Task<mcp::Reply> merged_list(Passage passage, List list) {
  if (const mcp::Json* cursor = passage.request.params.find("cursor");
      cursor != nullptr && !cursor->is_null()) {
    co_return bad_params("Unknown cursor: this list has a single page");
  }
  co_await refresh(*passage.backends, list, passage.stop);

  Entries all;
  std::set<std::string> seen;
  for (const auto& backend : *passage.backends) {
    if (list == List::tools) {
      std::ranges::move(visible_tools(backend->tools(), *passage.settings),
                        std::back_inserter(all));
    } else {
      append_entries(*backend, list, seen, all);
    }
  }
  mcp::Object result;
  result.set(names_of(list).member, mcp::Json::array(all));
  co_return mcp::Success{result.to_json()};
}

mcp::Task<mcp::Reply> route_to_prompt(Passage passage) {
  mcp::Object& params = passage.request.params;
  const bool completes = passage.request.method == "completion/complete";
  mcp::Object reference = params.object_at("ref");
  mcp::Object& named = completes ? reference : params;
  const std::string listed = named.string_at("name").value_or("");

  for (const auto& backend : *passage.backends) {
    if (!backend->shelf().naming.may_own(listed)) continue;
    if (!own_prompt_name(*backend, listed)) {
      co_await outcome_of(backend->inquire(List::prompts), passage.stop);
    }
    if (const std::optional<std::string> name = own_prompt_name(*backend, listed)) {
      named.set("name", mcp::Json::string(*name));
      if (completes) params.set("ref", reference.to_json());
      co_return co_await passage.forward_to(*backend);
    }
  }
  co_return bad_params("Unknown prompt: " + policy::shorten(listed, 200));
}

mcp::Reply tell_all(const Passage& passage, std::string_view capability) {
  for (const auto& backend : *passage.backends) {
    if (!backend->may_offer(capability)) continue;
    mcp::spawn(passage.scope->worker->executor, tell_one(backend, passage.request));
  }
  return empty_success();
}

}  // namespace autogate::routing
