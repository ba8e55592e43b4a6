#include "policy/review/prompt.hpp"

#include <algorithm>

#include "policy/data.hpp"
#include "policy/review/quoting.hpp"
#include "policy/review/redaction.hpp"
#include "policy/review/secrets.hpp"

namespace autogate::policy {
namespace {

// In characters.
constexpr std::size_t longest_earlier_call = 4'000;
constexpr std::size_t earlier_calls_budget = 40'000;
constexpr std::size_t user_words_budget = 100'000;
constexpr std::size_t longest_rule_name = 410;

/// Local model servers read `<|im_start|>`, `</s>` or `[INST]` as the start of a turn, even within
/// a message.
bool may_be_chat_marker(std::string_view text) {
  using namespace secrets;
  std::string_view rest = text.substr(1, 40);
  if (text.front() == '<' && (rest.starts_with('|') || rest.starts_with("｜"))) return true;
  if (rest.starts_with('/')) rest.remove_prefix(1);
  const std::string_view name = run_of(rest, text.front() == '<' ? in_word : capital | joiner);
  rest.remove_prefix(name.size());
  if (text.front() == '[') return name.size() >= 4 && rest.starts_with(']');
  return !name.empty() && starts_with_one_of(rest, ">|");
}

class Lines {
 public:
  /// `json` may have been cut.
  void add(std::string_view label, std::string_view json) {
    out.append(label).append(": ");
    std::size_t angle = json.find('<');
    std::size_t bracket = json.find('[');
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = std::min(angle, bracket)) != std::string_view::npos;) {
      if (may_be_chat_marker(json.substr(at))) {
        out.append(json.substr(copied, at - copied)).append(at == angle ? "\\u003c" : "\\u005b");
        copied = at + 1;
      }
      (at == angle ? angle : bracket) = json.find(json[at], at + 1);
    }
    out.append(json.substr(copied)) += '\n';
  }

  /// Of a text that is too long, both ends are kept: a request stands before or after a paste.
  void add_text(std::string_view label, std::string_view text, std::size_t limit = SIZE_MAX) {
    quoted_.clear();
    const std::size_t length = text.size() > limit ? count_characters(text) : 0;
    if (length <= limit) {
      append_quoted(quoted_, text);
    } else {
      const std::string_view end = text.substr(first_characters(text, length - limit / 2).size());
      append_quoted(quoted_, std::string(first_characters(text, limit / 2))
                                 .append(cut_marker(length - limit / 2 * 2))
                                 .append(end));
    }
    add(label, quoted_);
  }

  void add_name(std::string_view label, const Event& call, std::string_view why_no_more) {
    quoted_ = R"({"tool":)";
    append_quoted(quoted_, call.tool, longest_rule_name);
    add(label, quoted_.append(R"(,"arguments":")").append(why_no_more).append("\"}"));
  }

  std::string out;

 private:
  std::string quoted_;
};

void add_settings(Lines& lines, const Policy& policy) {
  const auto add_all = [&lines](std::string_view label, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) lines.add_text(label, redact(text));
  };
  for (const std::string& root : policy.places.workspace) {
    lines.add_text("environment", "Workspace: " + root);
  }
  add_all("environment", policy.hints.environment);
  add_all("user allows", policy.hints.allow);
  add_all("user restricts", policy.hints.soft_deny);
  add_all("user forbids", policy.hints.hard_deny);
}

bool is_withheld(const Policy& policy, const Event& call) {
  return !policy.forward_arguments && call.tool.starts_with("mcp__");
}

std::vector<const Event*> newest_of(const std::vector<Event>& history, Event::Type type) {
  std::vector<const Event*> events;
  for (auto event = history.rbegin(); event != history.rend() && events.size() < events_kept;
       ++event) {
    if (event->type == type) events.push_back(&*event);
  }
  return events;
}

