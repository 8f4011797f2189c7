import { counted, duration, estimate, type RunOptions } from '../index.js';
import { printable } from './terminal.js';

const BOUNDS = { lower: 'at least', upper: 'at most' };

/** Estimates one template's run, and writes that to stdout. */
export async function showEstimate(file: string, label: string, options: RunOptions, asJson = false): Promise<void> {
  const estimated = await estimate(file, options);
  if (asJson) return console.log(JSON.stringify({ template: label, ...estimated }));
  const { records, requests, seconds, bound, basis } = estimated;
  const figures = `${counted(records, 'record')}, ${counted(requests, 'request')} and ${duration(seconds)}`;
  const lines = [`${label}: ${bound ? BOUNDS[bound] : 'about'} ${figures}`, ...basis.map((line) => `  ${line}`)];
  console.log(lines.map(printable).join('\n'));
}
