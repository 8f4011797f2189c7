import type { Database } from 'better-sqlite3';
import { languageOf } from '../dates/write.js';
import { parseDate } from '../read/date.js';
import { UsageError } from '../model/halt.js';
import { reportPage } from '../output/report/page.js';
import { subjectOf, type DateReader } from '../output/report/subject.js';
import { STDOUT, replaceFile } from '../output/targets.js';
import { findRuns, type RunRow } from '../store/runs.js';
import { nothingStored, scopeOf, withStored } from '../store/scope.js';
import { loadTemplate } from '../template/load.js';
import type { OutputOptions, TemplateInput } from '../run/options.js';
import { fillOutput } from '../run/prepare.js';

export interface ReportOptions extends Omit<OutputOptions, 'accept' | 'out'> {
  /** An `.html` file, or `-` for `stdout`. Default `out/NAME.html`. */
  out?: string;
}

/** A shard's run, or one cut by `--limit`, has a scope of its own, and is shown only where there is no other. */
function latestRun(db: Database, scope: string): RunRow | undefined {
  const condition = "state != 'dropped' AND scope LIKE ? ORDER BY scope = ? DESC, id DESC LIMIT 1";
  return findRuns(db, condition, `${scope}%`, scope)[0];
}

/** Writes the latest run's report from the store, with no request, and gives the file's path. */
export async function report(input: TemplateInput, options: ReportOptions): Promise<string> {
  const template = await loadTemplate(input, options);
  const { state } = options;
  const out = fillOutput(template, options.out ?? 'out/${name}.html', options.env);
  // A slip such as `--out permits.csv` would replace the data.
  if (out !== STDOUT && !/\.html?$/i.test(out)) throw new UsageError(`a report's file must end in .html, not "${out}"`);
  const readDate: DateReader = (text, { format, calendar }) =>
    parseDate(text, format, { locale: languageOf(calendar), timezone: template.timezone, calendar });
  const page = await withStored(template, state, (db) =>
    // One transaction, so that the figures agree although a run is at work.
    db.transaction(() => {
      const run = latestRun(db, scopeOf(template, db));
      if (!run) throw nothingStored(template, state);
      return `${reportPage(subjectOf(db, template, run, readDate))}\n`;
    })(),
  );
  if (out === STDOUT) options.stdout?.write(page);
  else await replaceFile(out, page);
  return out;
}
