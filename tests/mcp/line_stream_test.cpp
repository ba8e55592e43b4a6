#include "mcp/line_stream.hpp"

#include <csignal>

#include <gmock/gmock.h>

#include "mcp/outline.hpp"
#include "mcp/platform.hpp"
#include "tests/mcp/puppets.hpp"

namespace autogate::mcp::line_stream_test {

using testing::ElementsAre;

std::vector<std::string> lines_in(const std::string& text, std::size_t limit = 1U << 20U) {
  const test::Scratch scratch;
  test::Stepper stepper;
  LineReader reader(stepper.executor(),
                    Descriptor(open(scratch.write("in", text).c_str(), O_RDONLY)), limit);
  std::vector<std::string> lines;
  for (Line line; (line = stepper.run(reader.next())).kind != Line::Kind::end;) {
    lines.push_back((line.kind == Line::Kind::too_long ? "too long: " : "") + line.text);
  }
  return lines;
}

TEST(LineReader, TakesTextAsEditorsSaveIt) {
  EXPECT_THAT(lines_in("\xEF\xBB\xBF{}\r\n\n \t\r\n[1]\nlast"), ElementsAre("{}", "[1]", "last"));
}

TEST(LineReader, KeepsCharactersThatStraddleReads) {
  std::string euros = "x";
  while (euros.size() < 600'000) euros += "€";
  EXPECT_THAT(lines_in(euros + "\n" + euros + "\n"), ElementsAre(euros, euros));
}

TEST(LineReader, OutlinesALineBeyondTheLimitAndGoesOn) {
  const std::string huge =
      R"({"result":{"id":1,"s":")" + std::string(50'000, 'x') + R"("},"id":7})";
  EXPECT_THAT(
      lines_in("12345\r\n123456\n" + huge + "\nnext\n", 5),
      ElementsAre("12345", "too long: 123456", R"(too long: {"result":{},"id":7})", "next"));
}

TEST(LineReader, EndsWhenClosedAndRestoresBlocking) {
  test::Stepper stepper;
  const platform::Pipe pipe = std::move(*platform::make_pipe());
  LineReader reader(stepper.executor(), Descriptor(dup(pipe.read_end.number())), 100);
  const auto line = stepper.start(reader.next());
  stepper.settle();
  reader.close();
  EXPECT_EQ(stepper.finish(line).kind, Line::Kind::end);
  EXPECT_EQ(fcntl(pipe.read_end.number(), F_GETFL) & O_NONBLOCK, 0);
}

TEST(LineWriter, QueuesInOrderWhatIsNotReadYet) {
  test::Stepper stepper;
  platform::Pipe pipe = std::move(*platform::make_pipe());
  LineWriter writer(stepper.executor(), std::move(pipe.write_end));
  LineReader reader(stepper.executor(), std::move(pipe.read_end), SIZE_MAX / 2);
  const std::string large(2'000'000, '7');
  writer.send(large);
  writer.send("[1,\r\n2]");
  EXPECT_GT(writer.backlog(), 0U);
  const auto drained = stepper.start(writer.drain_to(0));
  EXPECT_EQ(stepper.run(reader.next()).text, large);
  EXPECT_EQ(stepper.run(reader.next()).text, "[1,  2]");
  EXPECT_EQ(stepper.finish(drained), Wake::raised);
}

TEST(LineWriter, ReportsAReaderThatLeft) {
  std::signal(SIGPIPE, SIG_IGN);
  test::Stepper stepper;
  LineWriter writer(stepper.executor(), std::move(platform::make_pipe()->write_end));
  EXPECT_FALSE(writer.send("{}"));
}

TEST(Outline, IsNotMisledByStrings) {
  EXPECT_EQ(Outline::of(R"({"a":["}]\"\\",{"id":1}], "id" : "x\"}"})"), R"({"a":[],"id":"x\"}"})");
  EXPECT_EQ(Outline::of(R"({"a":")" + std::string(9000, 'x') + R"(","id":2})"),
            R"({"a":null,"id":2})");
  EXPECT_LE(Outline::of(std::string(100'000, '1')).size(), 8192U);
}

}  // namespace autogate::mcp::line_stream_test
