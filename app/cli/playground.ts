import { openLocalProject, type LocalOptions } from "./local-project.ts";
import { progressPrinter } from "./progress.ts";
import { interrupted } from "./signals.ts";

export async function keepPlayground(options: LocalOptions): Promise<boolean> {
  const stopping = interrupted();
  const { stack, repo, token } = await openLocalProject(options, progressPrinter());
  console.log(
    JSON.stringify({
      api_url: stack.playground.hub.url,
      token,
      repo: repo.slug,
      dashboard_url: stack.dashboardUrl(),
    }),
  );
  await stopping;
  await stack.stop();
  return true;
}
