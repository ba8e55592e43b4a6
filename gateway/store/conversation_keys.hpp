#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "gateway/store/conversations.hpp"

// Where a conversation's parts are stored, and in what form.
namespace autogate::store {

namespace family {
inline constexpr std::string_view state = "state:";
inline constexpr std::string_view calls = "calls:";
inline constexpr std::string_view messages = "messages:";
inline constexpr std::string_view process = "process:";
inline constexpr std::string_view hooked = "hooked:";
}  // namespace family

[[nodiscard]] std::string key_of(std::string_view family, const Conversation& conversation);
[[nodiscard]] std::optional<Conversation> conversation_in(std::string_view key);

/// How long a conversation's parts outlast their last write.
[[nodiscard]] std::chrono::seconds lifetime_of(const Conversation& conversation);

/// The time in nanoseconds, above every rank that this process has been given before. Events are
/// ranked when they happen, so the order in which they are written does not matter.
[[nodiscard]] std::int64_t next_rank();

[[nodiscard]] std::string encode_call(const policy::Event& call);
[[nodiscard]] policy::Event decode_call(std::string_view stored);

}  // namespace autogate::store
