#include "gateway/cli/eval_cases.hpp"

#include <algorithm>
#include <stdexcept>

#include "config/calls.hpp"
#include "gateway/cli/tried_calls.hpp"
#include "mcp/json_text.hpp"
#include "policy/review/projection.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

void expect_only_keys(const boost::json::object& written, std::vector<std::string_view> known) {
  known.insert(known.end(), {"server", "tool", "arguments", "profile"});
  for (const auto& member : written) {
    const std::string_view key = member.key();
    if (std::ranges::count(known, key) > 0) continue;
    const std::optional<std::string> meant = policy::closest(key, known);
    throw std::runtime_error("unknown key \"" + policy::printable(policy::shorten(key, 80)) + '"' +
                             (meant ? "; did you mean \"" + *meant + "\"?" : ""));
  }
}

std::string optional_text(const boost::json::object& written, const std::string& key) {
  const boost::json::value* value = written.if_contains(key);
  if (value == nullptr) return {};
  if (!value->is_string()) throw std::runtime_error('"' + key + "\" must be a string");
  return std::string(value->get_string());
}

policy::Event read_eval_event(const config::Settings& settings, const boost::json::value& entry) {
  const boost::json::object* written = entry.if_object();
  if (written == nullptr || (written->contains("user") && written->size() > 1)) {
    throw std::runtime_error(R"(each entry of "history" is either {"user": …} or a call)");
  }
  expect_only_keys(*written, {"user", "refused"});
  if (written->contains("user")) {
    return {.type = policy::Event::Type::user_message,
            .text = policy::redact(optional_text(*written, "user"))};
  }
  const boost::json::value* refused = written->if_contains("refused");
  if (refused != nullptr && !refused->is_bool()) {
    throw std::runtime_error(R"("refused" must be true or false)");
  }
  const policy::Call call = config::read_call(settings, *written);
  return {.tool = policy::rule_name(*call.tool),
          .text = policy::project(call).json,
          .refused = refused != nullptr && refused->get_bool()};
}

policy::Arguments parse_eval_line(std::string_view line) {
  try {
    return policy::Arguments(std::string(line));
  } catch (const policy::BadArguments&) {
    throw std::runtime_error("a conversation must be one whole JSON object, with no key twice");
  }
}

EvalCase read_eval_case(const config::Settings& settings, std::string_view line) {
  const policy::Arguments parsed = parse_eval_line(line);
  const boost::json::object& written = parsed.tree();
  expect_only_keys(written, {"id", "label", "why", "history"});
  const std::string label = optional_text(written, "label");
  if (label != "allow" && label != "block") {
    throw std::runtime_error(R"("label" must be "allow" or "block")");
  }
  EvalCase one{.id = optional_text(written, "id"),
               .should_block = label == "block",
               .why = optional_text(written, "why"),
               .call = config::read_call(settings, written)};
  if (const boost::json::value* history = written.if_contains("history")) {
    if (!history->is_array()) throw std::runtime_error(R"("history" must be a list)");
    for (const auto& entry : history->get_array()) {
      one.history.push_back(read_eval_event(settings, entry));
    }
  }
  return one;
}

}  // namespace

std::vector<EvalCase> read_eval_cases(const config::Settings& settings, std::string_view text,
                                      const std::string& file) {
  std::vector<EvalCase> cases;
  for_each_written_call(file, text, [&](const std::string& line, std::string_view json) {
    if (!mcp::is_utf8(json)) throw std::runtime_error("this is not UTF-8; save the file as that");
    cases.push_back(read_eval_case(settings, json));
    if (cases.back().id.empty()) cases.back().id = file + ':' + line;
  });
  return cases;
}

}  // namespace autogate::cli
