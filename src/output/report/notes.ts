import { figure } from '../../model/figures.js';
import { clipped, html, link, type Content } from './html.js';
import { listing, more, section } from './parts.js';
import type { Subject } from './subject.js';

const MOST_WARNINGS = 50;

/** Warnings, skipped addresses, and how the site was reached. */
export function notesSection({ summary, ledger, run }: Subject): Content {
  const warnings = [
    ...(summary?.robots === 'ignore' ? ['robots.txt was ignored, as the template says.'] : []),
    ...(summary?.warnings ?? ledger.warnings()),
  ];
  const parts = [
    warnings.length > 0 && [
      html`<h3>Warnings</h3>
        <ul>
          ${warnings.slice(0, MOST_WARNINGS).map((warning) => html`<li>${clipped(warning, 1000)}</li>`)}
        </ul>`,
      more(warnings.length - MOST_WARNINGS),
    ],
    listing('Skipped addresses', summary?.skipped ?? ledger.skipped(), ['Address', 'Why'], ({ url, reason }) => [
      link(url),
      clipped(reason),
    ]),
    listing('Proxies', run.traffic.proxies, ['Proxy', '#Requests', '#Failures'], ({ proxy, requests, failures }) => [
      proxy,
      figure(requests),
      figure(failures),
    ]),
    listing('Short cuts', Object.entries(summary?.shortCuts ?? {}), ['Step', 'How it was done'], (pair) =>
      pair.map((text) => clipped(text)),
    ),
  ];
  return parts.some(Boolean) && section('notes', 'Notes', undefined, parts);
}
