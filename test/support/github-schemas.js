import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { buildClientSchema, parse, validate } from "graphql";
import { inject } from "vitest";

const folder = inject("schemaFolder");
const load = (name) => JSON.parse(readFileSync(new URL(name, folder), "utf8"));

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const graph = buildClientSchema(load("graphql"), { assumeValid: true });
const webhooks = new Map(load("webhooks"));
const operationOf = remembered((id) => load(`operation-${id}`));
const queryFaults = remembered((query) => validate(graph, parse(query)).map(String));

/** Rewrites OpenAPI 3.0's `nullable`, which JSON Schema lacks. */
function asJsonSchema(node) {
  if (Array.isArray(node)) return node.map(asJsonSchema);
  if (typeof node !== "object" || node === null) return node;
  const { nullable, example: _example, examples: _examples, ...fields } = node;
  const schema = Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [key, asJsonSchema(value)]),
  );
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function checkerFor(kind) {
  const ajv = addFormats(
    new Ajv({
      strict: false,
      validateSchema: false,
      inlineRefs: false,
      logger: false,
      code: { optimize: false },
    }),
  );
  const added = new Set();
  // Each component is added when it is first needed: walking all of them takes seconds.
  const linked = (schema) =>
    JSON.parse(JSON.stringify(asJsonSchema(schema)), (key, value) => {
      if (key !== "$ref" || typeof value !== "string") return value;
      const name = value.split("/").at(-1);
      if (!added.has(name)) ajv.addSchema(added.add(name) && linked(load(`${kind}-${name}`)), name);
      return name;
    });
  const compiled = remembered((schema) => ajv.compile(linked(schema)));
  return (schema, value) => {
    const check = compiled(schema);
    return check(value) ? [] : [ajv.errorsText(check.errors)];
  };
}

const checkRest = checkerFor("rest");
const checkHook = checkerFor("hooks");

const routes = load("routes")
  .map(({ template, method, id }) => ({
    id,
    method: method.toUpperCase(),
    pattern: new RegExp(
      `^${template.replace(/\{(ref|path|basehead|branch)\}/g, ".+").replace(/\{[\w-]+\}/g, "[^/]+")}$`,
    ),
    fixed: template.replace(/\{[\w-]+\}/g, "").length,
  }))
  .toSorted((a, b) => b.fixed - a.fixed);

/** Everything that GitHub's published schemas find wrong with one request and its response. */
export function exchangeFaults({ method, url, sent, status, received }) {
  if (url.pathname === "/graphql") return queryFaults(sent.query);
  const route = routes.find((one) => one.method === method && one.pattern.test(url.pathname));
  if (!route) return ["GitHub has no such route"];

  const { known, body, responses } = operationOf(route.id);
  const response = responses[status];
  const answer = response?.answer;
  return [
    ...[...url.searchParams.keys()]
      .filter((name) => !known.includes(name))
      .map((name) => `unknown parameter ${name}`),
    ...(body && sent !== undefined ? checkRest(body, sent) : []),
    ...Object.keys(body?.properties ? (sent ?? {}) : {})
      .filter((name) => !(name in body.properties))
      .map((name) => `unknown field ${name}`),
    ...(!response && status < 400 && status !== 304 ? [`undocumented status ${status}`] : []),
    ...(answer && received !== undefined && status < 400 ? checkRest(answer, received) : []),
  ];
}

export function webhookFaults(name, payload) {
  const key = [name, payload.action].filter(Boolean).join("-").replaceAll("_", "-");
  const schema = webhooks.get(key);
  return schema ? checkHook(schema, payload) : ["GitHub has no such webhook"];
}
