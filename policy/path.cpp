#include "policy/path.hpp"

#include <algorithm>

namespace autogate::policy {
namespace {

constexpr int most_links_followed = 40;

/// Moves the first name of `rest` onto `path`, in which the root is empty. True if `path` grew.
bool take_step(std::string& path, std::string_view& rest) {
  const std::string_view name = rest.substr(0, rest.find('/'));
  rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  if (name.empty() || name == ".") return false;
  if (name == "..") {
    if (!path.empty()) path.resize(path.rfind('/'));
    return false;
  }
  path.append("/").append(name);
  return true;
}

}  // namespace

std::string normal_path(std::string_view path) {
  std::string normal;
  normal.reserve(path.size());
  while (!path.empty()) take_step(normal, path);
  if (normal.empty()) normal = "/";
  return normal;
}

std::string path_from(std::string_view base, std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  return std::string(base).append(base.ends_with('/') ? "" : "/").append(path);
}

bool is_within(std::string_view directory, std::string_view path) {
  if (directory == "/") return true;
  return path.starts_with(directory) &&
         (path.size() == directory.size() || path[directory.size()] == '/');
}

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::optional<std::string> follow_links(
    std::string_view path,
    const std::function<std::optional<std::string>(const std::string&)>& target_of) {
  std::string reached;
  std::string redirected;
  for (int links = 0; !path.empty();) {
    if (!take_step(reached, path)) continue;
    const std::optional<std::string> target = target_of(reached);
    if (!target) continue;
    if (++links > most_links_followed) return std::nullopt;
    reached.resize(target->starts_with('/') ? 0 : reached.rfind('/'));
    redirected = *target + "/" + std::string(path);
    path = redirected;
  }
  return reached.empty() ? "/" : reached;
}

}  // namespace autogate::policy
