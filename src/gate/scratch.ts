import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Its input closes when the process that started it ends, however that happens. */
const REMOVE_AT_END_OF_INPUT = `process.stdin.resume().on('close', () =>
  require('node:fs').rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 }))`;

export interface Scratch {
  folder: string;
  remove(): Promise<void>;
}

/**
 * A private temporary folder that does not outlast this process: after a kill, a second process removes it. If that
 * was killed too, the next folder for the same `purpose` does. That is a path which one process uses at a time.
 */
export async function makeScratch(purpose: string = randomUUID()): Promise<Scratch> {
  const prefix = `deepcrawl-${createHash('sha256').update(resolve(purpose)).digest('hex').slice(0, 12)}-`;
  const discard = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  const leftOver = (await readdir(tmpdir())).filter((name) => name.startsWith(prefix));
  // One of another user's cannot be removed, and is no concern of this run.
  await Promise.allSettled(leftOver.map((name) => discard(join(tmpdir(), name))));
  const folder = await mkdtemp(join(tmpdir(), prefix));
  const remover = spawn(process.execPath, ['-e', REMOVE_AT_END_OF_INPUT, folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
    windowsHide: true,
  });
  await once(remover, 'spawn');
  remover.unref();
  return {
    folder,
    async remove() {
      await discard(folder);
      remover.kill();
    },
  };
}
