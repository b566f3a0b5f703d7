import { blobId } from "../../contracts/change.ts";
import { fileIn, newFiles } from "../github/commits.ts";
import { readSnapshot } from "../github/trees.ts";
import type { Handler } from "./context.ts";
import { push } from "./lessons.ts";

export const writeSpec: Handler<"write-spec"> = async (
  context,
  { version, path, text, ...commit },
) => {
  const bytes = Buffer.from(text);
  const present = fileIn(await readSnapshot(context.client, commit.parent, [path]), path);
  if (present?.sha === blobId(bytes)) return { version };
  return { version, ...(await push(context, commit, newFiles({ [path]: bytes }))) };
};
