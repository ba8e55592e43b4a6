// The gateway's own share of a review, and the cost of redacting and projecting every call.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/write.hpp>

#include "gateway/gate/gate.hpp"
#include "policy/review/projection.hpp"
#include "policy/text.hpp"
#include "tests/support/repeated.hpp"

namespace {

using namespace autogate;
using boost::asio::ip::tcp;
using test::repeated;

constexpr std::string_view source_line =
    "  const total = items.reduce((sum, item) => sum + item.price, 0); // \"token\": next\n";

/// Of this thread alone, so neither the scripted model nor waiting for it counts.
double cpu_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

policy::Call call_with(const boost::json::object& arguments) {
  const policy::Tool tool{.server = "wiki", .name = "edit_page"};
  return {std::make_shared<policy::Tool>(tool), policy::Arguments(policy::print_json(arguments))};
}

void measure_projection(const char* what, const boost::json::object& arguments, int rounds) {
  const policy::Call call = call_with(arguments);
  const auto cost_of = [rounds](auto work) {
    const double start = cpu_microseconds();
    for (int round = 0; round < rounds; ++round) work();
    return (cpu_microseconds() - start) / rounds;
  };
  const double parsing = cost_of([&] { policy::Arguments(call.arguments.text(), nullptr); });
  const double projecting = cost_of([&] { (void)policy::project(call); });
  std::printf("redact and project %-16s %9.2f µs  %5.1fx parsing the arguments\n", what, projecting,
              projecting / parsing);
}

/// Allows every call that comes over one connection.
void serve_verdicts(tcp::acceptor& acceptor) {
  const std::string body =
      R"({"choices":[{"message":{"content":"{\"shouldBlock\":false}"},"finish_reason":"stop"}]})";
  const std::string reply =
      "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
  tcp::socket socket = acceptor.accept();
  boost::system::error_code closed;
  for (std::string request;; request.clear()) {
    const std::size_t head =
        read_until(socket, boost::asio::dynamic_buffer(request), "\r\n\r\n", closed);
    if (closed) return;
    const std::size_t length = std::stoul(request.substr(request.find("Content-Length:") + 15, 12));
    read(socket, boost::asio::dynamic_buffer(request),
         boost::asio::transfer_exactly(head + length - request.size()));
    write(socket, boost::asio::buffer(reply));
  }
}

std::vector<policy::Event> history_of(std::size_t turns) {
  const policy::Call call = call_with({{"page", "Home"}, {"text", repeated(source_line, 10)}});
  std::vector<policy::Event> history;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    history.push_back({.type = policy::Event::Type::user_message,
                       .text = repeated("Please fix the \"total\" on the page.\n", 8)});
    history.push_back({.tool = "mcp__wiki__edit_page", .text = policy::project(call).json});
  }
  return history;
}

mcp::Task<> measure_reviews(std::string url) {
  const auto http = std::make_shared<mcp::http::Client>(co_await boost::asio::this_coro::executor);
  models::Classifier classifier(http);
  const auto settings = std::make_shared<config::Settings>();
  settings->classifier.endpoint = config::ModelEndpoint{.base_url = url, .model = "scripted"};
  const policy::Call call = call_with({{"page", "Home"}, {"text", repeated(source_line, 10)}});

  for (const std::size_t turns : {std::size_t{1}, policy::events_kept}) {
    const std::vector<policy::Event> history = history_of(turns);
    std::vector<double> reviews;
    std::vector<double> posts;
    std::size_t bytes = 0;
    while (reviews.size() < 500) {
      double start = cpu_microseconds();
      const gate::Rehearsal done = co_await gate::rehearse(settings, call, history, &classifier);
      reviews.push_back(cpu_microseconds() - start);
      if (done.review->finding != models::Review::Finding::allow) {
        throw std::runtime_error(done.review->reason);
      }
      bytes = done.prompt->fixed.size() + done.prompt->situation.size();
      mcp::http::Request bare{.method = "POST", .target = url, .body = std::string(bytes, 'x')};
      const mcp::http::FetchOptions options;
      start = cpu_microseconds();
      co_await http->fetch(std::move(bare), options);
      posts.push_back(cpu_microseconds() - start);
    }
    std::printf("review with a prompt of %6zu bytes %9.2f µs  %5.1fx posting as many bytes\n",
                bytes, median(reviews), median(reviews) / median(posts));
  }
}

}  // namespace

int main() try {
  measure_projection("a path", {{"path", "/home/dev/project/src/main.cpp"}}, 200'000);
  measure_projection("1 KB of code", {{"text", repeated(source_line, 12)}}, 20'000);
  measure_projection("1 MB of code", {{"text", repeated(source_line, 12'000)}}, 20);

  boost::asio::io_context context;
  tcp::acceptor acceptor(context, {boost::asio::ip::address_v4::loopback(), 0});
  const std::string url = "http://127.0.0.1:" + std::to_string(acceptor.local_endpoint().port());
  const std::jthread model([&acceptor] { serve_verdicts(acceptor); });
  mcp::run_to_end(measure_reviews(url));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
