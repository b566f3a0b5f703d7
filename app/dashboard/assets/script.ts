/**
 * Runs in the browser. It fetches the page again, which any replica can answer, and changes only
 * the nodes that differ, so that scroll, focus, selection and open details stay as they are.
 */
export const SCRIPT = `
const main = document.querySelector("main");
const connection = document.querySelector("#connection");
const format = new Intl.DateTimeFormat(undefined, {
  month: "short", day: "numeric", hour: "numeric", minute: "2-digit",
});

function localise(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.dateTime;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames())
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const spare = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((node) => {
    const at = spare.findIndex((one) => one.nodeName === node.nodeName && one.id === node.id);
    if (at < 0) return node;
    const [kept] = spare.splice(at, 1);
    patch(kept, node);
    return kept;
  });
  for (const node of spare) node.remove();
  // A node that is moved loses its scroll, so the text between elements gives way instead.
  const elements = wanted.filter((node) => node.nodeType === Node.ELEMENT_NODE);
  elements.forEach((node, at) => {
    if (old.children[at] !== node) old.insertBefore(node, old.children[at] ?? null);
  });
  wanted.reduceRight((next, node) => {
    const isText = node.nodeType !== Node.ELEMENT_NODE;
    if (isText && (node.parentNode !== old || node.nextSibling !== next)) old.insertBefore(node, next);
    return node;
  }, null);
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
  if (response.status === 401 || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement;
  localise(fresh);
  document.title = fresh.title;
  patch(main, fresh.querySelector("main"));
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
}

localise(main);
while (main.dataset.refresh) {
  await new Promise((resolve) => setTimeout(resolve, main.dataset.refresh * 1000));
  if (document.hidden)
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  const news = await refresh().then(() => "", () => "This page is out of date. Trying again…");
  if (connection.textContent !== news) connection.textContent = news;
}
`;
