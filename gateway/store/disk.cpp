#include "gateway/store/disk.hpp"

#include <filesystem>
#include <system_error>

#include <fcntl.h>

#include "config/files.hpp"
#include "gateway/store/records.hpp"

namespace autogate::store {

mcp::Descriptor open_private(const std::string& path, int flags) {
  const auto attempt = [&] { return open(path.c_str(), flags | O_CREAT | O_CLOEXEC, 0600); };
  const int descriptor = attempt();
  if (descriptor >= 0 || errno != ENOENT) return mcp::Descriptor(descriptor);

  try {
    config::make_private_directory(std::filesystem::path(path).parent_path());
  } catch (const std::system_error& error) {
    throw Unavailable(error.what());
  }
  return mcp::Descriptor(attempt());
}

void fail_to(std::string_view action, const std::string& path, int cause) {
  throw Unavailable("cannot " + std::string(action) + " " + path + ": " +
                    std::generic_category().message(cause));
}

}  // namespace autogate::store
