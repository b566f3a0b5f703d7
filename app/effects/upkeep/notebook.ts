import { ignoring } from "../../github/errors.ts";
import { editIssue, fileIssue, findIssue, pinIssue } from "../../github/issues.ts";
import { marked } from "../../github/markers.ts";
import { NOTEBOOK_TITLE } from "../../views/notebook.ts";
import type { Handlers } from "../context.ts";
import { tellUpkeep } from "./tell.ts";

/** The same for every attempt and every database, so that a repository never gets a second issue. */
const KEY = "notebook";

export const notebookHandlers: Handlers<"pass-observations" | "show-notebook"> = {
  "pass-observations": (context, observed) =>
    tellUpkeep(context, (site) => ({ type: "observed", ...site, ...observed })),

  async "show-notebook"({ client, once }, { number: known, body }) {
    const rewrite = (number: number): Promise<number | undefined> =>
      editIssue(client, number, { body: marked(body, KEY) }).then(() => number, ignoring(404, 410));
    if (known && (await rewrite(known))) return { number: known };

    const earlier = await findIssue(client, { key: KEY, again: true });
    if (earlier) await rewrite(earlier.number);
    const { number } =
      earlier ??
      (await fileIssue(client, { title: NOTEBOOK_TITLE, body }, { key: KEY, again: false }));
    if (!earlier || once.again) await pinIssue(client, number);
    return { number };
  },
};
