import type { Setting } from '../../model/task.js';
import type { Template } from '../../template/template.js';
import { clipped } from './html.js';
import type { QueryNode } from './queries.js';

/** `full` names the fields, and `brief` has only their values. */
export type Namer = (query: QueryNode) => { full: string; brief: string };

const valueOf = ([, input]: Setting): string => [input].flat().join(' + ');
const holds = ({ settings }: QueryNode, setting: Setting): boolean =>
  settings.some((other) => other[0] === setting[0] && valueOf(other) === valueOf(setting));

/** Names a query by what sets it apart: from the query that it narrows, or else from the other first queries. */
export function namer({ form, start }: Template, roots: QueryNode[]): Namer {
  const ranges = form?.split.filter((split) => split.kind === 'range') ?? [];
  const common = roots.length > 1 ? roots[0]!.settings.filter((each) => roots.every((root) => holds(root, each))) : [];
  const shared = { ...roots[0]!, settings: common };
  return (query) => {
    const own = new Map(
      query.settings.filter((each) => !holds(query.parent ?? shared, each)).map((each) => [each[0], valueOf(each)]),
    );
    const spans = ranges.flatMap(({ from, to }) => {
      if (![own.delete(from), own.delete(to)].includes(true)) return [];
      const ends = query.settings.filter(([field]) => field === from || field === to).map(valueOf);
      return [...new Set(ends)].join(' – ');
    });
    const place = start.length > 1 && !query.parent ? [query.start] : [];
    const write = (values: string[]): string =>
      clipped([...place, ...values, ...spans].join(', '), 120) ||
      (query.parent ? 'the same, to its end' : 'everything');
    return {
      full: write([...own].map(([field, value]) => `${field}: ${value}`)),
      brief: write([...own.values()]),
    };
  };
}
