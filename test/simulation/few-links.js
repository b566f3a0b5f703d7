/** Takes the place of the playground's own. The other links make up most of every answer, and nothing reads them. */
export function links(base, names) {
  return /\bhtml\b/.test(names) ? { html_url: `${base}/html` } : {};
}
