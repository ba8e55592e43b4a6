#include "gateway/models/complaint.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include <boost/algorithm/string/replace.hpp>

#include "gateway/models/providers.hpp"
#include "policy/review/answer.hpp"
#include "policy/text.hpp"

namespace autogate::models {
namespace {

using std::chrono::milliseconds;

/// The number that starts `text`, in units of `unit_ms`.
std::optional<milliseconds> pause_in(std::string_view text, double unit_ms) {
  double number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  if (!is_number || !(number >= 0)) return std::nullopt;
  return milliseconds(static_cast<long>(std::min(number * unit_ms, 1e9)));
}

std::optional<milliseconds> pause_until(std::string_view date) {
  std::tm time{};
  if (strptime(std::string(date).c_str(), "%a, %d %b %Y %H:%M:%S GMT", &time) == nullptr) {
    return std::nullopt;
  }
  return std::chrono::seconds(std::clamp<long>(timegm(&time) - std::time(nullptr), 0, 1'000'000));
}

milliseconds asked_pause(const mcp::http::Headers& headers, const boost::json::value& body) {
  const auto header = [&](std::string_view name) {
    return mcp::http::find_header(headers, name).value_or("");
  };
  if (const auto pause = pause_in(header("retry-after-ms"), 1)) return *pause;
  if (const auto pause = pause_in(header("retry-after"), 1000)) return *pause;
  if (const auto pause = pause_until(header("retry-after"))) return *pause;
  if (const auto* details = value_at(body, "/error/details").if_array()) {
    for (const boost::json::value& detail : *details) {
      if (const auto pause = pause_in(string_at(detail, "/retryDelay"), 1000)) return *pause;
    }
  }
  return usual_retry_pause;
}

bool is_passing(unsigned status, const mcp::http::Headers& headers) {
  if (const auto advice = mcp::http::find_header(headers, "x-should-retry")) {
    return advice == "true";
  }
  return status == 408 || status == 409 || status == 429 || status >= 500;
}

/// Such an error may mention `max_tokens` without being about it.
bool is_about_length(std::string_view body) {
  const std::string lowered = policy::lower(body);
  return std::ranges::any_of(
      std::array{"context length", "context_length", "context size", "context window", "too long"},
      [&](const char* words) { return lowered.find(words) != std::string::npos; });
}

std::string what_it_says(const mcp::http::Response& response, const boost::json::value& body,
                         std::string_view key) {
  std::string text;
  for (const char* place :
       {"/error/message", "/0/error/message", "/error", "/message", "/detail"}) {
    if (text.empty()) text = string_at(body, place);
  }
  if (text.empty()) text = response.body;
  text.resize(policy::cut_utf8(text, 16'384).size());
  // Local servers are given keys like "x".
  if (key.size() > 3) boost::replace_all(text, key, "[key]");
  return policy::as_reason(text);
}

}  // namespace

std::optional<Complaint> complaint_in(const mcp::http::Response& response,
                                      const boost::json::value& body, std::string_view key) {
  unsigned status = response.status;
  if (status == 200) {
    // OpenRouter has sent its status before the model behind it fails.
    if (value_at(body, "/error").is_null()) return std::nullopt;
    const boost::json::value& code = value_at(body, "/error/code");
    if (code.is_int64()) status = static_cast<unsigned>(code.get_int64());
  }
  const std::string says = what_it_says(response, body, key);
  Complaint complaint{
      .message = "answered " + std::to_string(status) + (says.empty() ? "" : ": " + says),
      .may_name_parameter = (status == 400 || status == 422) && !is_about_length(response.body)};
  if (is_passing(status, response.headers)) {
    complaint.retry_after = asked_pause(response.headers, body);
  }
  return complaint;
}

}  // namespace autogate::models
