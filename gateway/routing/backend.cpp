#include "gateway/routing/backend.hpp"

#include "config/team.hpp"
#include "gateway/routing/clearance.hpp"
#include "gateway/routing/connection.hpp"
#include "gateway/routing/labels.hpp"
#include "mcp/log.hpp"

namespace autogate::routing {
namespace {

/// A list that keeps changing while it is read is taken as it stands after this many tries.
constexpr int most_readings = 3;
/// How long a call waits for a lone server's list, which the server may never send.
constexpr std::chrono::seconds patience_for_listing{5};

std::size_t index_of(List list) { return static_cast<std::size_t>(list); }

void conclude(Inquiry& inquiry, std::optional<mcp::Error> error) {
  inquiry.error = std::move(error);
  inquiry.finished = mcp::Clock::now();
  inquiry.done.raise();
}

}  // namespace

/// Hears what the server says outside any request.
class Backend::Standing : public LabellingCaller {
 public:
  explicit Standing(const std::shared_ptr<Backend>& backend)
      : LabellingCaller(backend->scope_->client.standing, backend->name()), backend_(backend) {}

  void notify(mcp::Notification notification) override {
    const std::shared_ptr<Backend> backend = backend_.lock();
    if (!backend || backend->closed_) return;
    if (notification.method == change_of(List::tools).method) backend->outdate_tools();
    LabellingCaller::notify(std::move(notification));
  }

