import { expect, test } from "vitest";
import { parseSettings } from "../../contracts/settings-layers.ts";

test.each(["\n", "\r\n", "\r"])("lines may end in %j", (end) => {
  const source = ["# Ours", "gate: npm test", "limits:", "  children: 3", ""].join(end);

  expect(parseSettings(source).settings).toMatchObject({
    gate: ["npm test"],
    limits: { children: 3 },
  });
});

test.each([
  ["limits:\n\tchildren: 3\n\trefer_backs: 2\n", "tab"],
  ["# Ours\ngate:\u00A0npm test\nsetup: npm ci\n", "no-break space"],
])("the first error in %j names the %s", (source, cause) => {
  expect(parseSettings(source).errors[0]).toEqual({
    file: "repository",
    line: 2,
    message: `Use plain spaces here, not a ${cause}.`,
  });
});
