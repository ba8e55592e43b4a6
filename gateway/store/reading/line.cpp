#include "gateway/store/reading/line.hpp"

#include <array>
#include <charconv>

#include "mcp/json.hpp"

namespace autogate::store {
namespace {

template <typename Value>
using LineMember = std::pair<std::string_view, Value AuditLine::*>;

// In the order in which they are written.
constexpr std::array<LineMember<std::string_view>, 14> text_members{{
    {"time", &AuditLine::time},
    {"call", &AuditLine::call},
    {"conversation", &AuditLine::conversation},
    {"principal", &AuditLine::principal},
    {"server", &AuditLine::server},
    {"tool", &AuditLine::tool},
    {"kind", &AuditLine::kind},
    {"decision", &AuditLine::decision},
    {"stage", &AuditLine::stage},
    {"reason", &AuditLine::reason},
    {"outcome", &AuditLine::outcome},
    {"cause", &AuditLine::cause},
    {"approver", &AuditLine::approver},
    {"approval", &AuditLine::approval},
}};
constexpr std::array<LineMember<std::int64_t>, 3> number_members{{
    {"micros", &AuditLine::micros},
    {"inputTokens", &AuditLine::input_tokens},
    {"outputTokens", &AuditLine::output_tokens},
}};

/// Walks a line. Past its end every step fails.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : text_(text) {}

  /// Steps over `mark` if it comes next.
  bool take(char mark) {
    if (next() != mark) return false;
    ++at_;
    return true;
  }

  /// Zero at the end.
  char next() {
    while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) <= ' ') ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  /// After an opening quote: steps over the rest of the string, and returns that.
  std::string_view rest_of_string() {
    const std::size_t start = at_;
    for (at_ = text_.find('"', at_); at_ != text_.npos; at_ = text_.find('"', at_ + 1)) {
      std::size_t backslashes = 0;
      while (text_[at_ - backslashes - 1] == '\\') ++backslashes;
      if (backslashes % 2 == 0) return text_.substr(start, at_++ - start);
    }
    return {};
  }

  /// Steps over a value of any type, up to the comma or brace behind it.
  std::string_view any_value() {
    const std::size_t start = at_;
    for (int depth = 0; at_ < text_.size();) {
      const char mark = text_[at_];
      if (depth == 0 && (mark == ',' || mark == '}')) return text_.substr(start, at_ - start);
      ++at_;
      if (mark == '"') rest_of_string();
      if (mark == '{' || mark == '[') ++depth;
      if (mark == '}' || mark == ']') --depth;
    }
    return {};
  }

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

void read_member(AuditLine& line, std::string_view key, LineCursor& cursor) {
  if (key != "projection" && cursor.take('"')) {
    const std::string_view text = cursor.rest_of_string();
    for (const auto& [name, member] : text_members) {
      if (name == key) return static_cast<void>(line.*member = text);
    }
    return;
  }
  cursor.next();
  const std::string_view value = cursor.any_value();
  if (key == "projection") line.projection = value;
  for (const auto& [name, member] : number_members) {
    if (name == key) std::from_chars(value.begin(), value.end(), line.*member);
  }
}

}  // namespace

std::optional<AuditLine> AuditLine::scan(std::string_view text) {
  AuditLine line{.whole = text};
  LineCursor cursor(text);
  if (!cursor.take('{')) return std::nullopt;
  do {
    if (!cursor.take('"')) return std::nullopt;
    const std::string_view key = cursor.rest_of_string();
    if (!cursor.take(':')) return std::nullopt;
    read_member(line, key, cursor);
  } while (cursor.take(','));
  if (!cursor.take('}') || cursor.next() != '\0') return std::nullopt;
  return line;
}

std::string unescaped(std::string_view member) {
  std::string text(member);
  if (member.find('\\') == std::string_view::npos) return text;
  const mcp::Result<mcp::Json> parsed = mcp::Json::parse('"' + text + '"');
  return parsed ? parsed->as_string().value_or(text) : text;
}

}  // namespace autogate::store
