export const rounded = (value) => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));

/** A ratio and whether it is within its goal. A miss also shows in the exit status. */
export function againstGoal(ratio, goal) {
  if (ratio > goal) process.exitCode = 1;
  return `${rounded(ratio)} (goal ${goal}: ${ratio <= goal ? "met" : "MISSED"})`;
}

/** As Markdown, ready for the manual. */
export function printTable(title, head, rows) {
  const cells = [head, ...rows].map((row) => head.map((_, column) => String(row[column] ?? "")));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  cells.splice(1, 0, widths.map((width) => "-".repeat(width)));
  const lines = cells.map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`);
  console.log(`\n${title}\n\n${lines.join("\n")}`);
}