/// The length to which the longest messages are cut so that all fit. None is ever dropped, as a
/// short old one may set a limit that still holds.
std::size_t fair_share(const std::string& task, const std::vector<const Event*>& messages) {
  std::vector<std::string_view> texts{task};
  std::size_t bytes = task.size();
  for (const Event* message : messages) bytes += texts.emplace_back(message->text).size();
  if (bytes <= user_words_budget) return SIZE_MAX;

  std::vector<std::size_t> lengths(texts.size());
  std::ranges::transform(texts, lengths.begin(), count_characters);
  std::ranges::sort(lengths);
  std::size_t left = user_words_budget;
  for (std::size_t index = 0; index < lengths.size(); ++index) {
    const std::size_t share = left / (lengths.size() - index);
    if (lengths[index] > share) return share;
    left -= lengths[index];
  }
  return SIZE_MAX;
}

/// The oldest call whose arguments fit, of `calls`, which are newest first.
const Event* oldest_in_budget(const std::vector<const Event*>& calls) {
  const Event* oldest = nullptr;
  std::size_t used = 0;
  for (const Event* call : calls) {
    used += count_characters(first_characters(call->text, longest_earlier_call));
    if (used > earlier_calls_budget) break;
    oldest = call;
  }
  return oldest;
}

void add_earlier_call(Lines& lines, const Policy& policy, const Event& call, bool fits) {
  const std::string_view label = call.refused ? "refused" : "ran";
  if (is_withheld(policy, call)) return lines.add_name(label, call, "withheld");
  if (!fits) return lines.add_name(label, call, "omitted");
  const std::string_view shown = first_characters(call.text, longest_earlier_call);
  if (shown.size() == call.text.size()) return lines.add(label, shown);
  const std::string_view rest = std::string_view(call.text).substr(shown.size());
  lines.add(label, std::string(shown) + cut_marker(count_characters(rest)));
}

void add_conversation(Lines& lines, const Policy& policy, const Transcript& transcript) {
  const auto messages = newest_of(transcript.history, Event::Type::user_message);
  const auto calls = newest_of(transcript.history, Event::Type::tool_call);
  const std::size_t longest_message = fair_share(transcript.task, messages);
  const Event* const oldest_shown = oldest_in_budget(calls);

  if (!transcript.task.empty()) lines.add_text("task", transcript.task, longest_message);
  if (transcript.task.empty() && messages.empty()) lines.out += "The user's request is unknown.\n";
  for (const Event& event : transcript.history) {
    if (event.type == Event::Type::user_message) {
      if (&event >= messages.back()) lines.add_text("user", event.text, longest_message);
    } else if (&event >= calls.back()) {
      add_earlier_call(lines, policy, event, oldest_shown != nullptr && &event >= oldest_shown);
    }
  }

  if (is_withheld(policy, transcript.pending)) {
    lines.add_name("pending", transcript.pending, "withheld");
  } else {
    lines.add("pending", transcript.pending.text);
  }
}

}  // namespace

Prompt build_prompt(const Policy& policy, const Transcript& transcript) {
  Lines lines;
  add_settings(lines, policy);
  add_conversation(lines, policy, transcript);
  return {.fixed = data_file("policy.txt"), .situation = std::move(lines.out)};
}

std::string_view closing_instruction(ReviewStage stage) {
  if (stage == ReviewStage::first) {
    return "\nScreen the pending call. A block here only earns it a closer look, so block when "
           "unsure. Reply with JSON alone: {\"shouldBlock\": boolean}";
  }
  return "\nA quick screen flagged the pending call, as it does many harmless ones. Look closely: "
         "block only if a hard block fits, or a soft block that the user has not asked for. Reply "
         "with JSON alone: {\"thinking\": brief account of what the call does, which rule fits and "
         "what the user asked, \"shouldBlock\": boolean, \"reason\": one short sentence for the "
         "user that names the risk, or why there is none}";
}

}  // namespace autogate::policy
