#pragma once

#include <map>
#include <string>
#include <vector>

#include "mcp/mirror.hpp"
#include "mcp/upstream/context.hpp"

namespace autogate::mcp::upstream {

/// The arguments that a stateless HTTP server wants repeated in headers, as its lists have shown.
class ToolHeaders {
 public:
  /// Learns from one page of `tools/list`, and removes the tools whose annotations are invalid.
  void learn(Object& page, const Context& context);

  /// Builds the headers that repeat the body. Those passed along stay, unless the tool defines
  /// them.
  void rebuild(Request& request) const;

 private:
  std::map<std::string, std::vector<MirroredParameter>> by_tool_;
};

}  // namespace autogate::mcp::upstream
