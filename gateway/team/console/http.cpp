#include "gateway/team/console/http.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace autogate::team::console {

Response json_response(std::string json) {
  return {.headers = {{"Content-Type", "application/json"}}, .body = std::move(json)};
}

std::string_view path_of(const Request& request) {
  return std::string_view(request.target).substr(0, request.target.find('?'));
}

std::string query_value(const Request& request, std::string_view name) {
  const auto target = boost::urls::parse_origin_form(request.target);
  if (!target) throw Refusal(400, "the query is malformed");
  for (const auto& parameter : target->encoded_params()) {
    if (std::string_view(parameter.key.data(), parameter.key.size()) == name) {
      return parameter.value.decode(boost::urls::encoding_opts(/*space_as_plus=*/true));
    }
  }
  return {};
}

mcp::Object body_of(const Request& request) {
  const mcp::Result<mcp::Json> json = mcp::Json::parse(request.body);
  if (!json || !json->is_object()) throw Refusal(400, "the body must be a JSON object");
  mcp::Object body(*json);
  if (body.repeated_key()) throw Refusal(400, "the body repeats a key");
  return body;
}

}  // namespace autogate::team::console
