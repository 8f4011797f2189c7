import { html, type Content, type Markup } from './html.js';

/** A label at a share, 0 to 1, of an axis. */
export type Mark = [share: number, label: string];

export interface Chart {
  title: string;
  note?: Content;
  height: number;
  across?: Mark[];
  up?: Mark[];
  marks: Content;
}

/** Marks are placed across in per cent and down in pixels, so that a chart fits any width and its text keeps its size. */
export const across = (share: number): string => `${Number((share * 100).toFixed(2))}%`;
export const pixels = (length: number): number => Number(length.toFixed(1));

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** Round values from `lo` to `hi`, at most `most` steps apart. */
export function roundValues(lo: number, hi: number, most: number, least = 0): number[] {
  const rough = Math.max((hi - lo) / most, least) || 1;
  const step = [1, 2, 5, 10].map((times) => times * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough)!;
  const first = Math.ceil(lo / step);
  return Array.from({ length: Math.floor(hi / step) - first + 1 }, (_, at) =>
    Number(((first + at) * step).toPrecision(15)),
  );
}

/** An upright axis from 0 that holds these values. */
export function scaleUp(values: number[], least = 1): { top: number; up: Mark[] } {
  const top = Math.max(least, ...values) * 1.05;
  return { top, up: roundValues(0, top, 5, least).map((value) => [value / top, compact.format(value)]) };
}

export function box(kind: string, from: number, to: number, y: number, height: number, tip?: string): Markup {
  return html`<rect
    class="${kind}"
    x="${across(from)}"
    width="${across(to - from)}"
    y="${pixels(y)}"
    height="${pixels(height)}"
    >${tip && html`<title>${tip}</title>`}</rect
  >`;
}

/** A line through points given as shares of each axis, with the area under it. */
export function area(points: [x: number, y: number][]): Markup {
  const path = points.map(([x, y]) => `${pixels(x * 1000)},${pixels(1000 - y * 1000)}`).join(' ');
  return html`<svg viewBox="0 0 1000 1000" preserveAspectRatio="none">
    <polygon class="area" points="0,1000 ${path} 1000,1000" />
    <polyline class="line" points="${path}" />
  </svg>`;
}

/** A small bar for a table's cell. */
export function bar(share: number, kind = 'whole'): Markup {
  const width = share > 0 ? Math.max(0.01, Math.min(1, share)) : 0;
  return html`<svg class="bar" aria-hidden="true">
    <rect class="${kind}" width="${across(width)}" height="100%" rx="2" />
  </svg>`;
}

export function legend(entries: [kind: string, label: string][]): Markup {
  return html`<ul class="legend">
    ${entries.map(([kind, label]) => html`<li><span class="key ${kind}"></span>${label}</li>`)}
  </ul>`;
}

export function chart({ title, note, height, across: below = [], up = [], marks }: Chart): Markup {
  const rules = up.map(([share, label]) => {
    const y = pixels(height * (1 - share));
    return html`<line x2="100%" y1="${y}" y2="${y}" /><text x="-8" y="${y + 4}" text-anchor="end">${label}</text>`;
  });
  const labels = below.map(([share, label], at) => {
    const x = across(share);
    const anchor = share < 0.04 ? 'start' : share > 0.94 ? 'end' : 'middle';
    const kind = below.length > 3 && at % 2 === 1 ? 'minor' : '';
    return html`<line x1="${x}" x2="${x}" y1="${up.length > 0 ? height : 0}" y2="${height + 5}" /><text
        class="${kind}"
        x="${x}"
        y="${height + 19}"
        text-anchor="${anchor}"
        >${label}</text
      >`;
  });
  return html`<figure>
    <figcaption><b>${title}</b> ${note}</figcaption>
    <div class="plot ${up.length + below.length > 0 ? 'ruled' : ''}">
      <svg role="img" aria-label="${title}" width="100%" height="${height}">${rules}${labels}${marks}</svg>
    </div>
  </figure>`;
}