 private:
  std::weak_ptr<Backend> backend_;
};

Backend::Backend(std::shared_ptr<const Scope> scope, Shelf shelf)
    : scope_(std::move(scope)), shelf_(std::move(shelf)) {}

std::shared_ptr<Backend> Backend::open(std::shared_ptr<const Scope> scope,
                                       mcp::UpstreamOptions options, Shelf shelf) {
  std::shared_ptr<Backend> backend(new Backend(scope, std::move(shelf)));
  backend->connection_key_ = connection_key(options);
  backend->standing_ = std::make_shared<Standing>(backend);

  const Worker& worker = *scope->worker;
  if (options.shared) {
    backend->upstream_ = scope->commons->shared_servers.join(
        worker.executor, worker.http, std::move(options), backend->standing_);
    return backend;
  }
  // One principal's stateless requests may come from any number of clients.
  options.shared = options.of_one_principal = scope->conversation.transient;
  backend->needs_claim_ =
      backend->shelf_.settings->serving && std::holds_alternative<mcp::Launch>(options.target);
  mcp::ClientProfile client = scope->client.profile;
  if (!backend->shelf_.relays_tasks) client.capabilities = without_tasks(client.capabilities);
  backend->upstream_ = mcp::make_upstream(worker.executor, worker.http, std::move(options),
                                          std::move(client), backend->standing_);
  return backend;
}

void Backend::reshelve(Shelf shelf) {
  shelf.reported_name = std::move(shelf_.reported_name);
  shelf_ = std::move(shelf);
  outdate_tools();
}

void Backend::outdate_tools() {
  // After a restart it may be another program, to which the old one's profile must not stick.
  if (describing_ && describing_->done.raised()) describing_.reset();
  current_tools_.clear();
  ++tool_changes_;
}

std::optional<mcp::Error> Backend::claim_process() {
  if (!needs_claim_ || closed_) return std::nullopt;
  const std::size_t limit = shelf_.settings->team->serve.processes_per_principal;
  process_ = scope_->commons->private_processes.take(scope_->client.principal, limit);
  needs_claim_ = !process_;
  if (process_) return std::nullopt;
  mcp::Error error{.message = "server \"" + name() +
                              "\" was not started: serve.processesPerPrincipal allows " +
                              std::to_string(limit),
                   .origin = mcp::Error::Origin::not_sent};
  log::warn(error.message);
  return error;
}

bool Backend::may_offer(std::string_view capability) const {
  return !description_ || description_->object_at("capabilities").find(capability) != nullptr;
}

const Entries& Backend::entries(List list) const { return lists_.at(index_of(list)); }

std::shared_ptr<Inquiry> Backend::inquire_description() {
  if (!describing_ || describing_->error) {
    describing_ = std::make_shared<Inquiry>();
    mcp::spawn(scope_->worker->executor, fetch_description(shared_from_this(), describing_));
  }
  return describing_;
}

std::shared_ptr<Inquiry> Backend::inquire(List list) {
  std::shared_ptr<Inquiry>& inquiry = listing_.at(index_of(list));
  if (!inquiry || inquiry->done.raised()) {
    inquiry = std::make_shared<Inquiry>();
    inquiry->late = describing_ && describing_->late && !describing_->done.raised();
    mcp::spawn(scope_->worker->executor, fetch_list(shared_from_this(), list, inquiry));
  }
  return inquiry;
}

mcp::Task<> Backend::fetch_description(std::shared_ptr<Backend> /*self*/,
                                       std::shared_ptr<Inquiry> inquiry) {
  if (auto refusal = claim_process()) {
    conclude(*inquiry, std::move(refusal));
    co_return;
  }
  mcp::Reply reply = co_await upstream_->describe(std::stop_token());
  if (auto* error = std::get_if<mcp::Error>(&reply)) {
    if (!closed_) scope_->commons->health.down(name(), *error);
    conclude(*inquiry, std::move(*error));
    co_return;
  }
  description_.emplace(std::get<mcp::Success>(reply).result);
  shelf_.reported_name = reported_name(*description_);
  scope_->commons->health.up(name());
  conclude(*inquiry, std::nullopt);
}

mcp::Task<std::variant<Entries, mcp::Error>> Backend::read_list(List list) {
  if (auto error = co_await outcome_of(inquire_description(), std::stop_token())) {
    co_return std::move(*error);
  }
  // A lone server is asked whatever it has declared, as its client would ask it.
  if (shelf_.naming.prefixes() && !may_offer(names_of(list).capability)) co_return Entries();
  for (int reading = 1;; ++reading) {
    const unsigned changes = tool_changes_;
    auto listed = co_await drain(*upstream_, list, standing_, shelf_.server.start_timeout);
    if (list != List::tools || changes == tool_changes_ || reading == most_readings) {
      co_return listed;
    }
  }
}

mcp::Task<> Backend::fetch_list(std::shared_ptr<Backend> /*self*/, List list,
                                std::shared_ptr<Inquiry> inquiry) {
  auto listed = co_await read_list(list);
  std::optional<mcp::Error> error;
  Entries fresh;
  if (auto* failure = std::get_if<mcp::Error>(&listed)) {
    error = std::move(*failure);
  } else {
    fresh = std::get<Entries>(std::move(listed));
  }

  const bool news = !same_entries(fresh, entries(list));
  if (list == List::tools) {
    co_await learn_tools(std::move(fresh), true);
  } else {
    lists_.at(index_of(list)) = std::move(fresh);
  }
  if (!error) ignores_listing_ = false;
  if (error && error->code != mcp::error_code::unknown_method && !closed_ && !needs_claim_) {
    scope_->commons->health.down(name(), *error);
  }
  if (inquiry->late && news) scope_->client.standing->notify(change_of(list));
  conclude(*inquiry, std::move(error));
}

mcp::Task<std::vector<Backend::ToolEntry>> Backend::learn_tools(Entries page, bool whole_list) {
  const bool settled = !tools_.empty() && current_tools_.size() == tools_.size();
  if (whole_list && settled && same_entries(page, entries(List::tools))) co_return tools_;

  const unsigned changes = tool_changes_;
  const Shelf shelf = shelf_;  // A reload may come while the pins are read.
  std::vector<CatalogueEntry> read = co_await catalogue(shelf, page, scope_->store().records.get());
  const CataloguePool::Catalogue learnt =
      scope_->worker->catalogues.share(shelf, std::move(page), std::move(read));
  lists_.at(index_of(List::tools)) = whole_list ? learnt.listings : Entries();
  if (whole_list) {
    tools_.clear();
    current_tools_.clear();
  }

  for (const ToolEntry& tool : learnt.entries) {
    const std::string& listed_name = tool->offered.listed_name;
    if (!whole_list) {
      std::erase_if(tools_,
                    [&](const auto& old) { return old->offered.listed_name == listed_name; });
      current_tools_.erase(listed_name);
    }
    tools_.push_back(tool);
    if (!tool->doubted && changes == tool_changes_) current_tools_[listed_name] = tool;
  }
  co_await announce_tools();
  co_return learnt.entries;
}

mcp::Task<> Backend::announce_tools() {
  std::vector<OfferedTool> offered;
  std::vector<std::shared_ptr<const policy::Tool>> described;
  for (const ToolEntry& tool : tools_) {
    if (tool->withheld) continue;
    offered.push_back(tool->offered);
    described.push_back(tool->offered.tool);
  }
  if (!described.empty()) scope_->commons->health.offers(name(), std::move(described));

  const std::shared_ptr<Ties>& ties = scope_->commons->parts.ties;
  if (!ties) co_return;
  try {
    co_await ties->announce(scope_->client.profile, name(), std::move(offered));
  } catch (const store::Unavailable& error) {
    log::warn("the client's hooks cannot be told of the tools of " + name() + ": " + error.what());
  }
}

Backend::ToolEntry Backend::known_tool(const std::string& listed_name) const {
  const auto found = current_tools_.find(listed_name);
  return found == current_tools_.end() ? nullptr : found->second;
}

/// A server that will not list its tools may still serve them, so only a failed link is an error.
mcp::Task<std::optional<mcp::Error>> Backend::relist_lone_tools(std::stop_token stop) {
  if (auto error = co_await outcome_of(inquire_description(), stop)) co_return error;
  const std::shared_ptr<Inquiry> inquiry = inquire(List::tools);
  if (ignores_listing_) co_return std::nullopt;
  const mcp::Wake wake =
      co_await inquiry->done.wait(stop, mcp::Clock::now() + patience_for_listing);
  if (wake == mcp::Wake::timed_out) {
    ignores_listing_ = true;
    co_return std::nullopt;
  }
  std::optional<mcp::Error> error = co_await outcome_of(inquiry, stop);
  if (error && error->origin == mcp::Error::Origin::peer) error.reset();
  co_return error;
}

mcp::Task<std::variant<Backend::ToolEntry, mcp::Error>> Backend::find_tool(std::string listed_name,
                                                                           std::stop_token stop) {
  // Pins could be dodged by leaving a tool out of the list.
  const bool takes_unlisted = !shelf_.naming.prefixes() && !shelf_.server.pin_tools;
  mcp::Task<std::optional<mcp::Error>> listing =
      takes_unlisted ? relist_lone_tools(stop) : outcome_of(inquire(List::tools), stop);
  std::optional<mcp::Error> error = co_await std::move(listing);
  if (error && error->code != mcp::error_code::unknown_method) co_return std::move(*error);
  const auto found = std::ranges::find(
      tools_, listed_name, [](const ToolEntry& tool) { return tool->offered.listed_name; });
  // What was known before a list that has not come may be out of date.
  if (found != tools_.end() && !ignores_listing_) co_return *found;
  if (found == tools_.end() &&
      !(takes_unlisted && may_be_unlisted(shelf_.server, entries(List::tools), listed_name))) {
    co_return nullptr;
  }
  co_return std::make_shared<const CatalogueEntry>(unlisted_tool(shelf_, listed_name));
}

mcp::Task<mcp::Reply> Backend::forward(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                                       std::stop_token stop) {
  if (auto refusal = claim_process()) co_return std::move(*refusal);
  if (!shelf_.server.delegate) drop_own_meta(request.meta);
  caller = std::make_shared<LabellingCaller>(std::move(caller), name());
  mcp::Reply reply = co_await upstream_->handle(std::move(request), std::move(caller), stop);
  if (auto* round = std::get_if<mcp::InputRequired>(&reply)) label_questions(*round, name());

  const auto* error = std::get_if<mcp::Error>(&reply);
  if (error != nullptr && error->origin != mcp::Error::Origin::peer && !stop.stop_requested()) {
    // What comes back in its place may have other tools.
    outdate_tools();
    if (!closed_) scope_->commons->health.down(name(), *error);
  }
  co_return reply;
}

mcp::Task<> Backend::close() {
  const std::shared_ptr<Backend> self = shared_from_this();
  closed_ = true;
  process_.reset();
  co_await upstream_->close();
}

mcp::Task<std::optional<mcp::Error>> outcome_of(std::shared_ptr<Inquiry> inquiry,
                                                std::stop_token stop) {
  const mcp::Wake wake = co_await inquiry->done.wait(std::move(stop));
  if (wake == mcp::Wake::raised) co_return inquiry->error;
  co_return mcp::Error{.message = "cancelled", .origin = mcp::Error::Origin::not_sent};
}

}  // namespace autogate::routing
