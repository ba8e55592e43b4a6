#pragma once

#include <memory>
#include <string>

#include "gateway/store/records.hpp"

namespace autogate::store::sqlite {

/// Records in `directory`, shared by the processes of one machine. Opened on first use.
[[nodiscard]] std::shared_ptr<Records> open_records(const std::string& directory);

}  // namespace autogate::store::sqlite
