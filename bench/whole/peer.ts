import { execSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Crawlee at its quickest: it keeps nothing on the disk, and logs nothing. */
export const PEER_ENV = { CRAWLEE_PERSIST_STORAGE: '0', CRAWLEE_LOG_LEVEL: 'ERROR' };

/** Installs Crawlee, builds the jobs that are written for it, and gives their folder. */
export function installCrawlee(): string {
  const folder = fileURLToPath(new URL('bench/crawlee/', import.meta.resolve('deepcrawl/package.json')));
  const command = 'npm install --no-package-lock --no-audit --no-fund --ignore-scripts && npx tsc -p .';
  execSync(command, { cwd: folder, stdio: 'ignore' });
  return folder;
}
