/**
 * Small specs, each with a second reading that shares nothing with the product: every condition is
 * made both as CEL and as a JavaScript function.
 */
export function randomSpec(random) {
  const between = (min, max) => min + Math.floor(random() * (max - min + 1));
  const pick = (items) => items[between(0, items.length - 1)];
  const several = (min, max, make) =>
    Array.from({ length: between(min, max) }, (_, at) => make(at));

  const variable = () =>
    pick([
      { type: "bool" },
      {
        type: "enum",
        values: pick([
          ["a", "b"],
          ["c", "b", "a"],
        ]),
      },
      { type: "int", min: between(-4, 0), max: between(0, 3) },
      { type: "int", min: between(-2, 1), max: between(1, 4) },
    ]);
  const inputs = Object.fromEntries(several(0, 3, (at) => [`i${at}`, variable()]));
  const outputs = Object.fromEntries(several(1, 3, (at) => [`o${at}`, variable()]));
  const variables = { ...inputs, ...outputs };

  const constant = (value) => ({ text: JSON.stringify(value), at: () => value });
  const named = (name) => ({ text: name, at: (point) => point[name] });
  const unary = (operator, one) => ({
    text: `${operator}(${one.text})`,
    at: (point) => (operator === "!" ? !one.at(point) : 0 - one.at(point)),
  });
  const binary = (left, operator, right) => ({
    text: `(${left.text} ${operator} ${right.text})`,
    at: (point) => OPERATORS[operator](left.at(point), right.at(point)),
  });
  const choice = (test, first, second) => ({
    text: `(${test.text} ? ${first.text} : ${second.text})`,
    at: (point) => (test.at(point) ? first : second).at(point),
  });
  const among = (subject, values) => ({
    text: `(${subject.text} in ${JSON.stringify(values)})`,
    at: (point) => values.includes(subject.at(point)),
  });
  const ofType = (type) => Object.keys(variables).filter((name) => variables[name].type === type);

  function number(name, depth) {
    if (depth === 0) return named(name);
    const inner = number(name, depth - 1);
    return pick([
      () => inner,
      () => unary("-", inner),
      () => binary(inner, pick(["+", "-"]), named(pick(ofType("int")))),
      () => binary(inner, pick(["+", "*", "/", "%"]), constant(pick([-3, -2, 2, 3]))),
      () => choice(atom(pick(Object.keys(variables)), 0), inner, constant(between(-2, 2))),
    ])();
  }
  function atom(name, depth) {
    const { type, values } = variables[name];
    if (type === "bool") return pick([named(name), unary("!", named(name))]);
    const subject = type === "int" ? number(name, between(0, depth)) : named(name);
    const value = () => (type === "int" ? between(-3, 3) : pick(values));
    if (random() < 0.15) return among(subject, several(1, 3, value));
    const operator = pick(type === "int" ? ["==", "!=", "<", "<=", ">", ">="] : ["==", "!="]);
    return binary(
      subject,
      operator,
      random() < 0.3 ? named(pick(ofType(type))) : constant(value()),
    );
  }
  function condition(names, depth) {
    if (depth === 0 || random() < 0.5) return atom(pick(names), 2);
    const part = () => condition(names, depth - 1);
    return random() < 0.15
      ? choice(part(), part(), part())
      : binary(part(), pick(["&&", "||", "||", "==", "!="]), part());
  }

  const rules = several(1, 5, (at) => {
    const names = Object.keys(random() < 0.2 ? variables : inputs);
    return {
      id: `R${at + 1}`,
      when: names.length > 0 && random() < 0.85 ? condition(names, 1) : undefined,
      demand: condition(Object.keys(outputs), 2),
    };
  });
  if (random() < 0.1) rules.push({ ...pick(rules), id: `R${rules.length + 1}` });
  const witnesses = several(0, 2, (at) => ({
    id: `W${at + 1}`,
    expect: pick(["allowed", "forbidden"]),
    values: Object.fromEntries(
      Object.entries(variables)
        .filter(() => random() < 0.7)
        .map(([name, one]) => [name, one.type === "int" ? between(-1, 2) : pick(valuesOf(one))]),
    ),
  }));
  const requirements = rules.map(({ id, when, demand }) => ({
    id,
    statement: "Generated.",
    when: when?.text,
    // oxlint-disable-next-line unicorn/no-thenable -- the format's own name
    then: demand.text,
    verify: "review",
  }));
  return {
    spec: { title: "Random", glossary: {}, inputs, outputs, requirements, witnesses },
    rules,
  };
}

/** Every way to give each variable a value. */
export function pointsOf(variables) {
  return Object.entries(variables).reduce(
    (points, [name, one]) =>
      points.flatMap((point) => valuesOf(one).map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

function valuesOf({ type, values, min, max }) {
  if (type === "int") return Array.from({ length: max - min + 1 }, (_, at) => min + at);
  return values ?? [false, true];
}

const OPERATORS = {
  "&&": (a, b) => a && b,
  "||": (a, b) => a || b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
};
