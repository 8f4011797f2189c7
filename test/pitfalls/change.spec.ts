import { permitsAfter } from '../../fixtures/demo/permit-data.js';
import { asRecords, expect, test, underBothEngines } from '../examples/portals.js';

/** For searches of the permit register that stay under its cap. */
const permits = (fields) => ({
  start: '/',
  form: { fields },
  results: {
    rows: '#permits tbody tr',
    key: 'permit',
    fields: { permit: { column: 'Permit no.' }, address: { column: 'Address' } },
    total: '.count',
  },
  pace: { retries: 0 },
});

underBothEngines(() => {
  test('a redesign fails the run, and the last good output stays', async ({ portals, desk }) => {
    const template = permits({ Type: 'Plumbing' });
    expect((await portals.run(template)).records).not.toEqual([]);
    const good = desk.read('out.jsonl');

    await portals.post('/redesign', 'part=column');
    const renamed = await portals.run(template);
    expect([renamed.code, renamed.summary.status], renamed.stderr).toEqual([5, 'unexpected']);
    expect(renamed.stderr).toContain('address');

    await portals.post('/redesign', 'part=rows');
    const moved = await portals.run(template);
    expect([moved.code, moved.summary.status], moved.stderr).toEqual([3, 'incomplete']);
    expect(desk.read('out.jsonl')).toBe(good);
  });

  test('back-dated records are found among known ones', async ({ portals }) => {
    const added = permitsAfter(1).slice(-2);
    const districts = [...new Set(added.map(({ district }) => district))];
    const template = permits({ District: districts, Type: [...new Set(added.map(({ type }) => type))] });
    const before = await portals.run(template);
    await portals.post('/next-day');
    const { summary, records, stderr } = await portals.run(template);
    expect(summary, stderr).toMatchObject({ status: 'complete', changes: { added: 2, removed: 1 } });
    expect(records).toEqual([...before.records.slice(1), ...asRecords(added, 'permit', 'address')]);
  });
});
