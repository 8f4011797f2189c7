const isDebugging = (): boolean => Boolean(process.env.DEEPCRAWL_DEBUG);

/** Logs one line to stderr under `DEEPCRAWL_DEBUG`. The caller takes secrets out of it. */
export function debug(source: string, message: () => string): void {
  if (!isDebugging()) return;
  const time = new Date().toISOString().slice(11, 23);
  process.stderr.write(`${time} ${source}: ${message().replace(/\p{Cc}+/gu, ' ')}\n`);
}
