// One argument of a call, or the diff of an edit.
import { element } from "./dom.js";
import { counted } from "./words.js";

/**
 * @typedef {{type: "kept" | "removed" | "added" | "gap", text: string}} Line
 * @typedef {{name: string, isDiff: boolean, lines: Line[]}} Argument
 */

/** Megabytes of text would freeze the tab, so they come in parts. */
const linesAtOnce = 1000;
const charactersAtOnce = 100_000;
const tags = /** @type {const} */ ({ kept: "span", gap: "span", added: "ins", removed: "del" });

/** @param {Argument} argument */
function sizeOf({ isDiff, lines }) {
  /** @param {Line["type"]} wanted */
  const count = (wanted) => lines.filter(({ type }) => type === wanted).length;
  if (isDiff) return `+${count("added")} −${count("removed")}`;
  return lines.length > 1 ? counted(lines.length, "line") : "";
}

/** @param {Argument} argument */
function argumentBlock(argument) {
  const { name, isDiff, lines } = argument;
  const gap = isDiff ? "⋯ unchanged lines" : "⋯ more blank lines";
  const body = element("pre", isDiff ? "diff" : "");
  const more = element("button", "");
  const left = lines.toReversed();
  const showMore = () => {
    for (let count = 0, room = charactersAtOnce; count < linesAtOnce && room > 0; count++) {
      const line = left.pop();
      if (!line) break;
      const { type, text } = line;
      if (text.length > room) left.push({ type, text: text.slice(room) });
      body.append(element(tags[type], `line ${type}`, type === "gap" ? gap : text.slice(0, room)));
      room -= text.length;
    }
    more.hidden = left.length === 0;
    more.textContent = `${counted(left.length, "line")} not shown: show more`;
  };
  more.onclick = showMore;
  showMore();
  const caption = [element("span", "", name), element("span", "number", sizeOf(argument))];
  return element("figure", "argument", element("figcaption", "", ...caption), body, more);
}

/**
 * Short ones first, so that a padded one cannot push the others out of sight.
 * @param {Argument[]} all
 */
export function argumentBlocks(all) {
  /** @param {Argument} argument */
  const isLong = ({ lines }) => Number(lines.length > 15 || lines.some(({ text }) => text.length > 600));
  return all.toSorted((one, other) => isLong(one) - isLong(other)).map(argumentBlock);
}
