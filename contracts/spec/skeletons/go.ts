import { posix } from "node:path";
import type { Axis } from "./axes.ts";
import { TOLERANCE } from "./evaluate.ts";
import { asFloat, DRAWS, fieldName, lines, NOTICE, paddedEscape } from "./language.ts";
import { quote, rangesOf, table, type Language, type Outline } from "./language.ts";

const KEYWORDS =
  "break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var";
const TYPES = { bool: "bool", int: "int64", real: "float64", enum: "string" };
const BIG = { int: "big.Int", real: "big.Float" };
const METHODS: Record<string, string> = {
  "+": "Add",
  "-": "Sub",
  "*": "Mul",
  "/": "Quo",
  "%": "Rem",
};

const field = (name: string): string => fieldName(name, KEYWORDS);

/** Numbers are `math/big`'s, which do not overflow. gofmt has no marker, so this is written as it would. */
export const go: Language = {
  escape: paddedEscape,
  variable(side, name, type) {
    const value = `${side}.${field(name)}`;
    // `go test` refuses a redundant comparison, unless there is a call in it.
    if (type === "enum") return `member(${value})`;
    return type === "int" || type === "real" ? go.number(value, type) : value;
  },
  number: (digits, type) => `big.New${type === "int" ? "Int" : "Float"}(${digits})`,
  toReal: (operand) => `new(big.Float).SetInt(${operand})`,
  choose(test, ifTrue, ifFalse, type) {
    const held = type === "int" || type === "real" ? `*${BIG[type]}` : TYPES[type];
    return `map[bool]${held}{true: ${ifTrue}, false: ${ifFalse}}[${test}]`;
  },
  calculate: (operator, left, right, type) =>
    `new(${BIG[type]}).${METHODS[operator]}(${left}, ${right})`,
  order: (left, right, type, terms) =>
    type === "int" ? `${left}.Cmp(${right})` : `compare(${[left, right, ...terms].join(", ")})`,
  write,
};

function decode({ type, members, scale }: Axis, step: string): string {
  if (type === "enum")
    return `[]string{${members.map((one) => quote(one, go)).join(", ")}}[${step}]`;
  return { bool: `${step} == 1`, int: step, real: `float64(${step}) / ${asFloat(scale)}` }[type];
}

function struct(fields: readonly Pick<Axis, "name" | "type">[]): string {
  const width = Math.max(...fields.map(({ name }) => field(name).length));
  const rows = fields.map(({ name, type }) => `${field(name).padEnd(width)} ${TYPES[type]}`);
  return `struct {${lines(rows, "\t")}\n}`;
}

function matrix(rows: readonly number[][]): string {
  return `[][]int64{${table(rows, "{}", "\t\t")}${rows.length > 0 ? "\n\t" : ""}}`;
}

function write(outline: Outline): string {
  const { layout, name: test, helper, title, axes, cases, moves, outputs, when, must } = outline;
  const folder = posix.basename(layout.folder).replace(/\W|^\d/g, "_");
  const fields = axes.map(
    (axis, at) => `input.${field(axis.name)} = ${decode(axis, `row[${at}]`)}`,
  );
  const checks = outputs.map(({ name, type, valid }) => {
    const value = `output.${field(name)}`;
    const finite = type === "real" ? `!math.IsNaN(${value}) && !math.IsInf(${value}, 0) && ` : "";
    return `check(${finite}${valid}, "${name} is not as the spec declares it")`;
  });
  return `// ${NOTICE}

// ${helper} defines this function, which calls the real code:
//
//	func ${test}_run(input ${test}_input) ${test}_output

package ${folder}_test

import (
	"math"
	"math/big"
	"math/rand"
	"testing"
)

type ${test}_input ${struct(axes)}

type ${test}_output ${struct(outputs)}

func Test_${test}(t *testing.T) {
	t.Logf("%s", ${title})
	ranges := ${matrix(rangesOf(axes))}
	edges := ${matrix(cases)}
	moves := ${matrix(moves)}
	for _, move := range moves {
		row := append([]int64{}, edges[0]...)
		row[move[0]] = move[1]
		edges = append(edges, row)
	}
	draw := rand.New(rand.NewSource(20240229))
	compare := func(left, right *big.Float, terms ...*big.Float) int {
		a, _ := left.Float64()
		b, _ := right.Float64()
		size := 1.0
		for _, term := range append(terms, left, right) {
			value, _ := term.Float64()
			size = math.Max(size, math.Abs(value))
		}
		if math.Abs(a-b) <= ${TOLERANCE}*size {
			return 0
		}
		return left.Cmp(right)
	}
	var input ${test}_input
	var output ${test}_output
	check := func(holds bool, why string) {
		if !holds {
			t.Fatalf("%s: input %+v, output %+v", why, input, output)
		}
	}
	member := func(name string) string { return name }
	_, _ = compare, member
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("The helper panicked: input %+v", input)
			panic(cause)
		}
	}()

	applied := 0
	for turn := 0; turn < len(edges)+${DRAWS}; turn++ {
		row := append([]int64{}, edges[turn%len(edges)]...)
		for at, kept := range row {
			low, high := ranges[at][0], ranges[at][1]
			some, other := low+draw.Int63n(high-low+1), edges[draw.Intn(len(edges))][at]
			if turn >= len(edges) {
				row[at] = []int64{kept, kept, kept, other, low, high, some, some}[draw.Intn(8)]
			}
		}${lines(fields, "\t\t")}
		if !${when.before} {
			continue
		}
		output = ${test}_run(input)${lines(checks, "\t\t")}
		if !${when.after} {
			continue
		}
		applied++
		check(${must}, "The requirement is broken")
	}
	if applied == 0 {
		t.Fatal("The requirement's condition never held")
	}
}
`;
}
