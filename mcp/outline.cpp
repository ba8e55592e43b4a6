#include "mcp/outline.hpp"

#include <algorithm>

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
  while (!bytes.empty() && text_.size() < longest_outline) {
    const char byte = bytes.front();
    const bool nests = (byte == '{' || byte == '[') && !text_.empty();
    if (!part_ && (nests || byte == '"')) part_.emplace();
    if (part_) {
      bytes.remove_prefix(feed_part(bytes));
      continue;
    }
    // A byte-order mark goes with the white space.
    if (byte > ' ' && byte <= '~') text_ += byte;
    bytes.remove_prefix(1);
  }
}

std::size_t Outline::feed_part(std::string_view bytes) {
  const std::size_t length = part_->find_in(bytes);
  const std::size_t room = longest_outlined_string + 1 - start_of_part_.size();
  start_of_part_ += bytes.substr(0, std::min(length, room));
  if (length == std::string_view::npos) return bytes.size();

  if (start_of_part_.front() != '"') {
    text_ += start_of_part_.front() == '{' ? "{}" : "[]";
  } else if (start_of_part_.size() > longest_outlined_string) {
    text_ += "null";
  } else {
    text_ += start_of_part_;
  }
  start_of_part_.clear();
  part_.reset();
  return length;
}

}  // namespace autogate::mcp
