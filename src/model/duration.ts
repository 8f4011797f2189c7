export const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/** A length of time such as `30s` or `5h`, in milliseconds. */
export function readDuration(value: string): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/i.exec(value) ?? [];
  return Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN) || undefined;
}
