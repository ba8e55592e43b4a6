#pragma once

#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "config/settings.hpp"
#include "mcp/http/message.hpp"

namespace autogate::models {

/// What a service sent back with a success status.
struct Completion {
  enum class Finish { normal, truncated, other };

  Finish finish = Finish::other;
  std::string finish_name;  ///< As the service has it.
  std::string text;         ///< Without any reasoning.
  bool reasoned = false;
  long input_tokens = 0;
  long output_tokens = 0;
};

/// One family of APIs.
struct Provider {
  std::string_view name;
  std::string (*url)(const config::ModelEndpoint& endpoint);
  mcp::http::Headers (*headers)(const std::string& key);
  /// All that a request cannot do without.
  boost::json::object (*body)(const std::string& model, std::string_view system,
                              std::string_view user);
  Completion (*read)(const boost::json::value& reply);
};

[[nodiscard]] const Provider& provider_of(const config::ModelEndpoint& endpoint);

/// What a JSON pointer leads to, or null.
[[nodiscard]] const boost::json::value& value_at(const boost::json::value& root,
                                                 std::string_view pointer);
/// The same, or the empty string.
[[nodiscard]] std::string_view string_at(const boost::json::value& root, std::string_view pointer);

}  // namespace autogate::models
