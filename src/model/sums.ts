export const isSumsLabel = (cell: string): boolean =>
  /^((grand |sub)?totals?|sum|summe|gesamt(summe)?|totaa?le?|合计|总计|合計|總計):?$/i.test(cell);
