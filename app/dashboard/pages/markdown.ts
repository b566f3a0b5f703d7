import { html } from "hono/html";
import type { Nodes } from "mdast";
import { toString } from "mdast-util-to-string";
import { parseMarkdown } from "../../views/markdown.ts";
import type { Html } from "../visit.ts";

/** A view's Markdown with its emphasis, lists and code. Links, images and HTML become text. */
export function markdown(source: string): Html {
  return render(parseMarkdown(source));
}

function render(node: Nodes): Html {
  const inner = "children" in node ? node.children.map(render) : toString(node);
  switch (node.type) {
    case "paragraph":
    case "tableRow":
      return html`<p>${inner}</p>`;
    case "tableCell":
      return html`<span class="cell">${inner}</span>`;
    case "heading":
      return html`<p><strong>${inner}</strong></p>`;
    case "strong":
      return html`<strong>${inner}</strong>`;
    case "emphasis":
      return html`<em>${inner}</em>`;
    case "inlineCode":
      return html`<code>${inner}</code>`;
    case "code":
      return html`<pre>${inner}</pre>`;
    case "list":
      return node.ordered
        ? html`<ol>
            ${inner}
          </ol>`
        : html`<ul>
            ${inner}
          </ul>`;
    case "listItem":
      return html`<li>${inner}</li>`;
    default:
      return html`${inner}`;
  }
}
