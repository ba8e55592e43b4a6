// What a gateway's processes have used, without the server that it launched.
import fs from "node:fs";

function read(file) {
  try {
    return fs.readFileSync(`/proc/${file}`, "utf8");
  } catch {
    return "";
  }
}

export function childrenOf(pid) {
  const parentOf = (id) => Number(read(`${id}/stat`).split(") ").at(-1).split(" ")[1]);
  return fs
    .readdirSync("/proc")
    .map(Number)
    .filter((id) => id && parentOf(id) === pid);
}

const familyOf = (pid) =>
  read(`${pid}/comm`).startsWith("bench_upstream") ? [] : [pid, ...childrenOf(pid).flatMap(familyOf)];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function cpuMicroseconds(pid) {
  const threads = familyOf(pid).flatMap((id) =>
    fs.readdirSync(`/proc/${id}/task`).map((thread) => `${id}/task/${thread}`),
  );
  return sum(threads.map((thread) => Number(read(`${thread}/schedstat`).split(" ")[0]))) / 1000;
}

/** Of the largest process, since the others of a family mostly share its pages. */
export function peakMebibytes(pid) {
  const peaks = familyOf(pid).map((id) => Number(read(`${id}/status`).match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
  return Math.max(...peaks) / 1024;
}
