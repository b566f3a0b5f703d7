import { isDeepStrictEqual } from "node:util";
import {
  describeErrors,
  type OrganisationFile,
  parseSettings,
} from "../../../contracts/settings-layers.ts";
import { isRecord, valueAt } from "../../../contracts/shape.ts";
import { withValue } from "../../../contracts/yaml-edit.ts";

export type SettingChange = { setting: string; value: unknown };

/** One setting, or one more paragraph for a role's prompt. */
export type ProposedChange = SettingChange | { role: string; text: string };

type Rule = (before: unknown, after: unknown) => boolean;

const EFFORTS: unknown[] = ["low", "medium", "high", "xhigh", "max"];

/** All that an agent may propose. A setting that is not here, as each new one, is for people alone. */
const ALLOWED: [setting: RegExp, rule: Rule][] = [
  [/^limits\./, (before, after) => Number(after) < Number(before)],
  [/^phases\.(?!qa$)/, (_, after) => after === true],
  [/^(hold_code|wait_for_child_ci|second_opinion_on_review)$/, (_, after) => after === true],
  [/^(merge|plan_approval)$/, (_, after) => after === "manual"],
  [/^(protected|sensitive)_paths$/, onlyAdds],
  [/^stacking$/, () => true],
  [
    /^roles\.\w+\.effort$/,
    (before = "medium", after) => EFFORTS.indexOf(after) > EFFORTS.indexOf(before),
  ],
];

/** The settings file with the change made. It is judged by what it does to the settings in force. */
export function changeSettings(
  text: string,
  organisation: OrganisationFile | undefined,
  { setting, value }: SettingChange,
): { text: string } | { refused: string } {
  const before = parseSettings(text, organisation);
  if (!before.ok) return { refused: "The settings are invalid as they stand." };
  const path = setting.split(".");
  const isList = Array.isArray(valueAt(before.settings, path));
  const changed = withValue(text, path, isList ? [value].flat() : value);
  const after = parseSettings(changed, organisation);
  if (!after.ok) return { refused: `It would be invalid: ${describeErrors(after.errors)}` };

  const changes = differences(before.settings, after.settings, []);
  if (changes.length === 0) return { refused: "It would change nothing." };
  const barred = changes.find(
    ({ name, from, to }) => !ALLOWED.some(([names, rule]) => names.test(name) && rule(from, to)),
  );
  return barred
    ? {
        refused: `Only a person can make this change to \`${barred.name}\`: it could raise a budget, loosen a safeguard or change what runs.`,
      }
    : { text: changed };
}

function differences(
  from: unknown,
  to: unknown,
  path: string[],
): { name: string; from: unknown; to: unknown }[] {
  if (isDeepStrictEqual(from, to)) return [];
  const records = [from, to].filter((one) => isRecord(one));
  if (records.length === 0) return [{ name: path.join("."), from, to }];
  return [...new Set(records.flatMap((one) => Object.keys(one)))].flatMap((key) =>
    differences(valueAt(from, [key]), valueAt(to, [key]), [...path, key]),
  );
}

/** A pattern that starts with `!` takes paths away. */
function onlyAdds(before: unknown, after: unknown): boolean {
  const [had, has] = [before as string[], after as string[]];
  return (
    had.every((pattern) => has.includes(pattern)) &&
    has.every((pattern) => had.includes(pattern) || !pattern.startsWith("!"))
  );
}
