import { stripVTControlCharacters } from "node:util";
import { oneLine } from "../../../contracts/text.ts";
import { digest } from "../show.ts";

/** What differs between two occurrences of one fault, most particular first. */
const INCIDENTALS = [
  /(?:\/private)?(?:\/tmp|\/var\/folders|\/var\/tmp|\S*\/_temp)\/[^\s:'"`)]+/g,
  /\b(?:mon|tue|wed|thu|fri|sat|sun),? (?=\d|\w{3} +\d)/g,
  /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d+/g,
  // A job's id, or a UUID.
  /\b(?:\d+-\w+-\d+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\b/g,
  // A hash, or an id such as `req_011cx4`.
  /\b(?:[a-f]{7,}|(?=\w*\d)\w{7,})\b/g,
  /\d+(?: ?(?:ms|s|m|h|z|am|pm)\b)?/g,
  // What is left of times, versions and durations.
  /#(?:[-+:.,thm ]*#)+/g,
];

const COMPLAINT = /error|fail|fatal|panic|exception|denied|not found|cannot|✗|×/i;
/** Lines that end most logs, whatever went wrong. */
const EPILOGUE = /exit(ed with)? (code|status)|\d+ (failed|passed|failing)|complete log/i;

/** The lines of a log that say what went wrong. The rest differs with the code that was built. */
export function gistOf(log: string): string {
  const lines = stripVTControlCharacters(log).split("\n").map(oneLine).filter(Boolean);
  const telling = lines.filter((line) => !EPILOGUE.test(line));
  const complaints = telling.filter((line) => COMPLAINT.test(line));
  const chosen = [complaints, telling].find((some) => some.length > 0) ?? lines;
  return chosen.slice(-5).join("\n").slice(0, 2000);
}

/** The same for failures that are alike, in whichever plan and at whatever time. */
export function signatureOf(kind: string, text: string): string {
  const essence = INCIDENTALS.reduce(
    (rest, incidental) => rest.replace(incidental, "#"),
    oneLine(text).toLowerCase(),
  );
  return `${kind}:${digest(essence).slice(0, 8)}`;
}
