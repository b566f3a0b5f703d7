import type { Axis } from "./axes.ts";
import { TOLERANCE } from "./evaluate.ts";
import { asFloat, DRAWS, lines, NOTICE, paddedEscape, quote, rangesOf, table } from "./language.ts";
import type { Language, Outline } from "./language.ts";

const TYPES = { bool: "bool", int: "int", real: "float", enum: "str" };

const TYPE_CHECKS = {
  bool: (value: string) => `isinstance(${value}, bool)`,
  int: (value: string) => `type(${value}) is int`,
  real: (value: string) => `type(${value}) in (int, float) and math.isfinite(${value})`,
  enum: (value: string) => `isinstance(${value}, str)`,
};

/** A `TestCase`, which both pytest and unittest run. */
export const python: Language = {
  words: { "&&": "and", "||": "or", "!": "not ", true: "True", false: "False" },
  escape: paddedEscape,
  variable: (side, name) => `${side}["${name}"]`,
  number: (digits, type) => (type === "real" ? asFloat(digits) : digits),
  toReal: (operand) => `float(${operand})`,
  choose: (test, ifTrue, ifFalse) => `(${ifTrue} if ${test} else ${ifFalse})`,
  calculate(operator, left, right, type) {
    const name = type === "int" && { "/": "quotient", "%": "remainder" }[operator];
    return name ? `${name}(${left}, ${right})` : undefined;
  },
  order: (left, right, type, terms) =>
    type === "real" ? `compare(${[left, right, ...terms].join(", ")})` : undefined,
  write,
};

function decode({ type, members, scale }: Axis, step: string): string {
  if (type === "enum") return `[${members.map((one) => quote(one, python)).join(", ")}][${step}]`;
  return { bool: `${step} == 1`, int: step, real: `${step} / ${asFloat(scale)}` }[type];
}

function write(outline: Outline): string {
  const { name: test, helper, title, axes, cases, moves, outputs, when, must } = outline;
  const typed = (fields: readonly Pick<Axis, "name" | "type">[]): string =>
    `{${fields.map(({ name, type }) => `"${name}": ${TYPES[type]}`).join(", ")}}`;
  const fields = axes.map((axis, at) => `"${axis.name}": ${decode(axis, `row[${at}]`)},`);
  const checks = outputs.map(
    ({ name, type, valid }) =>
      `self.assertTrue(${TYPE_CHECKS[type](`output.get("${name}")`)} and ${valid}, "${name} is not as the spec declares it" + seen)`,
  );
  return `# ${NOTICE}
# ${helper} defines run(input), which calls the real code.
# fmt: off
# ruff: noqa: PGH004
# ruff: noqa
# flake8: noqa
# pylint: skip-file
# isort: skip_file
# mypy: ignore-errors
# type: ignore
# It takes ${typed(axes)} and returns ${typed(outputs)}.
import importlib.util
import math
import pathlib
import random
import sys
import unittest

TITLE = ${title}
RANGES = [${table(rangesOf(axes), "[]", "    ")}
]
EDGES = [${table(cases, "[]", "    ")}
]
MOVES = [${table(moves, "[]", "    ")}
]
EDGES += [[*EDGES[0][:at], step, *EDGES[0][at + 1:]] for at, step in MOVES]


def load_helper():
    name = ".".join(filter(None, [__package__, "${test}_helper"]))
    found = importlib.util.spec_from_file_location(name, pathlib.Path(__file__).with_name("${helper}"))
    sys.modules[name] = helper = importlib.util.module_from_spec(found)
    found.loader.exec_module(helper)
    return helper


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - b * quotient(a, b)


def compare(a, b, *terms):
    return 0 if abs(a - b) <= ${TOLERANCE} * max(1, abs(a), abs(b), *map(abs, terms)) else math.copysign(1, a - b)


def rows():
    yield from EDGES
    draw = random.Random(20240229)
    for turn in range(${DRAWS}):
        row = []
        for at, kept in enumerate(EDGES[turn % len(EDGES)]):
            low, high = RANGES[at]
            some = draw.randint(low, high)
            row.append(draw.choice([kept, kept, kept, draw.choice(EDGES)[at], low, high, some, some]))
        yield row


class TestRequirement(unittest.TestCase):
    def test_${test}(self):
        self.longMessage = False
        run = load_helper().run
        applied = 0
        for row in rows():
            input = {${lines(fields, "                ")}
            }
            if not ${when.before}:
                continue
            try:
                output = dict(run(dict(input)) or {})
            except Exception as error:
                raise AssertionError(f"The helper raised {error!r}: input {input}") from error
            seen = f": input {input}, output {output}\\n{TITLE}"${lines(checks, "            ")}
            if not ${when.after}:
                continue
            applied += 1
            self.assertTrue(${must}, "The requirement is broken" + seen)
        self.assertTrue(applied, "The requirement's condition never held\\n" + TITLE)
`;
}
