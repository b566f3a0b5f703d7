import { step, type Ecosystem } from "./project.ts";

const SETUP_GO = "actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0";

export const go: Ecosystem = {
  files: [],
  propose(project) {
    if (!project.find("go.mod")) return {};
    return {
      setup: project.find("vendor") ? [] : ["go mod download"],
      gate: ["go vet ./...", "go test ./..."],
      steps: [step(SETUP_GO, { "go-version-file": "go.mod", cache: false })],
    };
  },
};
