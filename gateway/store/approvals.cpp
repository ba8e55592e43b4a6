#include "gateway/store/approvals.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "gateway/store/change_watcher.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/store/stored_object.hpp"
#include "policy/names.hpp"

namespace autogate::store {
namespace {

constexpr std::array<std::string_view, 4> names_of_choices{"reject", "allow_once",
                                                           "switch_to_default", "allow_always"};
constexpr std::string_view approval_family = "approval:";
constexpr std::string_view watched_key = "watched:";
constexpr std::chrono::seconds watch_lifetime(5);

std::string approval_key(const std::string& id) { return std::string(approval_family) + id; }

/// Holds the id of the call's listed approval. A fingerprint has no colon.
std::string listing_key(const std::string& principal, const std::string& fingerprint) {
  return "listed:" + fingerprint + ":" + principal;
}

std::string new_id() {
  constexpr std::string_view unmistakable = "abcdefghjkmnpqrstuvwxyz23456789";
  std::random_device source;
  std::uniform_int_distribution<std::size_t> pick(0, unmistakable.size() - 1);
  std::string id(8, ' ');
  for (char& letter : id) letter = unmistakable[pick(source)];
  return id;
}

const std::string& own_watch_mark() {
  static const std::string mark = new_id();
  return mark;
}

Lifetime time_left(const Approval& approval) {
  return std::max(std::chrono::ceil<std::chrono::seconds>(approval.expires - time_now()),
                  std::chrono::seconds(1));
}

/// What the store and the listing have in common.
void describe(ObjectWriter& object, const Approval& approval) {
  object.text("id", approval.id);
  object.text("server", approval.server);
  object.text("tool", approval.tool);
  object.text("kind", approval.kind);
  object.text("reason", approval.reason);
  object.text("cause", approval.cause);
  object.text("principal", approval.conversation.principal);
  object.text("conversation", approval.conversation.id);
  object.text("call", approval.call);
  object.texts("choices", approval.choice_names());
  object.texts("rulesToSave", approval.rules_to_save);
  object.texts("rulesRestored", approval.rules_restored);
  object.flag("approverOnly", approval.approver_only);
}

std::string encode_approval(const Approval& approval) {
  std::string text;
  ObjectWriter object(text);
  describe(object, approval);
  object.text("arguments", approval.arguments);
  object.text("fingerprint", approval.fingerprint);
  object.flag("transient", approval.conversation.transient);
  object.flag("listed", approval.listed);
  object.number("created", unix_ms(approval.created));
  object.number("expires", unix_ms(approval.expires));
  if (approval.answer) {
    object.text("answer", name_of(approval.answer->choice));
    object.text("answeredBy", approval.answer->by);
  }
  object.close();
  return text;
}

/// Empty if there is no record, or it has expired.
std::optional<Approval> decode_approval(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const StoredObject object(*text);
  Approval approval{.id = object.text("id"),
                    .call = object.text("call"),
                    .conversation = {.principal = object.text("principal"),
                                     .id = object.text("conversation"),
                                     .transient = object.flag("transient")},
                    .fingerprint = object.text("fingerprint"),
                    .server = object.text("server"),
                    .tool = object.text("tool"),
                    .kind = object.text("kind"),
                    .arguments = object.text("arguments"),
                    .cause = object.text("cause"),
                    .reason = object.text("reason"),
                    .rules_to_save = object.texts("rulesToSave"),
                    .rules_restored = object.texts("rulesRestored"),
                    .approver_only = object.flag("approverOnly"),
                    .listed = object.flag("listed"),
                    .created = from_unix_ms(object.number("created")),
                    .expires = from_unix_ms(object.number("expires"))};
  for (const std::string& name : object.texts("choices")) {
    if (const std::optional<Choice> choice = choice_named(name))
      approval.choices.push_back(*choice);
  }
  if (const std::optional<Choice> choice = choice_named(object.text("answer"))) {
    approval.answer = Answer{.choice = *choice, .by = object.text("answeredBy")};
  }
  if (approval.expires <= time_now()) return std::nullopt;
  return approval;
}

/// Writes `approval` if its record still holds `expected`.
Task<bool> write_approval(Records& records, const Approval& approval,
                          std::optional<std::string> expected) {
  return records.replace(approval_key(approval.id), std::move(expected), encode_approval(approval),
                         time_left(approval));
}

}  // namespace

std::string_view name_of(Choice choice) {
  return names_of_choices[static_cast<std::size_t>(choice)];
}

std::optional<Choice> choice_named(std::string_view name) {
  return policy::enumerator_named<Choice>(names_of_choices, name);
}

bool Approval::offers(Choice choice) const {
  return std::ranges::find(choices, choice) != choices.end();
}

std::vector<std::string> Approval::choice_names() const {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const Choice choice : choices) names.emplace_back(name_of(choice));
  return names;
}

std::string to_listing(const std::vector<Approval>& approvals) {
  std::string text;
  ObjectWriter listing(text);
  append_json_array(listing.member("approvals"), approvals, [&text](const Approval& approval) {
    ObjectWriter object(text);
    describe(object, approval);
    object.time("created", approval.created);
    object.time("expires", approval.expires);
    object.json("arguments", approval.arguments);
    object.close();
  });
  listing.close();
  return text;
}

Approvals::Approvals(std::shared_ptr<Records> records)
    : records_(std::move(records)), watcher_(std::make_unique<ChangeWatcher>(*records_)) {}

Approvals::~Approvals() = default;

