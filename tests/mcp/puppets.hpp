#pragma once

#include <array>
#include <list>
#include <string>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "mcp/process.hpp"
#include "tests/mcp/stepper.hpp"
#include "tests/support/scratch.hpp"

// Servers whose every move the test makes itself.
namespace autogate::test {

/// False at the end of input.
inline bool read_available(int descriptor, std::string& into) {
  std::array<char, 65536> chunk{};
  const ssize_t count = read(descriptor, chunk.data(), chunk.size());
  if (count > 0) into.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EAGAIN);
}

/// A real process that passes its input to the test, and the test's lines to its output.
class ProcessPuppet {
 public:
  explicit ProcessPuppet(Stepper& stepper)
      : stepper_(stepper), heard_(open_fifo("heard")), said_(open_fifo("said")) {}

  [[nodiscard]] mcp::Launch launch() const {
    return {.command = "sh",
            .arguments = {"-c", "echo $$ >pid; cat said & cat >heard; kill $!; wait"},
            .directory = scratch_.path()};
  }

  [[nodiscard]] int pid() const { return std::stoi(scratch_.read("pid")); }

  std::string hear() {
    stepper_.until([&] {
      return unread_.find('\n') != std::string::npos || !read_available(heard_.number(), unread_);
    });
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
  }

  void say(const std::string& line) {
    std::string rest = line + "\n";
    stepper_.until([&] {
      const ssize_t count = write(said_.number(), rest.data(), rest.size());
      if (count > 0) rest.erase(0, static_cast<std::size_t>(count));
      return rest.empty();
    });
  }

 private:
  [[nodiscard]] mcp::Descriptor open_fifo(const std::string& name) const {
    mkfifo(scratch_.path(name).c_str(), S_IRUSR | S_IWUSR);
    return mcp::Descriptor(open(scratch_.path(name).c_str(), O_RDWR | O_NONBLOCK));
  }

  Stepper& stepper_;
  Scratch scratch_;
  mcp::Descriptor heard_;
  mcp::Descriptor said_;
  std::string unread_;
};

class HttpPuppet {
 public:
  struct Visit {
    int socket = -1;
    std::string head;
    std::string body;

    void write(std::string_view bytes) const {
      send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }
    void answer(int status, const std::string& content = "",
                const std::string& headers = "") const {
      write("HTTP/1.1 " + std::to_string(status) + " X\r\n" + headers +
            "Content-Length: " + std::to_string(content.size()) + "\r\n\r\n" + content);
    }
    void begin_stream() const {
      write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n");
    }
    void hang_up() const { shutdown(socket, SHUT_RDWR); }
    [[nodiscard]] bool was_closed() const {
      char byte = 0;
      return recv(socket, &byte, 1, MSG_PEEK) == 0;
    }
  };

  explicit HttpPuppet(Stepper& stepper) : stepper_(stepper) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_.number(), generic, size) != 0) throw std::runtime_error("cannot bind");
    listen(listener_.number(), SOMAXCONN);
    getsockname(listener_.number(), generic, &size);
    authority_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }

  [[nodiscard]] const std::string& authority() const { return authority_; }
  [[nodiscard]] std::string url(const std::string& path) const {
    return "http://" + authority_ + path;
  }

  /// Refuses further connections.
  void stop_listening() const { shutdown(listener_.number(), SHUT_RDWR); }

  Visit next() {
    std::optional<Visit> visit;
    stepper_.until([&] { return (visit = poll()).has_value(); });
    return *visit;
  }

  std::optional<Visit> poll() {
    mcp::Descriptor accepted(accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK));
    if (accepted.is_open()) connections_.emplace_back(std::move(accepted), "");
    for (auto& [socket, unread] : connections_) {
      read_available(socket.number(), unread);
      const std::size_t blank = unread.find("\r\n\r\n");
      if (blank == std::string::npos) continue;
      const std::string head = unread.substr(0, blank + 2);
      const std::size_t field = head.find("Content-Length: ");
      const std::size_t size = field == std::string::npos ? 0 : std::stoul(head.substr(field + 16));
      if (unread.size() < blank + 4 + size) continue;
      return Visit{socket.number(), head, std::exchange(unread, {}).substr(blank + 4)};
    }
    return std::nullopt;
  }

 private:
  Stepper& stepper_;
  mcp::Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)};
  std::string authority_;
  std::list<std::pair<mcp::Descriptor, std::string>> connections_;
};

}  // namespace autogate::test
