#include "policy/diff.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace autogate::policy::diff_test {
namespace {

std::string shown(std::string_view before, std::string_view after, std::size_t context = 1) {
  std::string text;
  for (const DiffLine& line : diff_lines(before, after, context)) {
    text += std::string(marker_of(line.type)) + line.text + "|";
  }
  return text;
}

std::string text_of(const std::vector<bool>& lines) {
  std::string text;
  for (const bool line : lines) text += line ? "a\n" : "b\n";
  return text;
}

TEST(Diff, ShowsChangesWithTheirContext) {
  EXPECT_EQ(shown("a\nb\n", "a\nb\n"), "");
  EXPECT_EQ(shown("a\nb\nc\nd\ne\n", "a\nb\nX\nd\ne\n"), "  ...|  b|- c|+ X|  d|  ...|");
  EXPECT_EQ(shown("a\nb\nc\nd\ne\n", "b\nc\nd\ne\nf\n"), "- a|  b|  ...|  e|+ f|");
  EXPECT_EQ(shown("", "a"), "+ a|");
  EXPECT_EQ(shown("a\n", "a"), "- a|+ a|");
}

TEST(Diff, GivesTextsThatShareNothingWhole) {
  std::string before;
  std::string after;
  for (int line = 0; line < 5000; ++line) {
    before += "old " + std::to_string(line) + "\n";
    after += "new " + std::to_string(line) + "\n";
  }
  EXPECT_EQ(diff_lines(before, after).size(), 10'000U);
}

TEST(Diff, HoldsBothTexts) {
  EXPECT_TRUE(rc::check([](const std::vector<bool>& first, const std::vector<bool>& second) {
    RC_PRE(first != second);
    std::string before;
    std::string after;
    for (const DiffLine& line : diff_lines(text_of(first), text_of(second), 1000)) {
      if (line.type != DiffLine::Type::added) before += line.text + "\n";
      if (line.type != DiffLine::Type::removed) after += line.text + "\n";
    }
    RC_ASSERT(before == text_of(first));
    RC_ASSERT(after == text_of(second));
  }));
}

}  // namespace
}  // namespace autogate::policy::diff_test
