#include "gateway/team/console/approvals.hpp"

#include <span>

#include "gateway/gate/wording.hpp"
#include "gateway/store/background.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/team/console/call_view.hpp"
#include "mcp/crypto.hpp"
#include "policy/text.hpp"

namespace autogate::team::console {
namespace {

constexpr std::size_t longest_queue_shown = 200;
/// Shorter than the time for which a mark of watching lasts.
constexpr std::chrono::seconds longest_poll(2);
constexpr std::chrono::milliseconds poll_step(100);

mcp::Task<store::Approval> find_pending(store::Approvals& approvals, std::string id) {
  std::optional<store::Approval> approval = co_await approvals.find(std::move(id));
  if (!approval || !approval->listed) {
    throw Refusal(404, "there is no such approval; it may have expired or been used");
  }
  if (approval->answer) throw Refusal(409, "this approval has already been answered");
  co_return std::move(*approval);
}

void write_heading(store::ObjectWriter& object, const store::Approval& approval) {
  object.text("id", approval.id);
  object.text("tool", tool_label(approval.server, approval.tool));
  object.text("principal", policy::printable(approval.conversation.principal));
  object.time("created", approval.created);
  object.time("expires", approval.expires);
}

/// Differs between replicas, whose revisions are their own, and moves on by itself now and then,
/// since expiry changes no revision.
std::string queue_tag(const store::Approvals& approvals) {
  static const std::string replica = mcp::to_hex(mcp::random_bytes(4));
  const std::optional<std::uint64_t> revision = approvals.revision();
  const std::int64_t period = store::unix_ms(store::time_now()) / (revision ? 10'000 : 1000);
  return replica + "-" + std::to_string(revision.value_or(0)) + "-" + std::to_string(period);
}

std::string queue_json(const std::string& tag, const std::vector<store::Approval>& pending) {
  std::string json;
  store::ObjectWriter queue(json);
  queue.text("tag", tag);
  queue.number("total", std::ssize(pending));
  const auto shown = std::span(pending).first(std::min(pending.size(), longest_queue_shown));
  store::append_json_array(queue.member("approvals"), shown, [&json](const auto& approval) {
    store::ObjectWriter entry(json);
    write_heading(entry, approval);
    entry.text("gist", gist_of_arguments(approval.arguments));
    entry.close();
  });
  queue.close();
  return json;
}

}  // namespace

mcp::Task<Response> list_approvals(store::Approvals& approvals) {
  const std::vector<store::Approval> pending = co_await approvals.pending();
  co_return json_response(store::to_listing(pending));
}

mcp::Task<Response> show_approval(store::Approvals& approvals, std::string id,
                                  std::string approver) {
  const store::Approval approval = co_await find_pending(approvals, std::move(id));
  std::string json;
  store::ObjectWriter object(json);
  write_heading(object, approval);
  object.text("reason", policy::printable(approval.reason));
  object.flag("approverOnly", approval.approver_only);
  object.flag("own", approval.conversation.principal == approver);
  store::append_json_array(object.member("choices"), approval.choices, [&](store::Choice choice) {
    store::ObjectWriter entry(json);
    entry.text("name", name_of(choice));
    entry.text("effect", policy::printable(gate::choice_in_words(choice, approval)));
    entry.close();
  });
  append_argument_views(object.member("arguments"), approval.arguments);
  object.close();
  co_return json_response(std::move(json));
}

mcp::Task<Response> answer_approval(store::Approvals& approvals, std::string id,
                                    std::string approver, mcp::Object body) {
  const store::Approval approval = co_await find_pending(approvals, id);
  if (approval.conversation.principal == approver) {
    throw Refusal(403, "you made this call, so another approver must answer it");
  }
  const auto choice = store::choice_named(body.string_at("choice").value_or(""));
  if (!choice || !approval.offers(*choice)) {
    throw Refusal(400, "\"choice\" must be one of: " + policy::join(approval.choice_names(), ", "));
  }
  store::Answer answer{.choice = *choice, .by = approver};
  if (!co_await approvals.answer(id, std::move(answer))) {
    throw Refusal(409, "this approval has just been answered or withdrawn");
  }
  std::string json;
  store::ObjectWriter object(json);
  object.text("id", id);
  object.text("choice", name_of(*choice));
  object.close();
  co_return json_response(std::move(json));
}

mcp::Task<Response> watch_queue(store::Approvals& approvals, std::string seen,
                                std::stop_token stop) {
  co_await approvals.mark_watched();
  const mcp::Deadline deadline = mcp::Clock::now() + longest_poll;
  std::string tag = queue_tag(approvals);
  for (; tag == seen; tag = queue_tag(approvals)) {
    if (stop.stop_requested() || mcp::Clock::now() > deadline) co_return Response{.status = 204};
    co_await store::doze(poll_step);
  }
  const std::vector<store::Approval> pending = co_await approvals.pending();
  co_return json_response(queue_json(tag, pending));
}

}  // namespace autogate::team::console
