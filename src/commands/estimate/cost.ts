/** What some work takes when it is done alone. */
export interface Cost {
  /** By host, since each has its own pace. */
  requests: Record<string, number>;
  seconds: number;
}

export const FREE: Cost = { requests: {}, seconds: 0 };

export const sumOf = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);

export const requestsOf = ({ requests }: Cost): number => sumOf(Object.values(requests));

/** Adds up several costs, each so many times. */
export function weighted(terms: [times: number, cost: Cost][]): Cost {
  const total: Cost = { requests: {}, seconds: 0 };
  for (const [times, { requests, seconds }] of terms) {
    total.seconds += times * seconds;
    for (const [host, count] of Object.entries(requests))
      total.requests[host] = (total.requests[host] ?? 0) + times * count;
  }
  return total;
}

/** The lower of the two middle values, where there are two. */
export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) / 2)] ?? 0;
}

/** What such a step will take in a long run. The first few are slow, while the browser proves that plain HTTP will do. */
export function usualCost(costs: Cost[]): Cost {
  const { requests } = weighted(costs.map((cost) => [1 / costs.length, cost]));
  const later = costs.slice(Math.floor(costs.length / 2));
  return { requests, seconds: median(later.map(({ seconds }) => seconds)) };
}
