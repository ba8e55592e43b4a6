#include "mcp/mirror.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <boost/json/value.hpp>

#include "mcp/crypto.hpp"

namespace autogate::mcp {
namespace {

constexpr std::string_view parameter_prefix = "Mcp-Param-";
constexpr std::string_view annotation_key = "x-mcp-header";
constexpr std::string_view wrapper_start = "=?base64?";
constexpr std::string_view wrapper_end = "?=";

bool is_wrapped(std::string_view value) {
  return value.starts_with(wrapper_start) &&
         value.substr(wrapper_start.size()).ends_with(wrapper_end);
}

bool is_printable_ascii(std::string_view value) {
  return std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string encode_mirrored(std::string value) {
  if (is_printable_ascii(value) && !value.starts_with(' ') && !value.ends_with(' ') &&
      !is_wrapped(value)) {
    return value;
  }
  return std::string(wrapper_start).append(to_base64(value)).append(wrapper_end);
}

std::optional<std::string> decode_mirrored(std::string_view value) {
  if (!is_printable_ascii(value)) return std::nullopt;
  if (!is_wrapped(value)) return std::string(value);
  value.remove_prefix(wrapper_start.size());
  value.remove_suffix(wrapper_end.size());
  return from_base64(value);
}

std::optional<std::string> mirrored_name(std::string_view method, const Object& params) {
  if (method == "tools/call" || method == "prompts/get") return params.string_at("name");
  if (method == "resources/read") return params.string_at("uri");
  if (method.starts_with("tasks/")) return params.string_at("taskId");
  return std::nullopt;
}

std::optional<double> read_decimal(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stopped, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stopped != end) return std::nullopt;
  return number;
}

/// Null unless it is a string, a number or a boolean.
Json mirrored_argument(const Object& arguments, const std::vector<std::string>& path) {
  Object nested;
  const Json* value = arguments.find(path.front());
  for (std::size_t step = 1; value != nullptr && step < path.size(); ++step) {
    nested = Object(*value);
    value = nested.find(path[step]);
  }
  return value == nullptr || value->is_object() || value->is_array() ? Json() : *value;
}

std::string mirrored_text(const Json& value) {
  return value.is_string() ? *value.as_string() : std::string(value.text());
}

Error mismatch_of(std::string_view header, std::string_view problem) {
  return {error_code::header_mismatch,
          std::string("Header mismatch: ").append(header).append(" ").append(problem)};
}

std::optional<Error> check_mirrored(const http::Headers& headers, std::string_view name,
                                    std::string_view expected, bool numeric = false) {
  bool found = false;
  for (const auto& [key, value] : headers) {
    if (!http::same_name(key, name)) continue;
    found = true;
    const auto decoded = decode_mirrored(value);
    if (!decoded) return mismatch_of(name, "is malformed");
    const auto number = numeric ? read_decimal(*decoded) : std::nullopt;
    if (*decoded != expected && !(number && number == read_decimal(expected))) {
      return mismatch_of(name, "does not match the body");
    }
  }
  if (!found) return mismatch_of(name, "is missing");
  return std::nullopt;
}

/// Whether a schema anywhere below `schema` is annotated. Sample values are no schemas.
bool holds_annotation(const boost::json::value& schema) {
  if (schema.is_array()) return std::ranges::any_of(schema.get_array(), holds_annotation);
  if (!schema.is_object()) return false;
  return std::ranges::any_of(schema.get_object(), [](const auto& member) {
    const std::string_view key = member.key();
    if (key == annotation_key) return member.value().is_string();
    return key != "default" && key != "const" && key != "enum" && key != "examples" &&
           holds_annotation(member.value());
  });
}

class AnnotationWalk {
 public:
  /// What is wrong, if anything.
  std::optional<std::string> visit(const boost::json::object& schema) {
    boost::json::object rest;
    for (const auto& member : schema) {
      std::optional<std::string> problem;
      if (member.key() == annotation_key) {
        problem = add(member.value(), schema.if_contains("type"));
      } else if (member.key() == "properties" && member.value().is_object()) {
        problem = visit_properties(member.value().get_object());
      } else {
        rest.insert(member);
      }
      if (problem) return problem;
    }
    if (holds_annotation(rest)) return "is not reached through properties alone";
    return std::nullopt;
  }

