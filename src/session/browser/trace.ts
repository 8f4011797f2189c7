import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BrowserContext } from 'playwright';
import type { Secrets } from '../../template/secrets.js';

/** Saves a context's Playwright trace, with secrets taken out of every file in it. */
export async function saveTrace(
  context: BrowserContext,
  rawTraces: string,
  folder: string,
  secrets: Secrets,
): Promise<void> {
  const scratch = await mkdtemp(join(rawTraces, 'zip-'));
  try {
    const path = join(scratch, 'trace.zip');
    const isSaved = await context.tracing.stop({ path }).then(
      () => true,
      () => false,
    );
    if (!isSaved) return;
    const { unzipSync, zipSync } = await import('fflate');
    const files = Object.entries(unzipSync(await readFile(path)));
    const clean = files.map(([name, bytes]) => [name, secrets.redactBytes(Buffer.from(bytes))] as const);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, `${randomBytes(4).toString('hex')}.zip`), zipSync(Object.fromEntries(clean)), {
      mode: 0o600,
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
