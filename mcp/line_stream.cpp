#include "mcp/line_stream.hpp"

#include <array>
#include <list>
#include <optional>
#include <vector>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fcntl.h>

#include "mcp/outline.hpp"

namespace autogate::mcp {
namespace {

/// The blocking mode is shared with whoever else holds the file, such as the user's shell.
class NonBlockingStream : public boost::asio::posix::stream_descriptor {
 public:
  NonBlockingStream(const Executor& executor, Descriptor descriptor)
      : boost::asio::posix::stream_descriptor(executor),
        was_blocking_((fcntl(descriptor.number(), F_GETFL) & O_NONBLOCK) == 0) {
    boost::system::error_code unusable;
    assign(descriptor.release(), unusable);
    non_blocking(true, unusable);
  }
  ~NonBlockingStream() { restore_and_close(); }

  void restore_and_close() {
    boost::system::error_code ignored;
    if (was_blocking_) non_blocking(false, ignored);
    close(ignored);
  }

 private:
  bool was_blocking_;
};

}  // namespace

class LineReader::Input {
 public:
  Input(const Executor& executor, Descriptor input, std::size_t limit)
      : stream_(executor, std::move(input)), limit_(limit) {}

  Task<Line> next() {
    while (stream_.is_open()) {
      if (std::optional<Line> line = take_buffered()) co_return std::move(*line);
      if (last_read_ == chunk_.size() && last_read_ < largest_chunk) chunk_.resize(last_read_ * 4);
      boost::system::error_code ended;
      last_read_ = co_await stream_.async_read_some(
          boost::asio::buffer(chunk_),
          boost::asio::redirect_error(boost::asio::use_awaitable, ended));
      unread_ = {chunk_.data(), last_read_};
      if (ended && stream_.is_open()) co_return finish_line().value_or(Line{});
    }
    co_return Line{};
  }

  void close() { stream_.restore_and_close(); }

 private:
  static constexpr std::size_t largest_chunk = std::size_t{256} << 10U;

  std::optional<Line> take_buffered() {
    while (!unread_.empty()) {
      const std::size_t newline = unread_.find('\n');
      collect(unread_.substr(0, newline));
      if (newline == std::string_view::npos) break;
      unread_.remove_prefix(newline + 1);
      if (std::optional<Line> line = finish_line()) return line;
    }
    unread_ = {};
    return std::nullopt;
  }

  void collect(std::string_view bytes) {
    // The carriage return of a CRLF is no part of the message.
    const std::size_t allowed = limit_ + (bytes.empty() || bytes.ends_with('\r') ? 1 : 0);
    if (!outline_ && line_.size() + bytes.size() > allowed) {
      outline_.emplace().feed(std::exchange(line_, {}));
    }
    if (outline_) {
      outline_->feed(bytes);
    } else {
      line_ += bytes;
    }
  }

  std::optional<Line> finish_line() {
    if (const auto outline = std::exchange(outline_, std::nullopt)) {
      return Line{Line::Kind::too_long, outline->text()};
    }
    std::string text = std::exchange(line_, {});
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    if (text.ends_with('\r')) text.pop_back();
    if (text.find_first_not_of(" \t\r") == std::string::npos) return std::nullopt;
    return Line{Line::Kind::whole, std::move(text)};
  }

  NonBlockingStream stream_;
  std::size_t limit_;
  std::vector<char> chunk_ = std::vector<char>(4096);
  std::size_t last_read_ = 0;
  std::string_view unread_;
  std::string line_;
  std::optional<Outline> outline_;
};

LineReader::LineReader(const Executor& executor, Descriptor input, std::size_t limit)
    : input_(std::make_unique<Input>(executor, std::move(input), limit)) {}

LineReader::~LineReader() = default;

Task<Line> LineReader::next() { return input_->next(); }

void LineReader::close() { input_->close(); }

class LineWriter::Output : public std::enable_shared_from_this<Output> {
 public:
  Output(const Executor& executor, Descriptor output) : stream_(executor, std::move(output)) {}

  bool send(std::string json) {
    if (!is_open()) return false;
    blank_out('\n', json);
    blank_out('\r', json);
    backlog_ += json.size() + 1;
    queue_.push_back(std::move(json));
    if (queue_.size() == 1) flush();
    return is_open();
  }

  [[nodiscard]] bool is_open() const { return stream_.is_open(); }
  [[nodiscard]] std::size_t backlog() const { return backlog_; }

  static Task<Wake> drain_to(std::shared_ptr<Output> self, std::size_t bytes, std::stop_token stop,
                             Deadline deadline) {
    Wake wake = Wake::raised;
    while (wake == Wake::raised && self->backlog_ > bytes) {
      self->progress_.reset();
      wake = co_await self->progress_.wait(stop, deadline);
    }
    co_return wake;
  }

  void close() {
    stream_.restore_and_close();
    queue_.clear();
    backlog_ = 0;
    progress_.raise();
  }

 private:
  static void blank_out(char unwanted, std::string& text) {
    for (auto at = text.find(unwanted); at != std::string::npos; at = text.find(unwanted, at)) {
      text[at] = ' ';
    }
  }

  void flush() {
    boost::system::error_code error;
    while (!queue_.empty() && !error) {
      const std::array<boost::asio::const_buffer, 2> rest = {
          boost::asio::buffer(queue_.front()) + written_, boost::asio::buffer("\n", 1)};
      const std::size_t count = stream_.write_some(rest, error);
      written_ += count;
      backlog_ -= count;
      if (written_ > queue_.front().size()) {
        queue_.pop_front();
        written_ = 0;
      }
    }
    progress_.raise();
    if (error == boost::asio::error::would_block) {
      flush_when_writable();
    } else if (error) {
      close();
    }
  }

  void flush_when_writable() {
    stream_.async_wait(NonBlockingStream::wait_write,
                       [self = shared_from_this()](boost::system::error_code) { self->flush(); });
  }

  NonBlockingStream stream_;
  std::list<std::string> queue_;
  std::size_t written_ = 0;  ///< Of the first line in the queue.
  std::size_t backlog_ = 0;
  Signal progress_;
};

LineWriter::LineWriter(const Executor& executor, Descriptor output)
    : output_(std::make_shared<Output>(executor, std::move(output))) {}

LineWriter::~LineWriter() { close(); }

bool LineWriter::send(std::string json) { return output_->send(std::move(json)); }

bool LineWriter::is_open() const { return output_->is_open(); }

std::size_t LineWriter::backlog() const { return output_->backlog(); }

Task<Wake> LineWriter::drain_to(std::size_t bytes, std::stop_token stop, Deadline deadline) {
  return Output::drain_to(output_, bytes, std::move(stop), deadline);
}

void LineWriter::close() { output_->close(); }

}  // namespace autogate::mcp
