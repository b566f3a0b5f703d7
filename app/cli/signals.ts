/** Resolves when the process is asked to end. A second signal ends it at once. */
export function interrupted(): Promise<void> {
  let asked = false;
  return new Promise((resolve) => {
    // The listener must stay: with none left, execa ends the process while it has a child running.
    for (const name of ["SIGINT", "SIGTERM"])
      process.on(name, () => {
        if (asked) process.exit(1);
        asked = true;
        resolve();
      });
  });
}

export function interruption(): AbortSignal {
  const controller = new AbortController();
  void interrupted().then(() => controller.abort());
  return controller.signal;
}