  std::vector<MirroredParameter> found;

 private:
  std::optional<std::string> visit_properties(const boost::json::object& properties) {
    for (const auto& property : properties) {
      if (!property.value().is_object()) continue;
      path_.emplace_back(property.key());
      if (auto problem = visit(property.value().get_object())) return problem;
      path_.pop_back();
    }
    return std::nullopt;
  }

  std::optional<std::string> add(const boost::json::value& name, const boost::json::value* type) {
    if (!name.is_string() || !http::is_token(name.get_string())) return "is not an HTTP token";
    if (path_.empty() || type == nullptr ||
        (*type != "string" && *type != "integer" && *type != "boolean")) {
      return "is not on a string, integer or boolean property";
    }
    std::string lowered(name.get_string());
    for (char& c : lowered) c = static_cast<char>(std::tolower(c));
    if (!names_.insert(lowered).second) return "names the header " + lowered + " twice";
    found.push_back({std::string(parameter_prefix).append(name.get_string()), path_});
    return std::nullopt;
  }

  std::vector<std::string> path_;
  std::set<std::string> names_;
};

}  // namespace

Result<std::vector<MirroredParameter>> mirrored_parameters(const Json& input_schema) {
  AnnotationWalk walk;
  if (input_schema.text().find(annotation_key) == std::string_view::npos) return walk.found;
  const boost::json::value schema = input_schema.to_value();
  if (!schema.is_object()) return walk.found;
  if (const auto problem = walk.visit(schema.get_object())) {
    return Failure{"its x-mcp-header " + *problem};
  }
  return std::move(walk.found);
}

http::Headers request_headers(std::string_view method, const Object& params) {
  http::Headers headers;
  headers.emplace_back("Mcp-Method", encode_mirrored(std::string(method)));
  if (auto name = mirrored_name(method, params)) {
    headers.emplace_back("Mcp-Name", encode_mirrored(std::move(*name)));
  }
  return headers;
}

http::Headers parameter_headers(const std::vector<MirroredParameter>& parameters,
                                const Json& arguments) {
  http::Headers headers;
  if (parameters.empty()) return headers;
  const Object members(arguments);
  for (const auto& [header, path] : parameters) {
    const Json value = mirrored_argument(members, path);
    if (!value.is_null()) headers.emplace_back(header, encode_mirrored(mirrored_text(value)));
  }
  return headers;
}

std::optional<Error> check_request_headers(const http::Headers& headers, const Request& request) {
  if (auto error = check_mirrored(headers, "Mcp-Method", request.method)) return error;
  const auto name = mirrored_name(request.method, request.params);
  return name ? check_mirrored(headers, "Mcp-Name", *name) : std::nullopt;
}

std::optional<Error> check_parameter_headers(const http::Headers& headers,
                                             const std::vector<MirroredParameter>& parameters,
                                             const Json& arguments) {
  if (parameters.empty()) return std::nullopt;
  const Object members(arguments);
  for (const auto& [header, path] : parameters) {
    const Json value = mirrored_argument(members, path);
    if (value.is_null()) {
      if (http::find_header(headers, header)) return mismatch_of(header, "has no such argument");
    } else if (auto error =
                   check_mirrored(headers, header, mirrored_text(value), value.is_number())) {
      return error;
    }
  }
  return std::nullopt;
}

bool is_parameter_header(std::string_view name) {
  return http::same_name(name.substr(0, parameter_prefix.size()), parameter_prefix);
}

}  // namespace autogate::mcp
