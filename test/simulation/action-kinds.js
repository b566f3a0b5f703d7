import * as z from "zod";

/** Every kind of action that a role's contract allows. */
export function actionKindsOf({ result }) {
  const { properties } = z.toJSONSchema(result, { io: "input" }).properties.actions.items;
  return (properties.kind ?? properties.action).enum;
}
