import { VERSION } from '../../model/version.js';
import { givenVariables } from '../wording.js';
import { changesSection, runBefore } from './changes.js';
import { coverageSection } from './coverage.js';
import { fieldsSection } from './fields.js';
import { gapsSection } from './gaps.js';
import { html } from './html.js';
import { linksSection } from './links.js';
import { notesSection } from './notes.js';
import { STYLE } from './style.js';
import type { Subject } from './subject.js';
import { timelineSection } from './timeline.js';
import { trendSection } from './trend.js';
import { verdict } from './verdict.js';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/** A run's report: one page that runs no script and requests nothing. */
export function reportPage(subject: Subject): string {
  const { template, summary } = subject;
  // After a first run, the changes are what a reader comes for.
  const hasChanges = runBefore(subject) !== undefined;
  const sections = [
    ...(hasChanges ? [changesSection] : []),
    gapsSection,
    template.crawl ? linksSection : coverageSection,
    timelineSection,
    fieldsSection,
    ...(hasChanges ? [] : [changesSection]),
    trendSection,
    notesSection,
  ];
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta http-equiv="X-DNS-Prefetch-Control" content="off" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${template.name}: ${summary ? summary.status + givenVariables(summary) : 'unfinished'}</title>
        ${STYLE}
      </head>
      <body>
        ${verdict(subject)}
        <main>${sections.map((write) => write(subject))}</main>
        <footer>Written by deepcrawl ${VERSION}</footer>
      </body>
    </html>`.toString();
}
