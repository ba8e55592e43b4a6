#include "gateway/store/disk.hpp"

#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gateway/store/records.hpp"

namespace autogate::store {

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

OpenFile open_private(const std::string& path, int flags) {
  const auto attempt = [&] { return open(path.c_str(), flags | O_CREAT | O_CLOEXEC, 0600); };
  const int descriptor = attempt();
  if (descriptor >= 0 || errno != ENOENT) return OpenFile(descriptor);

  std::filesystem::path folder;
  for (const auto& part : std::filesystem::path(path).parent_path()) {
    folder /= part;
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) return OpenFile();
  }
  return OpenFile(attempt());
}

void fail_to(std::string_view action, const std::string& path, int cause) {
  throw Unavailable("cannot " + std::string(action) + " " + path + ": " +
                    std::generic_category().message(cause));
}

}  // namespace autogate::store
