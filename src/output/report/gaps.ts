import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ReportedGap } from '../../model/summary.js';
import { evidenceFolder } from '../../store/runs.js';
import { counted } from '../../model/figures.js';
import { clipped, html, link, type Content, type Markup } from './html.js';
import { more, section } from './parts.js';
import type { Subject } from './subject.js';

const MOST_GAPS = 50;
const MOST_UNFOLDED = 5;
const MOST_EVIDENCE_BYTES = 3_000_000;

/** Reads a failure's files for as long as the page has room for them. */
function evidenceReader({ db }: Subject): (folder: string, name: string) => Buffer | undefined {
  let room = MOST_EVIDENCE_BYTES;
  return (folder, name) => {
    const path = join(evidenceFolder(db, folder), name);
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined || size > room) return undefined;
    room -= size;
    return readFileSync(path);
  };
}

function card({ query, reason, evidence }: ReportedGap, read: ReturnType<typeof evidenceReader>): Markup {
  const steps = evidence && read(evidence, 'steps.txt')?.toString();
  const picture = evidence && read(evidence, 'screenshot.png')?.toString('base64');
  return html`<article class="card">
    <div>
      <h3>${link(query)}</h3>
      <p>${clipped(reason, 1000)}</p>
      ${
        steps &&
        html`<details>
          <summary>What was tried</summary>
          <pre>${clipped(steps, 4000)}</pre>
        </details>`
      }
      ${evidence && html`<p class="note">The page is saved in <code>${evidence}</code></p>`}
    </div>
    ${
      picture &&
      html`<details class="shot">
        <summary><img alt="The page at that moment" src="data:image/png;base64,${picture}" /></summary>
      </details>`
    }
  </article>`;
}

export function gapsSection(subject: Subject): Content {
  const { gaps, halts } = subject;
  const all = [...halts, ...gaps];
  if (all.length === 0) return undefined;
  const read = evidenceReader(subject);
  const shown = all.sort((a, b) => Number(!a.evidence) - Number(!b.evidence)).slice(0, MOST_GAPS);
  const cards = shown.map((gap) => card(gap, read));
  const rest = [
    cards.slice(MOST_UNFOLDED),
    more(all.length - shown.length, 'The file that --summary writes lists them all.'),
  ];
  return section(
    'gaps',
    gaps.length > 0 ? 'What is missing' : 'Where it stopped',
    gaps.length > 0 && `${counted(gaps.length, 'gap')}: what was asked, and why the answer falls short.`,
    cards.slice(0, MOST_UNFOLDED),
    all.length > MOST_UNFOLDED &&
      html`<details class="rest">
        <summary>${counted(all.length - MOST_UNFOLDED, 'more gap')}</summary>
        ${rest}
      </details>`,
  );
}
