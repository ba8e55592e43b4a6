// Runs clang-tidy on every translation unit of a configured build, and looks for the co_await
// statements that g++ 12 miscompiles: clang.js BUILD_DIRECTORY [PART_OF_A_PATH]
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";

const [build, only = ""] = process.argv.slice(2);
const options = ["-p", build, "--extra-arg=-Wno-unknown-warning-option"];
const temporaryInAwait = `match coawaitExpr(unless(isExpansionInSystemHeader()),
  hasDescendant(expr(anyOf(lambdaExpr(), initListExpr(), conditionalOperator()))))`.replace("\n", "");

const run = (program, args) =>
  new Promise((resolve) =>
    execFile(program, args, { maxBuffer: 1 << 28 }, (error, out, err) => resolve({ error, out, err })),
  );

/** A unit is one file, or a list of includes of a folder's files. */
function sourcesOf(unit) {
  const included = [...fs.readFileSync(unit, "utf8").matchAll(/#include "(.+\.cpp)"/g)];
  return [unit, ...included.map((match) => match[1])].map((file) => fs.readFileSync(file, "utf8"));
}

async function problemsIn(unit, text) {
  const tidy = await run("clang-tidy-16", ["--quiet", "--config-file=.clang-tidy", ...options, unit]);
  if (tidy.error) return tidy.out + tidy.err;
  if (!text.includes("co_await")) return "";
  const query = await run("clang-query-16", [...options, "-c", temporaryInAwait, unit]);
  if (!query.error && /^0 matches/m.test(query.out)) return "";
  return `Name lambdas, braced lists and ?: before a co_await statement.\n${query.out}${query.err}`;
}

const queue = JSON.parse(fs.readFileSync(`${build}/compile_commands.json`, "utf8"))
  .map(({ file }) => file)
  .filter((file) => !file.includes("/generated/") && file.includes(only))
  .map((unit) => ({ unit, text: sourcesOf(unit).join("") }))
  .sort((a, b) => a.text.length - b.text.length);

async function work() {
  while (queue.length > 0) {
    const { unit, text } = queue.pop();
    const problems = await problemsIn(unit, text);
    console.log(problems || `clean: ${unit}`);
    if (problems) process.exitCode = 1;
  }
}
await Promise.all(Array.from({ length: Math.min(os.availableParallelism(), 8) }, work));
