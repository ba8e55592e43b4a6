#include "mcp/upstream/tool_headers.hpp"

#include "mcp/log.hpp"

namespace autogate::mcp::upstream {

void ToolHeaders::learn(Object& page, const Context& context) {
  const Json* listed = page.find("tools");
  if (listed == nullptr) return;
  std::vector<Json> tools = listed->elements();
  const auto is_invalid = [&](const Json& definition) {
    const Object tool(definition);
    const std::string name = tool.string_at("name").value_or("");
    const Json* schema = tool.find("inputSchema");
    auto parameters = mirrored_parameters(schema != nullptr ? *schema : Json());
    by_tool_.erase(name);
    if (!parameters) {
      log::warn(context.about("has its tool " + name + " left out: " + parameters.error().message));
    } else if (!parameters->empty()) {
      by_tool_.emplace(name, std::move(*parameters));
    }
    return !parameters;
  };
  if (std::erase_if(tools, is_invalid) > 0) page.set("tools", Json::array(tools));
}

void ToolHeaders::rebuild(Request& request) const {
  http::Headers& headers = request.passed_headers;
  for (auto& header : request_headers(request.method, request.params)) {
    headers.push_back(std::move(header));
  }
  if (by_tool_.empty() || request.method != "tools/call") return;
  const auto tool = by_tool_.find(request.params.string_at("name").value_or(""));
  if (tool == by_tool_.end()) return;

  for (const MirroredParameter& parameter : tool->second) {
    std::erase_if(headers, [&parameter](const auto& header) {
      return http::same_name(header.first, parameter.header);
    });
  }
  if (const Json* arguments = request.params.find("arguments")) {
    for (auto& header : parameter_headers(tool->second, *arguments)) {
      headers.push_back(std::move(header));
    }
  }
}

}  // namespace autogate::mcp::upstream
