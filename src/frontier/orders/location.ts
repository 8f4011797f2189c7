import type { Order } from './order.js';

/** The address alone decides: few slashes, few parameters, or the name of a home page (Cho, Garcia-Molina and PageCopy). */
export function location(): Order {
  return { judge: () => (link) => ({ priority: -remoteness(new URL(link.url)) }) };
}

function remoteness({ pathname, searchParams }: URL): number {
  const segments = pathname.split('/').filter(Boolean);
  const isHome = /^(?:home|index|default)\b/i.test(segments.at(-1) ?? '');
  return segments.length - Number(isHome) + searchParams.size;
}
