import { cargo } from "./toolchains/cargo.ts";
import { go } from "./toolchains/go.ts";
import { java } from "./toolchains/java.ts";
import { make } from "./toolchains/make.ts";
import { node } from "./toolchains/node.ts";
import { Project, type Toolchain } from "./toolchains/project.ts";
import { python } from "./toolchains/python.ts";

const ECOSYSTEMS = [node, python, go, cargo, java];

/** The top-level files whose text `proposeToolchain` reads. */
export const TOOLCHAIN_FILES: readonly string[] = [...ECOSYSTEMS, make].flatMap(
  ({ files }) => files,
);

/** What a project's own files say about how to install, prepare and check it. */
export function proposeToolchain(names: string[], texts: Record<string, string>): Toolchain {
  const project = new Project(names, texts);
  const parts = ECOSYSTEMS.map(({ propose }) => propose(project));
  // Beside another build tool, a Makefile mostly repeats it, with tools that a runner lacks.
  if (!parts.some(({ gate }) => gate?.length)) parts.push(make.propose(project));
  const all = (key: keyof Toolchain): string[] => [
    ...new Set(parts.flatMap((part) => part[key] ?? [])),
  ];
  return { setup: all("setup"), gate: all("gate"), steps: all("steps"), hosts: all("hosts") };
}
