#pragma once

#include <memory>
#include <string>

#include "mcp/async.hpp"
#include "mcp/descriptor.hpp"

// One JSON message per line, over a pipe, socket, terminal or file. For stdin and stdout, pass
// duplicates: each end closes its descriptor, having first restored its blocking mode.
namespace autogate::mcp {

struct Line {
  enum class Kind { whole, too_long, end };

  Kind kind = Kind::end;
  /// Without its line ending. Of a line that is too long, only the Outline.
  std::string text;
};

class LineReader {
 public:
  LineReader(const Executor& executor, Descriptor input, std::size_t limit);
  ~LineReader();

  /// Skips blank lines and a leading byte-order mark. The last line needs no newline. Nothing is
  /// read between calls, so a caller that pauses holds the sender back.
  Task<Line> next();

  /// Makes `next`, under way or later, give the end.
  void close();

 private:
  class Input;
  std::unique_ptr<Input> input_;
};

class LineWriter {
 public:
  LineWriter(const Executor& executor, Descriptor output);
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  ~LineWriter();

  /// Writes `json` and a newline, and queues what the reader does not take at once. Line breaks
  /// within it become spaces. False if the output is closed, and then nothing was written.
  bool send(std::string json);

  [[nodiscard]] bool is_open() const;
  /// The bytes that are queued.
  [[nodiscard]] std::size_t backlog() const;

  /// Waits until at most `bytes` are queued, as is so once the output has closed.
  Task<Wake> drain_to(std::size_t bytes, std::stop_token stop = {}, Deadline deadline = never);

  /// Drops what is queued.
  void close();

 private:
  class Output;
  std::shared_ptr<Output> output_;
};

}  // namespace autogate::mcp
