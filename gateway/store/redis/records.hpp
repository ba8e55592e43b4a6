#pragma once

#include <memory>
#include <string>

#include "gateway/store/records.hpp"

namespace autogate::store::redis {

/// Records in Redis or Valkey, shared by replicas. Connects on first use. For `rediss://`, a
/// `ca_file` is trusted in place of the system's authorities.
[[nodiscard]] std::shared_ptr<Records> open_records(const std::string& url,
                                                    const std::string& ca_file = {});

}  // namespace autogate::store::redis
