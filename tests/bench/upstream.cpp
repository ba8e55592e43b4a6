// A server that does next to nothing, so that a benchmark measures what stands before it. It
// answers in either era, and reads only as much of a message as its own clients need.
//   bench_upstream stdio|http [TOOLS]     (http prints its port)
#include <array>
#include <charconv>
#include <csignal>
#include <iostream>
#include <map>
#include <string>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr auto npos = std::string_view::npos;

std::string repeated(std::string_view piece, std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += piece;
  return text;
}

std::string_view after(std::string_view text, std::string_view key, std::string_view ends) {
  const std::size_t at = text.find(key);
  if (at == npos) return {};
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find_first_of(ends));
}

class Answers {
 public:
  explicit Answers(int tools) {
    for (int index = 0; index < tools; ++index) {
      constexpr std::array<std::string_view, 5> names{"echo", "text", "rows", "shell", "post"};
      const std::string name = index < 5 ? std::string(names.at(index)) : std::to_string(index);
      listing_ += std::string(index == 0 ? "" : ",") + R"({"name":")" + name +
                  R"(","description":"Does nothing, and says so at about the usual length.",)"
                  R"("inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}})";
    }
    listing_ += R"(],"ttlMs":0,"cacheScope":"private")";
  }

  /// Empty for a notification.
  [[nodiscard]] std::string to(std::string_view request) const {
    const std::string_view id = after(request, R"("id":)", ",}");
    if (id.empty()) return {};
    std::string reply = R"({"jsonrpc":"2.0","id":)";
    reply.append(id).append(R"(,"result":{)");
    if (request.find("io.modelcontextprotocol/") != npos) reply += R"("resultType":"complete",)";
    reply.append(result_of(request)).append("}}\n");
    return reply;
  }

 private:
  [[nodiscard]] std::string_view result_of(std::string_view request) const {
    const std::string_view method = after(request, R"("method":")", "\"");
    if (method == "tools/call") {
      const std::string_view tool = after(request, R"("name":")", "\"");
      if (tool == "text") return text_;
      return tool == "rows" ? std::string_view(rows_)
                            : R"("content":[{"type":"text","text":"done"}])";
    }
    if (method == "tools/list") return listing_;
    return R"("protocolVersion":"2025-11-25","supportedVersions":["2026-07-28"],)"
           R"("capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"})";
  }

  std::string listing_ = R"("tools":[)";
  std::string text_ =
      R"("content":[{"type":"text","text":")" +
      repeated(R"(  if (name == \"café\") return lookup(table, name);\n)", mebibyte) + R"("}])";
  std::string rows_ = R"("content":[],"structuredContent":{"rows":[)" +
                      repeated(R"({"id":12345,"name":"Ada","price":19.99,"ok":true},)", mebibyte) +
                      "{}]}";
};

bool read_more(int from, std::string& buffer) {
  std::array<char, 65536> bytes;
  const ssize_t count = ::read(from, bytes.data(), bytes.size());
  if (count > 0) buffer.append(bytes.data(), count);
  return count > 0;
}

void write_all(int to, std::string_view text) {
  for (ssize_t count = 0; !text.empty() && count >= 0; text.remove_prefix(count < 0 ? 0 : count)) {
    count = ::write(to, text.data(), text.size());
  }
}

void serve_lines(const Answers& answers) {
  std::string buffer;
  while (read_more(STDIN_FILENO, buffer)) {
    for (std::size_t end = buffer.find('\n'); end != npos; end = buffer.find('\n')) {
      write_all(STDOUT_FILENO, answers.to(std::string_view(buffer).substr(0, end)));
      buffer.erase(0, end + 1);
    }
  }
}

/// Answers once the request is whole.
void answer_http(const Answers& answers, int socket, std::string& buffer) {
  const std::size_t head = buffer.find("\r\n\r\n");
  if (head == npos) return;
  const std::string_view digits = after(std::string_view(buffer).substr(0, head), "ength: ", "\r");
  std::size_t length = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), length);
  if (buffer.size() < head + 4 + length) return;

  const std::string body = answers.to(std::string_view(buffer).substr(head));
  std::string reply = body.empty() ? "HTTP/1.1 202 Accepted" : "HTTP/1.1 200 OK";
  if (!buffer.starts_with("POST")) reply = "HTTP/1.1 405 Method Not Allowed";
  reply += "\r\nContent-Type: application/json\r\nContent-Length: ";
  write_all(socket, reply.append(std::to_string(body.size())).append("\r\n\r\n").append(body));
  buffer.clear();
}

void serve_http(const Answers& answers) {
  const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
  const int on = 1;
  ::setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(listener, generic, size) != 0 || ::listen(listener, SOMAXCONN) != 0) return;
  ::getsockname(listener, generic, &size);
  std::cout << ntohs(address.sin_port) << std::endl;

  const int events = ::epoll_create1(0);
  const auto watch = [events](int socket) {
    epoll_event wish{.events = EPOLLIN, .data = {.fd = socket}};
    ::epoll_ctl(events, EPOLL_CTL_ADD, socket, &wish);
  };
  watch(listener);
  std::map<int, std::string> buffers;
  for (epoll_event event{}; ::epoll_wait(events, &event, 1, -1) == 1;) {
    const int socket = event.data.fd;
    if (socket == listener) {
      watch(::accept(listener, nullptr, nullptr));
    } else if (read_more(socket, buffers[socket])) {
      answer_http(answers, socket, buffers[socket]);
    } else {
      buffers.erase(socket);
      ::close(socket);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const Answers answers(argc > 2 ? std::atoi(argv[2]) : 5);
  if (argc > 1 && std::string_view(argv[1]) == "http") {
    serve_http(answers);
  } else {
    serve_lines(answers);
  }
}
