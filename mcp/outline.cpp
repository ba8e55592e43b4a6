#include "mcp/outline.hpp"

namespace autogate::mcp {
namespace {

constexpr std::size_t longest_outlined_string = 512;
constexpr std::size_t longest_outline = 8192;

}  // namespace

std::string Outline::of(std::string_view message) {
  Outline outline;
  outline.feed(message);
  return outline.text();
}

void Outline::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (in_string_) {
      feed_string(byte);
    } else if (byte == '"') {
      in_string_ = true;
      string_.assign(1, byte);
    } else if (byte == '{' || byte == '[') {
      keep(byte);
      ++depth_;
    } else if (byte == '}' || byte == ']') {
      if (depth_ > 0) --depth_;
      keep(byte);
    } else if (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n') {
      keep(byte);
    }
  }
}

void Outline::feed_string(char byte) {
  const bool fits = string_.size() < longest_outlined_string;
  if (fits) string_ += byte;
  in_string_ = escaped_ || byte != '"';
  escaped_ = !escaped_ && byte == '\\';
  if (in_string_) return;
  for (const char kept : fits ? std::string_view(string_) : "null") keep(kept);
}

void Outline::keep(char byte) {
  if (depth_ <= 1 && text_.size() < longest_outline) text_ += byte;
}

}  // namespace autogate::mcp
