// Wraps every server of an arbitrary config, and takes the gate out again.
#include <cstdint>
#include <cstdlib>

#include "gateway/clients/install/entry.hpp"

namespace {

using namespace autogate::clients;

json::value with_servers_wrapped(const Client& client, std::string_view key, json::value tree) {
  const json::object entries = members_of(member(tree, key));
  for (const auto& [name, entry] : entries) {
    if (!defines_server(entry)) continue;
    const auto wrapped = wrap(client.entries, name, entry, {"autogate", {}});
    if (!wrapped) continue;
    if (!gate_line(*wrapped)) std::abort();
    (void)restore(client.entries, *wrapped, nullptr, nullptr);
    tree.at(key).at(name) = *wrapped;
  }
  return tree;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const Client& client : all_clients()) {
    const Place& place = client.places.front();
    try {
      const json::value original = edit::read(text, place.syntax);
      const json::value wanted = with_servers_wrapped(client, place.servers_key, original);
      const std::string after = edit::rewrite(text, place.syntax, wanted);
      if (edit::read(after, place.syntax) != wanted) std::abort();
      if (edit::merge_lines(after, text, after) != text) std::abort();
      (void)edit::rewrite(after, place.syntax, original);
    } catch (const std::runtime_error&) {
      // A refusal, which leaves the file alone.
    }
  }
  return 0;
}
