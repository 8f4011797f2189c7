import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { templateOf } from '../../bench/plan/drive.js';
import { axisOf } from '../../src/plan/axis.js';
import { inWindow } from '../../src/plan/window.js';
import type { Scale } from '../../src/template/template.js';
import { TODAY, years } from './register.js';

const HOUR_MS = 3_600_000;
const dates = (min: string, max: string, format: string, hours = 24): Scale => ({
  unit: 'date',
  min,
  max,
  format,
  stepMs: hours * HOUR_MS,
});

test('nothing falls between two steps, across changes of the clocks', () => {
  const zones = fc.constantFrom('UTC', 'America/Chicago', 'America/Sao_Paulo', 'Asia/Kolkata', 'Australia/Lord_Howe');
  fc.assert(
    fc.property(zones, fc.constantFrom(1, 5, 24, 168), fc.nat(10_000), (zone, hours, drawn) => {
      const axis = axisOf(dates('2018-01-01', '2018-12-31', 'epoch-ms', hours), zone, TODAY);
      const position = drawn % (axis.size - 1);
      expect(Number(axis.endOf(position)) + 1).toBe(Number(axis.startOf(position + 1)));
      for (const end of [axis.startOf(position), axis.endOf(position)]) {
        expect(axis.locate(new Date(Number(end)).toISOString())).toEqual({ lo: position, hi: position });
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a range runs from the first to the last moment of its days, in the time zone', () => {
  const axis = axisOf(dates('today-9d', 'today', "yyyy-MM-dd'T'HH:mm:ssXXX", 168), 'America/Chicago', TODAY);
  expect([axis.startOf(0), axis.endOf(0), axis.endOf(axis.size - 1)]).toEqual([
    '2024-06-06T00:00:00-05:00',
    '2024-06-12T23:59:59-05:00',
    '2024-06-15T23:59:59-05:00',
  ]);
});

test('a date with no time may lie in any hour of its day', () => {
  expect(axisOf(dates('today-1d', 'today', 'epoch-ms', 1), 'UTC', TODAY).locate(TODAY)).toEqual({ lo: 24, hi: 47 });
});

test('numbers are written without rounding noise, and wide steps leave no holes', () => {
  const tenths = axisOf({ unit: 'number', min: -0.1, max: 0.3, step: 0.1 }, 'UTC', TODAY);
  expect(Array.from({ length: tenths.size }, (_, at) => tenths.startOf(at))).toEqual([
    '-0.1',
    '0.0',
    '0.1',
    '0.2',
    '0.3',
  ]);
  const tens = axisOf({ unit: 'number', min: 0, max: 25, step: 10 }, 'UTC', TODAY);
  expect([0, 1, 2].map((at) => tens.endOf(at))).toEqual(['9', '19', '25']);
  expect([tens.locate('19'), tens.locate('1.226'), tens.locate(null)]).toEqual([
    { lo: 1, hi: 1 },
    undefined,
    undefined,
  ]);
});

test.describe('inWindow', () => {
  const scale = dates('today-7d', 'today', 'yyyy-MM-dd');
  const within = (field?: string) => inWindow(templateOf({ split: [years(0, 0, { scale, field })] }), TODAY);

  test('tells a record that has aged out', () => {
    expect(['2024-06-07', '2024-06-08', '2024-06-15T23:30:00'].map((filed) => within('filed')({ filed }))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test('cannot tell without the date', () => {
    const days = templateOf({
      fields: [{ name: 'Day', domain: { kind: 'sequence', scale }, widget: { kind: 'control' } }],
    });
    const answers = [
      within()({ filed: TODAY }),
      within('filed')({ filed: null }),
      inWindow(days, TODAY)({ filed: TODAY }),
    ];
    expect(answers).toEqual([undefined, undefined, undefined]);
  });

  test('holds for every record when there is no range', () => {
    expect(inWindow(templateOf({}), TODAY)({})).toBe(true);
  });
});
