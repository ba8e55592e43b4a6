#pragma once

#include <string>
#include <string_view>

namespace autogate::test {

inline std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  text.reserve(piece.size() * count);
  for (std::size_t made = 0; made < count; ++made) text += piece;
  return text;
}

}  // namespace autogate::test
