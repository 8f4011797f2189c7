function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      next[j] = Math.min(row[j]! + 1, next[j - 1]! + 1, row[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    row = next;
  }
  return row[b.length]!;
}

/** ` Did you mean "X"?` for the known name nearest to a wrong one, or nothing if none is near. */
export function didYouMean(wrong: string, known: readonly string[]): string {
  const plain = (name: string): string => name.slice(0, 100).toLowerCase();
  const [best] = known
    .map((name) => ({ name, distance: editDistance(plain(wrong), plain(name)) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.ceil(wrong.length / 2) ? ` Did you mean "${best.name}"?` : '';
}
