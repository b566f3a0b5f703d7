import { clip } from "../../contracts/text.ts";
import { DIFF_LIMIT } from "../diff.ts";
import type { Change, FileDiff } from "./change.ts";

const LIST_LIMIT = 20_000;

/** As much of a change as one agent is shown. */
export type Part = FileDiff[];

/** Files stay in git's order, which keeps a folder together. There is always a first part. */
export function partsOf({ files }: Change): [Part, ...Part[]] {
  let last: Part = [];
  const parts: [Part, ...Part[]] = [last];
  let room = DIFF_LIMIT;
  for (const piece of files.filter((file) => !file.summarised).flatMap(piecesOf)) {
    if (piece.patch.length > room && last.length > 0) {
      parts.push((last = []));
      room = DIFF_LIMIT;
    }
    last.push(piece);
    room -= piece.patch.length;
  }
  return parts;
}

/** A part's patches for a task, and then a line for each other file of the change. */
export function showPart({ files, command }: Change, part: Part): string {
  const whole = new Set(part);
  const others = files
    .filter((file) => !whole.has(file))
    .map(({ path, added, removed, summarised }) =>
      summarised === "binary"
        ? `${path}: binary`
        : `${path}: +${added} -${removed}${summarised ? ", generated" : ""}`,
    );
  const patches = part.map(({ patch }) => patch).join("");
  if (others.length === 0) return patches;
  return `${patches}\nAlso changed, and not shown here in full. \`${command}\` shows one:\n${clip(others.join("\n"), LIST_LIMIT)}`;
}

/** A patch too long for one part is cut at a hunk if it can be, or else at a line. */
function piecesOf(file: FileDiff): FileDiff[] {
  if (file.patch.length <= DIFF_LIMIT) return [file];
  const heading = `${file.patch.slice(0, file.patch.indexOf("\n"))}\n(continued)\n`;
  const pieces: string[] = [];
  let rest = file.patch;
  while (rest.length > DIFF_LIMIT) {
    const breaks = ["\n@@ ", "\n"].map((mark) => rest.lastIndexOf(mark, DIFF_LIMIT - 1) + 1);
    const end = breaks.find((at) => at > DIFF_LIMIT / 2) ?? DIFF_LIMIT;
    pieces.push(rest.slice(0, end));
    rest = heading + rest.slice(end);
  }
  return [...pieces, rest].map((patch) => ({ ...file, patch }));
}
