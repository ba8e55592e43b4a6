#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct redisReader;

// RESP2 without I/O, by way of hiredis.
namespace autogate::store::redis {

using Command = std::vector<std::string>;

struct Reply {
  enum class Type { nothing, text, number, array, error };

  Type type = Type::nothing;
  std::string text;
  long number = 0;
  std::vector<Reply> elements;
};

[[nodiscard]] std::string encode(const Command& command);

class ReplyReader {
 public:
  ReplyReader();

  void feed(std::string_view bytes);
  /// Empty until a whole reply has been fed. Throws Unavailable if the bytes are not the protocol.
  [[nodiscard]] std::optional<Reply> next();

 private:
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
};

}  // namespace autogate::store::redis
