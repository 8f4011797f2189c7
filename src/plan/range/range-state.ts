import type { Sighting } from '../../model/finding.js';
import type { Span } from '../scope.js';
import type { SortOrder } from './order.js';

/** What all sweeps along one axis share. */
export interface RangeState {
  readonly order: SortOrder;
  readonly maxWidth: number;
  readonly periods: number[];
  /** The site has been caught ignoring the range. */
  readonly ignored: boolean;
  locate(row: Sighting): Span | undefined;
}
