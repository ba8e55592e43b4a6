#include "policy/paths/repository.hpp"

#include <algorithm>
#include <cstdint>

#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

/// Reads versions 2 and 3 of git's index format, with SHA-1 names: what git writes by default.
std::optional<std::vector<std::string>> names_in_index(std::string_view index) {
  constexpr std::size_t header_size = 12;
  constexpr std::size_t flags_offset = 60;
  constexpr std::uint32_t extended_flag = 0x4000;
  constexpr std::uint32_t length_mask = 0xFFF;
  if (index.size() < header_size || !index.starts_with("DIRC")) return std::nullopt;
  if (big_endian(index.substr(4, 4)) > 3) return std::nullopt;

  std::vector<std::string> names;
  std::size_t at = header_size;
  for (std::uint32_t left = big_endian(index.substr(8, 4)); left > 0; --left) {
    if (at + flags_offset + 4 > index.size()) return std::nullopt;
    const std::uint32_t flags = big_endian(index.substr(at + flags_offset, 2));
    const std::size_t name_offset = flags_offset + ((flags & extended_flag) != 0 ? 4 : 2);
    const std::size_t length = flags & length_mask;
    if (length == 0 || index.find('\0', at + name_offset) != at + name_offset + length) {
      return std::nullopt;
    }
    names.emplace_back(index.substr(at + name_offset, length));
    at += (name_offset + length + 8) / 8 * 8;
  }
  const bool is_split = at > index.size() || index.substr(at).starts_with("link");
  if (is_split) return std::nullopt;
  return names;
}

}  // namespace

std::string git_directory(const std::string& top, const FileSystem& files) {
  constexpr std::string_view prefix = "gitdir:";
  std::string dot_git = path_from(top, ".git");
  const std::optional<std::string> pointer = files.read(dot_git);
  if (!pointer || !pointer->starts_with(prefix)) return dot_git;
  return path_from(top, trim(std::string_view(*pointer).substr(prefix.size())));
}

bool git_config_has_credentials(std::string_view text) {
  const std::string config = lower(text);
  return std::ranges::any_of(split(config, '\n'), [](std::string_view line) {
    const std::size_t scheme = line.find("://");
    const bool has_login = line.find("http") < scheme && line.find('@', scheme) != line.npos;
    return has_login || line.find("extraheader") != line.npos;
  });
}

std::optional<std::string> repository_top(std::string path, const FileSystem& files) {
  while (!files.read(git_directory(path, files) + "/HEAD")) {
    if (path == "/") return std::nullopt;
    path = normal_path(path.append("/.."));
  }
  return path;
}

std::optional<std::vector<std::string>> tracked_files(const std::string& top,
                                                      const FileSystem& files) {
  const std::optional<std::string> index = files.read(git_directory(top, files) + "/index");
  return index ? names_in_index(*index) : std::nullopt;
}

std::vector<IgnoreLine> read_ignore_lines(std::string_view text, std::string_view directory) {
  std::vector<IgnoreLine> lines;
  for (std::string_view line : split(text, '\n')) {
    line = line.substr(0, line.find_last_not_of(" \r") + 1);
    if (line.empty() || line.starts_with('#')) continue;
    const bool keeps = line.starts_with('!');
    if (keeps) line.remove_prefix(1);
    const bool directories_only = line.ends_with('/');
    if (directories_only) line.remove_suffix(1);
    std::string pattern(line);
    if (line.find('/') == std::string_view::npos) pattern.insert(0, "**/");
    if (line.ends_with("/**")) pattern += "/*";  // What the directory holds, but not itself.
    lines.push_back({Glob(directory, pattern), keeps, directories_only});
  }
  return lines;
}

}  // namespace autogate::policy::paths
