import type { Axis } from "./axes.ts";
import { TOLERANCE } from "./evaluate.ts";
import { asFloat, bracedEscape, DRAWS, fieldName, lines, NOTICE } from "./language.ts";
import { quote, rangesOf, table, type Language, type Outline } from "./language.ts";

const KEYWORDS =
  "Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";
const TYPES = { bool: "bool", int: "i64", real: "f64", enum: "String" };

const field = (name: string): string => fieldName(name, KEYWORDS);

/** Integers are widened to 128 bits, so that the product of two cannot overflow. */
export const rust: Language = {
  escape: bracedEscape,
  variable(side, name, type) {
    const value = `${side}.${field(name)}`;
    return { bool: value, int: `i128::from(${value})`, real: value, enum: `${value}.as_str()` }[
      type
    ];
  },
  number: (digits, type) => `${digits}_${type === "int" ? "i128" : "f64"}`,
  toReal: (operand) => `(${operand} as f64)`,
  choose: (test, ifTrue, ifFalse) => `(if ${test} { ${ifTrue} } else { ${ifFalse} })`,
  order: (left, right, type, terms) =>
    type === "real" ? `compare(${left}, ${right}, &[${terms.join(", ")}])` : undefined,
  write,
};

function decode({ type, members, scale }: Axis, step: string): string {
  if (type === "enum")
    return `[${members.map((one) => quote(one, rust)).join(", ")}][${step} as usize].to_string()`;
  return { bool: `${step} == 1`, int: step, real: `${step} as f64 / ${asFloat(scale)}` }[type];
}

function struct(title: string, fields: readonly Pick<Axis, "name" | "type">[]): string {
  const rows = fields.map(({ name, type }) => `pub ${field(name)}: ${TYPES[type]},`);
  return `#[derive(Clone, Debug)]\npub struct ${title} {${lines(rows, "    ")}\n}`;
}

function write(outline: Outline): string {
  const { name: test, helper, title, axes, cases, moves, outputs, when, must } = outline;
  const fields = axes.map((axis, at) => `${field(axis.name)}: ${decode(axis, `row[${at}]`)},`);
  const checks = outputs.map(({ name, type, valid }) => {
    const finite = type === "real" ? `output.${field(name)}.is_finite() && ` : "";
    return `check(${finite}${valid}, "${name} is not as the spec declares it");`;
  });
  return `// ${NOTICE}
// ${helper} defines this function, which calls the real code:
//     pub fn run(input: super::Input) -> super::Output
#![cfg_attr(rustfmt, rustfmt_skip)]
#![allow(warnings, unused, missing_docs, nonstandard_style, unreachable_pub)]
#![allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]

#[path = "${helper}"]
mod helper;

${struct("Input", axes)}

${struct("Output", outputs)}

const TITLE: &str = ${title};
const RANGES: &[[i64; 2]] = &[${table(rangesOf(axes), "[]", "    ")}
];
const EDGES: &[[i64; ${axes.length}]] = &[${table(cases, "[]", "    ")}
];
const MOVES: &[[i64; 2]] = &[${table(moves, "[]", "    ")}
];

fn compare(a: f64, b: f64, terms: &[f64]) -> i32 {
    let size = terms.iter().chain(&[a, b]).fold(1.0_f64, |size, term| size.max(term.abs()));
    if (a - b).abs() <= ${TOLERANCE} * size { 0 } else { (a - b).signum() as i32 }
}

#[test]
fn ${test}() {
    let mut seed: u64 = 20240229;
    let mut below = |count: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((seed as u128 * count as u128) >> 64) as u64
    };
    let mut edges = EDGES.to_vec();
    for &[at, step] in MOVES {
        let mut row = EDGES[0];
        row[at as usize] = step;
        edges.push(row);
    }
    let mut applied = 0;
    for turn in 0..edges.len() + ${DRAWS} {
        let mut row = edges[turn % edges.len()].to_vec();
        if turn >= edges.len() {
            for (at, &[low, high]) in RANGES.iter().enumerate() {
                let (kept, other) = (row[at], edges[below(edges.len() as u64) as usize][at]);
                let some = low + below((high - low + 1) as u64) as i64;
                row[at] = [kept, kept, kept, other, low, high, some, some][below(8) as usize];
            }
        }
        let input = Input {${lines(fields, "            ")}
        };
        if !${when.before} { continue; }
        let output: Output = std::panic::catch_unwind(|| helper::run(input.clone()))
            .unwrap_or_else(|_| panic!("The helper panicked: input {:?}", input));
        let check = |holds: bool, why: &str| {
            assert!(holds, "{}: input {:?}, output {:?}\\n{}", why, input, output, TITLE)
        };${lines(checks, "        ")}
        if !${when.after} { continue; }
        applied += 1;
        check(${must}, "The requirement is broken");
    }
    assert!(applied > 0, "The requirement's condition never held\\n{}", TITLE);
}
`;
}
