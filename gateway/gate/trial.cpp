#include "gateway/gate/trial.hpp"

#include <atomic>
#include <random>

#include "mcp/crypto.hpp"

namespace autogate::gate {
namespace {

std::string new_call_id() {
  // Not OpenSSL's generator, whose start-up would be a good part of a hook's life.
  static const std::string process = [] {
    std::random_device entropy;
    std::string bytes(8, '\0');
    for (char& byte : bytes) byte = static_cast<char>(entropy());
    return mcp::to_hex(bytes) + '-';
  }();
  static std::atomic<std::uint64_t> count = 0;
  return process + std::to_string(++count);
}

}  // namespace

Trial::Trial(Request given, std::stop_token cancellation)
    : request(std::move(given)),
      stop(std::move(cancellation)),
      id(new_call_id()),
      projection(policy::project(request.call)) {}

void Trial::rewrite(policy::Arguments arguments) {
  request.call.arguments = std::move(arguments);
  projection = policy::project(request.call);
  fingerprint_.clear();
  findings.review.reset();
  rewritten = true;
}

const std::string& Trial::fingerprint() {
  if (fingerprint_.empty()) fingerprint_ = policy::fingerprint(request.call);
  return fingerprint_;
}

policy::Event Trial::as_event(bool refused) const {
  return {.tool = policy::rule_name(tool()), .text = projection.json, .refused = refused};
}

}  // namespace autogate::gate
