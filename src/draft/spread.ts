/** A few options from across a list, since its first may have no records. */
export function spread<T>(options: T[], count: number): T[] {
  const places = new Set(Array.from({ length: count }, (_, at) => Math.floor((at * options.length) / count)));
  return options.filter((_, at) => places.has(at));
}
