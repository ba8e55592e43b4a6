#pragma once

#include "gateway/routing/passage.hpp"

namespace autogate::routing {

/// `resources/read`, which `Read` rules govern where it names a file.
mcp::Task<mcp::Reply> read_resource(Passage passage);

/// For any other request that names a resource or a template by `uri`.
mcp::Task<mcp::Reply> route_to_resource(Passage passage, std::string uri);

/// Every file that a server might take `uri` to mean.
[[nodiscard]] std::vector<std::string> files_named_by(std::string_view uri);

}  // namespace autogate::routing
