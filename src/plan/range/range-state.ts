import type { Sighting } from '../../model/finding.js';
import type { Split } from '../../template/template.js';
import type { Axis } from '../axis.js';
import type { Scope, Span } from '../scope.js';
import type { HintedWindows } from './hinted-windows.js';
import type { SortOrder } from './order.js';

/** What all sweeps along one axis share. */
export interface RangeState {
  readonly order: SortOrder;
  readonly maxWidth: number;
  readonly periods: number[];
  /** The site has been caught ignoring the range. */
  readonly ignored: boolean;
  locate(row: Sighting): Span | undefined;
  /** The scope cut down to one window. */
  within(scope: Scope, window: Span): Scope;
  hintedWindows(scope: Scope): HintedWindows;
}

/** The most steps that one window may have. */
export function maxWidthOf({ maxSpan = Infinity }: Split & { kind: 'range' }, axis: Axis): number {
  return Math.max(1, Math.floor(maxSpan / axis.step + 1e-9));
}
