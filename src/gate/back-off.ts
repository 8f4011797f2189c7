import { setTimeout as sleep } from 'node:timers/promises';

/** Doubles with each failure, and is jittered so that sessions which failed together do not return together. */
export function backOffMs(failures: number): number {
  return Math.min(500 * 2 ** (failures - 1), 30_000) * (0.75 + Math.random() / 2);
}

export async function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  await sleep(backOffMs(failures), undefined, { signal });
}
