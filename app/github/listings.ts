import * as z from "zod";

/** The parts of GitHub's lists that tell what has happened in a repository. */
const time = z.string().transform((text) => Date.parse(text));
const text = z
  .string()
  .nullish()
  .transform((body) => body ?? "");
const account = z.object({ login: z.string(), type: z.string().optional() }).nullable();

const written = z.object({ id: z.number(), node_id: z.string(), user: account, body: text });

const comment = written.extend({
  created_at: time,
  updated_at: time,
  reactions: z.object({ eyes: z.number() }).optional(),
  pull_request_review_id: z.number().nullish(),
});

const issue = written.extend({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  labels: z.array(z.object({ name: z.string() })),
  comments: z.number(),
  updated_at: time,
  pull_request: z.object({}).optional(),
});

const event = z.object({
  id: z.number(),
  event: z.string(),
  actor: account,
  created_at: time,
  label: z.object({ name: z.string() }).optional(),
});

const review = written.extend({ state: z.string(), submitted_at: time.nullish() });

const outcome = z.object({
  id: z.number(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
});

const run = outcome.extend({
  path: z.string(),
  event: z.string(),
  display_title: z.string(),
  head_branch: z.string().nullable(),
  head_sha: z.string(),
  run_attempt: z.number().default(1),
  updated_at: time,
});

const commit = z.object({ sha: z.string() });

export const listed = {
  issues: z.array(issue),
  comments: z.array(comment),
  events: z.array(event),
  reviews: z.array(review),
  labels: z.array(z.object({ name: z.string() })),
  pull: z.object({ state: z.string() }),
  run,
  runs: z.object({ workflow_runs: z.array(run) }).transform((page) => page.workflow_runs),
  checkRuns: z
    .object({ check_runs: z.array(outcome.extend({ name: z.string() })) })
    .transform((page) => page.check_runs),
  statuses: z.array(z.object({ id: z.number() })),
  commits: z.array(commit),
  refs: z.array(z.object({ ref: z.string(), object: commit })),
};

export type ListedIssue = z.infer<typeof issue>;
export type ListedComment = z.infer<typeof comment>;
export type ListedEvent = z.infer<typeof event>;
export type ListedReview = z.infer<typeof review>;
export type ListedRun = z.infer<typeof run>;
