#include "mcp/http/event_parser.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace autogate::mcp::http::event_parser_test {

using testing::ElementsAre;

std::vector<Event> events_in(std::string_view text, std::size_t piece, std::size_t limit = 100) {
  EventParser parser(limit);
  std::vector<Event> events;
  for (std::size_t at = 0; at < text.size(); at += piece) {
    for (Event& event : parser.feed(text.substr(at, piece))) events.push_back(std::move(event));
  }
  return events;
}

TEST(EventParser, ReadsEveryLineEndingHoweverItIsSplit) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char* line : {"data: é", "data:  b", "data", ": comment", "", "id: 1", "data:", "",
                             "event: endpoint", "other: x", "data:/here", "", "data: unfinished"}) {
      text += line + end;
    }
    for (std::size_t piece = 1; piece <= text.size(); ++piece) {
      EXPECT_THAT(events_in(text, piece),
                  ElementsAre(Event{"message", "é\n b\n"}, Event{"endpoint", "/here"}));
    }
  }
}

TEST(EventParser, ResumesFromTheLastCompleteEvent) {
  EventParser parser(100);
  EXPECT_TRUE(parser.feed("id: 1\nretry: 500\ndata:\n\nretry: soon\nid: 2\ndata: ha").empty());
  parser.restart();
  EXPECT_EQ(parser.last_id(), "1");
  EXPECT_EQ(parser.retry(), std::chrono::milliseconds(500));
  EXPECT_THAT(parser.feed("data: whole\n\n"), ElementsAre(Event{"message", "whole"}));
}

TEST(EventParser, OutlinesAnEventBeyondTheLimit) {
  EXPECT_THAT(
      events_in("data: {\"result\":[1,2,3],\ndata: \"id\":4}\n\ndata: ok\n\n", 3, 8),
      ElementsAre(Event{"message", R"({"result":[],"id":4})", true}, Event{"message", "ok"}));
}

TEST(EventParser, DoesNotDependOnTheSplitting) {
  EXPECT_TRUE(rc::check([] {
    const auto parts = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "data", "event", "id", ":", " ", "\r", "\n", "\n\n", "{", "x"));
    std::string text;
    for (const std::string& part : parts) text += part;
    const auto piece = *rc::gen::inRange<std::size_t>(1, 8);
    RC_ASSERT((events_in(text, piece, 6) == events_in(text, text.size() + 1, 6)));
  }));
}

}  // namespace autogate::mcp::http::event_parser_test
