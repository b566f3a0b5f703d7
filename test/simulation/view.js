// What anybody can see on GitHub. People act on nothing else, and runs are judged by nothing else.

export const APP = "planloom[bot]";

export const byApp = ({ user }) => user.login === APP;
export const isOpen = ({ state }) => state === "open";
export const isStatus = (comment) => byApp(comment) && comment.body.startsWith("## Planloom:");

export function statusOf(request) {
  return request.comments.findLast(isStatus)?.body ?? "";
}

export function statesOf(request) {
  return request.labels.flatMap((name) => /^planloom:(.+)/.exec(name)?.[1] ?? []);
}

export function childrenOf(repo, request) {
  return repo.issues.filter(({ parentId }) => parentId === request.id);
}

export function pullsOf(repo, request) {
  const branches = [
    `planloom/plan-${request.number}`,
    ...childrenOf(repo, request).map(({ number }) => `planloom/child-${number}`),
  ];
  return repo.issues.filter(({ pull }) => branches.includes(pull?.head.ref));
}

export function conclusionOf(repo, head, name) {
  return repo.checkRuns.findLast((check) => check.head === head && check.name === name)?.conclusion;
}

/** The App's comments everywhere, but for the status, which it rewrites. */
export function messagesIn(repo) {
  return repo.issues
    .flatMap(({ comments, pull }) => [...comments, ...(pull?.comments ?? [])])
    .filter((comment) => byApp(comment) && !isStatus(comment));
}

export const notebookOf = (repo) =>
  repo.issues.find(({ title }) => title === "Planloom's notebook");
