// An event stream gives the same events however it is split, and none beyond the limit.
#include <cstdint>
#include <cstdlib>

#include "mcp/http/event_parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using autogate::mcp::http::Event;
  using autogate::mcp::http::EventParser;
  constexpr std::size_t limit = 64;
  if (size == 0) return 0;
  const std::size_t piece = data[0] % 16U + 1;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);

  EventParser whole(limit);
  EventParser split(limit);
  std::vector<Event> events;
  for (std::size_t at = 0; at < text.size(); at += piece) {
    for (Event& event : split.feed(text.substr(at, piece))) {
      if (!event.too_long && event.data.size() > limit) std::abort();
      events.push_back(std::move(event));
    }
  }
  if (whole.feed(text) != events || whole.last_id() != split.last_id()) std::abort();
  return 0;
}
