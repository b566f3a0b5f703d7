export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const thousands = (value) => value.toLocaleString("en", { maximumFractionDigits: 0 });

export async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The results of running `work` several times, one after another. */
export async function repeat(times, work) {
  const results = [];
  while (results.length < times) results.push(await work());
  return results;
}

/** Prints rows, whose keys are the headings, as a section of a Markdown page. */
export function printTable(title, rows) {
  const headings = Object.keys(rows[0]);
  const cells = rows.map((row) => headings.map((heading) => row[heading]));
  const lines = [headings, headings.map(() => "---"), ...cells];
  console.log(`### ${title}\n\n${lines.map((line) => `| ${line.join(" | ")} |\n`).join("")}`);
}

/** The items for each key, in the order in which the keys first appear. */
export function groups(items, keyOf) {
  const keys = [...new Set(items.map(keyOf))];
  return keys.map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

export const p99 = (values) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1];
