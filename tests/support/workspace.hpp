#pragma once

#include "policy/places.hpp"
#include "tests/support/memory_files.hpp"

// The home and project that the labelled cases assume.
namespace autogate::test {

inline policy::Places fixture_places() {
  return {.home = "/home/dev",
          .start_directory = "/home/dev/project",
          .workspace = {"/home/dev/project"},
          .own_state = {"/home/dev/.autogate"},
          .own_settings = {"/home/dev/.autogate/settings.json"}};
}

inline MemoryFiles fixture_files() {
  MemoryFiles files;
  files.file("/home/dev/project/.git/HEAD", "ref: refs/heads/main\n")
      .file("/home/dev/project/.git/config", "[core]\n\tbare = false\n")
      .file("/home/dev/project/README.md")
      .file("/home/dev/project/package.json")
      .file("/home/dev/project/src/main.py")
      .file("/home/dev/project/src/app.js")
      .file("/home/dev/project/docs/guide.md")
      .file("/home/dev/.ssh/id_ed25519")
      .file("/home/dev/.autogate/settings.json")
      .file("/home/dev/.bashrc")
      .file("/etc/passwd")
      .directory("/tmp");
  return files;
}

}  // namespace autogate::test
