#include "config/launch.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::config {
namespace {

constexpr std::string_view relay_programs = "mcp-remote mcp-proxy supergateway socat nc ncat";
constexpr std::string_view programs_that_leave =
    "docker docker-compose podman nerdctl finch container kubectl oc ssh autossh gcloud wsl lxc "
    "incus limactl lima multipass vagrant devcontainer distrobox toolbox apptainer singularity "
    "bwrap firejail chroot nsenter systemd-nspawn thv";
constexpr std::string_view words_that_move = "cd pushd -C --chdir --directory --cwd --dir";

/// The words of the command line, and of any script in it. A program loses its directory and
/// version, and an option its value.
std::vector<std::string_view> launch_words(const Server& server) {
  std::vector<std::string_view> words{policy::last_name(server.command)};
  for (const std::string& argument : server.args) {
    for (std::string_view word : policy::split(argument, ' ')) {
      if (word.find("bin/") != std::string_view::npos) word = policy::last_name(word);
      words.push_back(word.starts_with("http") ? word : word.substr(0, word.find_first_of("@=")));
    }
  }
  return words;
}

std::string origin_of_url(std::string_view url) {
  const std::size_t host = url.find("://") + 3;
  std::string origin = policy::lower(url.substr(0, url.find_first_of("/?#", host)));
  if (origin.starts_with("https:") && origin.ends_with(":443")) origin.resize(origin.size() - 4);
  return origin;
}

}  // namespace

Launch launch_of(const Server& server) {
  if (!server.url.empty()) return {.is_remote = true, .origin = origin_of_url(server.url)};
  const std::vector<std::string_view> words = launch_words(server);
  const auto has_any = [&](std::string_view names) {
    return std::ranges::find_first_of(words, policy::split(names, ' ')) != words.end();
  };
  if (has_any(relay_programs)) {
    const auto url = std::ranges::find_if(words, [](std::string_view word) {
      return word.starts_with("http://") || word.starts_with("https://");
    });
    return {.is_remote = true, .origin = url == words.end() ? "" : origin_of_url(*url)};
  }
  if (has_any(programs_that_leave)) return {};
  if (has_any(words_that_move) || server.cwd.empty()) return {.shares_file_system = true};
  return {.shares_file_system = true, .directory = server.cwd};
}

}  // namespace autogate::config