Task<Approval> Approvals::open(Approval approval) {
  if (!approval.listed) co_return co_await insert(std::move(approval));

  const std::string listing = listing_key(approval.conversation.principal, approval.fingerprint);
  while (true) {
    const std::optional<std::string> earlier = co_await records_->get(listing);
    std::optional<Approval> stored;
    if (earlier) stored = co_await supersede(*earlier, approval);
    if (!stored) stored = co_await insert(approval);

    const std::optional<std::string> id = stored->id;
    const bool is_listed = co_await records_->replace(listing, earlier, id, time_left(approval));
    if (is_listed || id == earlier) co_return std::move(*stored);
    co_await records_->take(approval_key(*id));  // The same call was listed meanwhile: join that.
  }
}

Task<Approval> Approvals::insert(Approval approval) {
  if (!approval.id.empty()) {
    co_await records_->put(approval_key(approval.id), encode_approval(approval),
                           time_left(approval));
    co_return approval;
  }
  for (bool is_new = false; !is_new;) {
    approval.id = new_id();
    is_new = co_await write_approval(*records_, approval, std::nullopt);
  }
  co_return approval;
}

Task<std::optional<Approval>> Approvals::supersede(std::string id, Approval approval) {
  const std::string own_id = std::exchange(approval.id, id);
  for (bool written = false; !written;) {
    std::optional<std::string> text = co_await records_->get(approval_key(id));
    const std::optional<Approval> earlier = decode_approval(text);
    if (!earlier || !earlier->is_pending()) co_return std::nullopt;
    approval.created = earlier->created;
    written = co_await write_approval(*records_, approval, std::move(text));
  }
  if (!own_id.empty() && own_id != id) co_await records_->take(approval_key(own_id));
  co_return approval;
}

Task<std::optional<Approval>> Approvals::find(std::string id) {
  const std::optional<std::string> text = co_await records_->get(approval_key(id));
  co_return decode_approval(text);
}

Task<std::vector<Approval>> Approvals::pending() {
  auto stored = co_await records_->with_prefix(std::string(approval_family));
  std::vector<Approval> pending;
  for (auto& [key, text] : stored) {
    std::optional<Approval> approval = decode_approval(std::move(text));
    if (approval && approval->is_pending()) pending.push_back(std::move(*approval));
  }
  std::ranges::stable_sort(pending, {}, &Approval::created);
  co_return pending;
}

std::optional<std::uint64_t> Approvals::revision() const {
  return records_->revision(approval_family);
}

Task<bool> Approvals::answer(std::string id, Answer answer) {
  while (true) {
    std::optional<std::string> text = co_await records_->get(approval_key(id));
    std::optional<Approval> approval = decode_approval(text);
    if (!approval || approval->answer || !approval->offers(answer.choice)) co_return false;
    approval->answer = answer;
    if (co_await write_approval(*records_, *approval, std::move(text))) co_return true;
  }
}

Task<mcp::Wake> Approvals::wait(std::string id, mcp::Deadline deadline, std::stop_token stop) {
  const std::string key = approval_key(id);
  while (true) {
    const std::optional<std::uint64_t> seen = records_->revision(key);
    mcp::Deadline look_again = mcp::Clock::now() + std::chrono::seconds(1);
    try {
      const std::optional<Approval> approval = co_await find(id);
      if (!approval || approval->answer) co_return mcp::Wake::raised;
      if (seen) look_again = mcp::Clock::now() + (approval->expires - time_now());
    } catch (const Unavailable&) {
      // The store may be back before the deadline.
    }
    if (mcp::Clock::now() >= deadline) co_return mcp::Wake::timed_out;
    const mcp::Wake wake = co_await watcher_->wait(key, seen, std::min(deadline, look_again), stop);
    if (wake == mcp::Wake::stopped) co_return wake;
  }
}

Task<std::optional<Approval>> Approvals::remove_if(std::string id,
                                                   std::function<bool(const Approval&)> fits) {
  const std::string key = approval_key(id);
  while (true) {
    std::optional<std::string> text = co_await records_->get(key);
    std::optional<Approval> approval = decode_approval(text);
    if (!approval || !fits(*approval)) co_return std::nullopt;
    if (co_await records_->replace(key, std::move(text), std::nullopt, std::nullopt)) {
      co_return approval;
    }
  }
}

Task<std::optional<Approval>> Approvals::spend(std::string id, std::string principal,
                                               std::string fingerprint) {
  return remove_if(std::move(id), [principal = std::move(principal),
                                   fingerprint = std::move(fingerprint)](const Approval& approval) {
    return approval.conversation.principal == principal && approval.fingerprint == fingerprint;
  });
}

Task<std::optional<Approval>> Approvals::spend_answered(std::string principal,
                                                        std::string fingerprint) {
  std::optional<std::string> id = co_await records_->get(listing_key(principal, fingerprint));
  if (!id) co_return std::nullopt;
  std::function<bool(const Approval&)> fits = [&](const Approval& approval) {
    return approval.answer && approval.conversation.principal == principal &&
           approval.fingerprint == fingerprint;
  };
  co_return co_await remove_if(std::move(*id), std::move(fits));
}

Task<> Approvals::mark_watched() {
  return records_->put(std::string(watched_key), own_watch_mark(), watch_lifetime);
}

Task<> Approvals::stop_watching() {
  std::optional<std::string> mark = own_watch_mark();
  co_await records_->replace(std::string(watched_key), std::move(mark), std::nullopt, std::nullopt);
}

Task<bool> Approvals::watched() {
  const std::optional<std::string> mark = co_await records_->get(std::string(watched_key));
  co_return mark.has_value();
}

}  // namespace autogate::store
