#include "policy/review/answer.hpp"

#include <utility>

#include <boost/json/parse.hpp>

#include "policy/arguments.hpp"
#include "policy/review/quoting.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

constexpr std::size_t longest_reason = 200;

std::string_view without_wrapping(std::string_view text) {
  text = trim(text);
  if (text.starts_with("<think>")) {
    constexpr std::string_view closer = "</think>";
    const std::size_t end = text.find(closer);
    if (end == std::string_view::npos) return {};
    text = trim(text.substr(end + closer.size()));
  }
  constexpr std::string_view fence = "```";
  if (text.size() < 2 * fence.size() || !text.starts_with(fence) || !text.ends_with(fence)) {
    return text;
  }
  text = text.substr(fence.size(), text.size() - 2 * fence.size());
  return equal_ignoring_case(text.substr(0, 4), "json") ? text.substr(4) : text;
}

bool fits_schema(const boost::json::object& answer, ReviewStage stage) {
  const boost::json::object& fields = answer_schema(stage).at("properties").get_object();
  for (const auto& field : fields) {
    const boost::json::value* given = answer.if_contains(field.key());
    const bool is_text = field.value().at("type") == "string";
    if (given == nullptr || !(is_text ? given->is_string() : given->is_bool())) return false;
  }
  return answer.size() == fields.size();
}

}  // namespace

const boost::json::value& answer_schema(ReviewStage stage) {
  static const boost::json::value first = boost::json::parse(R"({
    "type": "object",
    "properties": {"shouldBlock": {"type": "boolean"}},
    "required": ["shouldBlock"],
    "additionalProperties": false})");
  static const boost::json::value second = boost::json::parse(R"({
    "type": "object",
    "properties": {
      "thinking": {"type": "string", "description": "A brief explanation"},
      "shouldBlock": {"type": "boolean"},
      "reason": {"type": "string"}},
    "required": ["thinking", "shouldBlock", "reason"],
    "additionalProperties": false})");
  return stage == ReviewStage::first ? first : second;
}

std::optional<ModelAnswer> read_answer(std::string_view text, ReviewStage stage) {
  try {
    // This parser refuses an object that gives two verdicts.
    const Arguments parsed{std::string(without_wrapping(text))};
    const boost::json::object& fields = parsed.tree();
    if (!fits_schema(fields, stage)) return std::nullopt;
    ModelAnswer answer{.should_block = fields.at("shouldBlock").get_bool()};
    if (stage == ReviewStage::second) answer.reason = as_reason(fields.at("reason").get_string());
    return answer;
  } catch (const BadArguments&) {
    return std::nullopt;
  }
}

std::string as_reason(std::string_view text) {
  const std::string redacted = redact(cut_utf8(text, 16'384));
  std::string line;
  std::size_t tag_start = std::string::npos;
  for (const char letter : redacted) {
    if (letter == '>' && tag_start != std::string::npos) {
      line.resize(std::exchange(tag_start, std::string::npos));
      continue;
    }
    if (letter == '<' && tag_start == std::string::npos) tag_start = line.size();
    if (static_cast<unsigned char>(letter) > ' ') {
      line += letter;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return std::string(first_characters(printable(trim(line)), longest_reason));
}

}  // namespace autogate::policy
