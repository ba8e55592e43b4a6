#include "gateway/store/redis/protocol.hpp"

#include <span>

#include <hiredis/hiredis.h>

#include "gateway/store/records.hpp"

namespace autogate::store::redis {
namespace {

Reply copy_of(const redisReply& reply) {
  switch (reply.type) {
    case REDIS_REPLY_STRING:
    case REDIS_REPLY_STATUS:
      return {.type = Reply::Type::text, .text = std::string(reply.str, reply.len)};
    case REDIS_REPLY_ERROR:
      return {.type = Reply::Type::error, .text = std::string(reply.str, reply.len)};
    case REDIS_REPLY_INTEGER:
      return {.type = Reply::Type::number, .number = static_cast<long>(reply.integer)};
    case REDIS_REPLY_ARRAY: {
      Reply array{.type = Reply::Type::array};
      for (const redisReply* element : std::span(reply.element, reply.elements)) {
        array.elements.push_back(copy_of(*element));
      }
      return array;
    }
    default:
      return {};
  }
}

}  // namespace

std::string encode(const Command& command) {
  std::vector<const char*> words;
  std::vector<std::size_t> lengths;
  for (const std::string& word : command) {
    words.push_back(word.data());
    lengths.push_back(word.size());
  }
  char* formatted = nullptr;
  const auto length = redisFormatCommandArgv(&formatted, static_cast<int>(words.size()),
                                             words.data(), lengths.data());
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(char*)> owner(formatted, &redisFreeCommand);
  return {formatted, static_cast<std::size_t>(length)};
}

ReplyReader::ReplyReader() : reader_(redisReaderCreate(), &redisReaderFree) {}

void ReplyReader::feed(std::string_view bytes) {
  redisReaderFeed(reader_.get(), bytes.data(), bytes.size());
}

std::optional<Reply> ReplyReader::next() {
  void* parsed = nullptr;
  if (redisReaderGetReply(reader_.get(), &parsed) != REDIS_OK) {
    throw Unavailable("what answers there does not speak the Redis protocol");
  }
  const std::unique_ptr<void, void (*)(void*)> owner(parsed, &freeReplyObject);
  if (parsed == nullptr) return std::nullopt;
  return copy_of(*static_cast<const redisReply*>(parsed));
}

}  // namespace autogate::store::redis
