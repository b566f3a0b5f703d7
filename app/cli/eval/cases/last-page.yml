project: catalogue
title: Export the whole catalogue as CSV
body: |
  Finance wants one file with every product. The store only serves pages, so this walks them.

  ## Acceptance criteria

  - The export starts with the header `sku,cents`
  - It has one row for each product, in the store's order
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/store.js: |2
     export const PAGE_SIZE = 50;

     /** Pages count from 1. A SKU holds only letters, digits and dashes. */
     export function createStore(products) {
       return {
         count: async () => products.length,
         page: async (number) => products.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE),
       };
     }
  src/export.js: |2
    +import { PAGE_SIZE } from "./store.js";
    +
    +const COLUMNS = ["sku", "cents"];
    +
    +function toRow(product) {
    +  return COLUMNS.map((column) => product[column]).join(",");
    +}
    +
    +async function allProducts(store) {
    +  const pages = Math.round((await store.count()) / PAGE_SIZE);
    +  const products = [];
    +  for (let number = 1; number <= pages; number++) {
    +    products.push(...(await store.page(number)));
    +  }
    +  return products;
    +}
    +
    +export async function exportCsv(store) {
    +  const rows = (await allProducts(store)).map(toRow);
    +  return [COLUMNS.join(","), ...rows].join("\n") + "\n";
    +}
  test/export.test.js: |2
    +import assert from "node:assert/strict";
    +import { test } from "node:test";
    +import { exportCsv } from "../src/export.js";
    +import { createStore } from "../src/store.js";
    +
    +test("an empty catalogue is only the header", async () => {
    +  assert.equal(await exportCsv(createStore([])), "sku,cents\n");
    +});
    +
    +test("rows follow the store's order across pages", async () => {
    +  const products = Array.from({ length: 130 }, (_, at) => ({ sku: `A-${at}`, cents: at }));
    +  const rows = (await exportCsv(createStore(products))).trim().split("\n").slice(1);
    +  assert.deepEqual(rows, products.map(({ sku, cents }) => `${sku},${cents}`));
    +});
defect:
  kind: correctness
  summary: A last page that is less than half full is left out of the export.
  places:
    - file: src/export.js
      quote: Math.round(
      fix: Math.ceil(
proof: |
  import assert from "node:assert/strict";
  import { exportCsv } from "./src/export.js";
  import { createStore } from "./src/store.js";
  const products = Array.from({ length: 60 }, (_, at) => ({ sku: `A-${at}`, cents: at }));
  assert.equal((await exportCsv(createStore(products))).trim().split("\n").length, 61);
