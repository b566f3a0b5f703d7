import { valueAt } from "../../../../contracts/shape.ts";
import { hostsAfter, present, step, type Ecosystem } from "./project.ts";

const SETUP_RUST =
  "actions-rust-lang/setup-rust-toolchain@1780873c7b576612439a134613cc4cc74ce5538c # v1.15.2";

export const cargo: Ecosystem = {
  files: ["Cargo.toml"],
  propose(project) {
    if (!project.find("Cargo.toml")) return {};
    const manifest = project.data("Cargo.toml");
    const locked = project.find("Cargo.lock") ? " --locked" : "";
    const scope = manifest["workspace"] && !valueAt(manifest, ["workspace", "default-members"]);
    const flags = `${scope ? " --workspace" : ""}${locked}`;
    const formats = project.find("rustfmt.toml", ".rustfmt.toml");
    const lints =
      project.find("clippy.toml", ".clippy.toml") ??
      valueAt(manifest["workspace"] ?? manifest, ["lints", "clippy"]);
    const components = present(formats && "rustfmt", lints && "clippy").join(", ");
    return {
      setup: [`cargo fetch${locked}`],
      gate: present(
        formats && "cargo fmt --all --check",
        lints && `cargo clippy${flags}`,
        `cargo test${flags}`,
      ),
      // Left to itself, the action makes every warning an error.
      steps: [step(SETUP_RUST, { ...(components && { components }), rustflags: "", cache: false })],
      hosts: hostsAfter(/\bgit\s*=\s*["']/, project.text("Cargo.toml").replace(/^\s*#.*/gm, "")),
    };
  },
};
