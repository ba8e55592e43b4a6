// Any text as SQL, as something to redact, as a call's argument, as the user's words, and as the
// model's answer.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <boost/json/parse.hpp>

#include "policy/review/answer.hpp"
#include "policy/review/projection.hpp"
#include "policy/review/redaction.hpp"
#include "policy/sql/analysis.hpp"
#include "policy/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace autogate::policy;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const char* dialect : {"postgres", "sqlite", "mysql", ""}) (void)sql::analyse(text, dialect);
  (void)read_answer(text, ReviewStage::second);
  (void)as_reason(text);

  const std::string redacted = redact(text);
  for (const char shell_operator : {';', '|', '&', '`', '(', '<', '>', '"', '\''}) {
    if (std::ranges::count(redacted, shell_operator) != std::ranges::count(text, shell_operator)) {
      std::abort();
    }
  }

  Transcript transcript{.task = std::string(text)};
  try {
    const Call call{std::make_shared<Tool>(), Arguments(print_json({{"a", text}, {"b", 1}}))};
    transcript.pending.text = project(call).json;
  } catch (const BadArguments&) {
    transcript.pending.text = "{}";  // Not UTF-8.
  }
  // One line each, and each is JSON.
  const std::string situation = build_prompt({}, transcript).situation;
  const std::vector<std::string_view> lines = split(situation, '\n');
  if (lines.size() != 2) std::abort();
  for (const std::string_view line : lines) {
    if (!text.empty()) (void)boost::json::parse(line.substr(line.find(": ") + 2));
  }
  return 0;
}
