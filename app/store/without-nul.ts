import {
  OperationNodeTransformer,
  type KyselyPlugin,
  type PrimitiveValueListNode,
  type ValueNode,
} from "kysely";

function clean(value: unknown): unknown {
  return typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value;
}

class Cleaner extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return { ...node, value: clean(node.value) };
  }

  protected override transformPrimitiveValueList(
    node: PrimitiveValueListNode,
  ): PrimitiveValueListNode {
    return { ...node, values: node.values.map(clean) };
  }
}

const cleaner = new Cleaner();

/** PostgreSQL refuses text with a NUL in it. JSON escapes its own, so this changes only keys. */
export const withoutNul: KyselyPlugin = {
  transformQuery: ({ node }) => cleaner.transformNode(node),
  transformResult: ({ result }) => Promise.resolve(result),
};
