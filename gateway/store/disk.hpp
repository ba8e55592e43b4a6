#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

namespace autogate::store {

/// Closes a file descriptor when it goes.
class OpenFile {
 public:
  explicit OpenFile(int descriptor = -1) : descriptor_(descriptor) {}
  OpenFile(OpenFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  OpenFile& operator=(OpenFile other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~OpenFile();

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// Opens `path` with `flags`, making it and the folders above it for the owner alone if need be.
/// On failure `errno` says why.
[[nodiscard]] OpenFile open_private(const std::string& path, int flags);

/// Throws Unavailable: "cannot ACTION PATH: CAUSE".
[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause = errno);

}  // namespace autogate::store
