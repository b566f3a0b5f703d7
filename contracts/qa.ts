import * as z from "zod";
import { MOST_TESTS, qaTest } from "./roles/qa_planner/contract.ts";
import { testResult } from "./roles/qa_tester/contract.ts";

export const QA_ROUNDS = 3;

export const SCREENSHOT_LIMITS = { perTest: 3, bytes: 800 * 1024 };

const PNG_START = Buffer.from("\x89PNG\r\n\x1A\n\0\0\0\rIHDR", "latin1");

const LOOPBACK_URL = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?#]|$)/i;

export const qaSettings = z
  .strictObject({
    start: z
      .string()
      .trim()
      .min(1)
      .describe("The command that starts the app after `setup`, such as `npm start`."),
    url: z
      .string()
      .trim()
      .regex(LOOPBACK_URL, "must be an address such as http://localhost:3000")
      .refine((url) => URL.canParse(url), "is not a valid address")
      .describe("Where the app then answers, such as `http://localhost:3000`."),
    ready_seconds: z.number().positive().default(60).describe("Time for the app to answer."),
    ports: z
      .array(z.int().min(1).max(65_535))
      .default([])
      .describe("The app's other ports, such as its API's, which the browser may reach too."),
    browser: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("The name or full path of Chromium or Chrome. By default it is found on `PATH`."),
  })
  .describe("How `phases.qa` starts the app.");
export type QaSettings = z.infer<typeof qaSettings>;

/** A test, and what came of it. With no `result`, its tester gave none, which is a gap. */
export const testRun = qaTest.extend({ result: testResult.optional() });
export type TestRun = z.infer<typeof testRun>;

/** What one round found, or had found when its job was cut short. */
export const qaReport = z.object({
  /** The tests, if this job planned them. */
  planned: z.array(qaTest).max(MOST_TESTS).optional(),
  runs: z.array(testRun).max(MOST_TESTS),
  /** The app's output, if the change keeps it from starting. */
  start_failure: z.string().optional(),
});

export const screenshots = z
  .array(
    z.object({
      test: z.string(),
      base64: z
        .string()
        .refine(isScreenshot, `must be a PNG of at most ${SCREENSHOT_LIMITS.bytes / 1024} KiB`),
    }),
  )
  .max(MOST_TESTS * SCREENSHOT_LIMITS.perTest);
export type Screenshot = z.infer<typeof screenshots>[number];

export function isScreenshot(base64: string): boolean {
  const bytes = Buffer.from(base64, "base64");
  return (
    bytes.length <= SCREENSHOT_LIMITS.bytes && PNG_START.equals(bytes.subarray(0, PNG_START.length))
  );
}

export function hasFailed({ result }: TestRun): boolean {
  return result?.status === "failed";
}
