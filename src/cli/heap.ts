import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LEAST_PERCENT = 20;
/** Work that never yields, such as reading stored pages, keeps the last setting while its heap grows. */
const MOST_PERCENT = 60;
/** With less room than this, a small heap is collected twice a second, which costs a fast run a tenth of its time. */
const LEAST_BYTES = 48 * 2 ** 20;
const ADJUST_EVERY_MS = 500;

/** Left alone, V8 lets garbage grow to several times the live data on a machine with memory to spare. */
export function limitGarbage(): void {
  const adjust = (): void => {
    const percent = Math.round((100 * LEAST_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(percent, LEAST_PERCENT), MOST_PERCENT)}`);
  };
  adjust();
  setInterval(adjust, ADJUST_EVERY_MS).unref();
}
