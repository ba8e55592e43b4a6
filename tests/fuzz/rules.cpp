// The first line is a rule, and the rest is a path, a command or a URL.
#include <cstdint>
#include <cstdlib>

#include "policy/decide.hpp"
#include "policy/text.hpp"
#include "tests/support/workspace.hpp"

namespace {

using namespace autogate::policy;

std::vector<Call> calls_on(std::string_view subject) {
  const Arguments arguments(
      print_json(boost::json::object{{"it", subject}, {"from", "src"}, {"glob", subject}}));
  std::vector<Call> calls;
  for (const ToolProfile& profile : std::initializer_list<ToolProfile>{
           {},
           {.kind = Kind::read, .paths = {"it"}},
           {.kind = Kind::read,
           .paths = {"from"},
           .reach = Effect::Reach::visible_tree,
           .pattern = "glob"},
           {.kind = Kind::write, .paths = {"from", "it"}, .operation = Operation::move},
           {.kind = Kind::write, .patch = "it"},
           {.kind = Kind::shell, .command = "it"},
           {.kind = Kind::fetch, .url = "it"}}) {
    const Tool tool{.server = "s",
                    .name = "t",
                    .profile = profile,
                    .shares_file_system = true,
                    .base_directory = "/home/dev/project"};
    calls.push_back({std::make_shared<const Tool>(tool), arguments});
  }
  return calls;
}

/// As a denial, a rule lets nothing new run, and it stops whatever it alone would allow.
void check(const std::string& rule, std::string_view subject) {
  static const Places places = autogate::test::fixture_places();
  static const auto files = autogate::test::fixture_files();
  const Policy plain{.places = places};
  const Policy allowing{.places = places, .rules = RuleSet({.allow = {rule}}, places)};
  const Policy denying{.places = places,
                       .rules = RuleSet({.allow = {rule}, .deny = {rule}}, places)};
  for (const Call& call : calls_on(subject)) {
    const auto runs = [&](const Policy& policy) {
      return decide(policy, call, {.mode = Mode::manual}, files).verdict == Verdict::run;
    };
    if (runs(denying) && !runs(plain)) std::abort();
    if (!runs(allowing)) (void)narrowest_rules(allowing, call, files);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::size_t end = input.find('\n');
  if (end == std::string_view::npos) return 0;
  try {
    check(std::string(input.substr(0, end)), input.substr(end + 1));
  } catch (const BadRule&) {
    return 0;
  } catch (const BadArguments&) {
    return 0;
  }
  return 0;
}
