import { DAYS, dateOf, type Design } from './design.js';

export const ORIGIN = 'http://127.0.0.1';

function formOf({ search }: Design): object {
  const range = { range: ['From', 'To'], min: dateOf(0), max: dateOf(DAYS - 1), format: 'yyyy-MM-dd', field: 'issued' };
  const options = { options: 'District', field: 'district' };
  const districts = { District: { each: 'option' } };
  return {
    'one query': { within: 'form' },
    districts: { fields: districts },
    range: { split: [range] },
    options: { split: [options] },
    prefix: { split: [{ prefix: 'Name', field: 'name' }] },
    'districts and range': { fields: districts, split: [range] },
    'range and options': { split: [range, options] },
  }[search];
}

function pagesOf({ pager, isPagerNamed }: Design): object {
  const pages = {
    none: { next: 'a.next' },
    next: { next: 'a.next' },
    numbers: { numbers: '.pager a' },
    more: { more: 'button.more' },
    scroll: { scroll: true },
  }[pager];
  return isPagerNamed ? { pages } : {};
}

/** The template that a user would write for a site. */
export function templateOf(design: Design): object {
  const { total, cap, capKnownBy, details, readsInput, concurrency } = design;
  return {
    name: 'simulated',
    start: `${ORIGIN}/`,
    form: formOf(design),
    results: {
      rows: '#permits tbody tr',
      key: 'id',
      fields: {
        id: { column: 'Permit' },
        name: { column: 'Name' },
        issued: { column: 'Issued', type: 'date' },
        district: readsInput ? { input: 'District' } : { column: 'District' },
        ...(details === 'file' && { file: { select: 'a', download: true } }),
      },
      empty: 'text=No permits match',
      ...(total !== 'absent' && { total: '.count' }),
      ...(capKnownBy === 'number' && { cap }),
      ...(capKnownBy === 'sign' && { capped: '.cut' }),
    },
    ...pagesOf(design),
    ...(details.endsWith('page') && {
      detail: { link: 'a', fields: { fee: { label: 'Fee', type: 'number' }, holder: { label: 'Holder' } } },
    }),
    pace: { rate: 'unlimited', concurrency },
    robots: 'ignore',
  };
}
