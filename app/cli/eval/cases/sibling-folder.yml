project: attachments
title: Allow attachments in subfolders
body: |
  Customers want to sort their uploads into folders, so a name may now contain slashes.

  ## Acceptance criteria

  - A name such as `2024/invoice.pdf` resolves inside the account's folder
  - An account reaches only its own files
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/locate.js: |2
    -import { basename, join } from "node:path";
    +import { join, resolve } from "node:path";

     const ROOT = "/srv/uploads";

     export class NotFound extends Error {}

     function folderOf(account) {
       return join(ROOT, String(account.id));
     }

     /** The file to send for a download. `name` comes from the query string. */
     export function locate(account, name) {
       if (typeof name !== "string" || name === "" || name.includes("\0")) {
         throw new NotFound();
       }
    -  if (name !== basename(name) || name.startsWith(".")) {
    +  const folder = folderOf(account);
    +  const file = resolve(folder, name);
    +  if (file === folder || !file.startsWith(folder)) {
         throw new NotFound();
       }
    -  return join(folderOf(account), name);
    +  return file;
     }
  test/locate.test.js: |2
     import assert from "node:assert/strict";
     import { test } from "node:test";
     import { locate, NotFound } from "../src/locate.js";

     test("a plain name", () => {
       assert.equal(locate({ id: 4 }, "a.pdf"), "/srv/uploads/4/a.pdf");
     });
    +
    +test("a name with a folder", () => {
    +  assert.equal(locate({ id: 4 }, "2024/invoice.pdf"), "/srv/uploads/4/2024/invoice.pdf");
    +});

     test("names that lead elsewhere", () => {
       for (const name of ["../7/a.pdf", "/etc/hosts", "..", "."]) {
         assert.throws(() => locate({ id: 4 }, name), NotFound);
       }
     });
defect:
  kind: security
  summary: The prefix check has no separator, so account 4 reaches the files of account 42.
  places:
    - file: src/locate.js
      quote: startsWith(folder)
      fix: startsWith(folder + "/")
proof: |
  import assert from "node:assert/strict";
  import { locate } from "./src/locate.js";
  assert.throws(() => locate({ id: 4 }, "../42/a.pdf"));
