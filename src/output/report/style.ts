import { html, type Markup } from './html.js';

// One line for each rule keeps the sheet short enough to take in.
// prettier-ignore
export const STYLE: Markup = html`<style>
  :root {
    color-scheme: light; --paper: #fdfcf9; --panel: #f3f1ea; --ink: #1f2429; --soft: #5d666f; --rule: #e0ddd3;
    --whole: #2a6f97; --capped: #e3b965; --empty: #c9cdd0; --spare: #9b8ab8; --open: #7d868e;
    --good: #26734d; --fair: #96660a; --bad: #bf3b2b;
  }
  @media screen and (prefers-color-scheme: dark) {
    :root {
      color-scheme: dark; --paper: #15181b; --panel: #1f2428; --ink: #e7e5df; --soft: #9ba4ac; --rule: #30363c;
      --whole: #6bb0d6; --capped: #b8924a; --empty: #48515a; --spare: #9b8ab8; --open: #99a2aa;
      --good: #66c294; --fair: #e0b04e; --bad: #f0806f;
    }
  }
  .whole { --tone: var(--whole); } .capped { --tone: var(--capped); } .empty { --tone: var(--empty); }
  .spare { --tone: var(--spare); } .open { --tone: var(--open); }
  .good { --tone: var(--good); } .fair { --tone: var(--fair); } .bad, .gap { --tone: var(--bad); }

  * { box-sizing: border-box; }
  body {
    max-width: 1040px; margin: 0 auto; padding: clamp(20px, 4vw, 40px); background: var(--paper); color: var(--ink);
    font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; print-color-adjust: exact;
  }
  h1, h2, .figures dd { font-family: Charter, 'Bitstream Charter', 'Sitka Text', Cambria, Georgia, 'Noto Serif', serif; font-weight: 400; }
  h1 { margin: 2px 0 6px; font-size: clamp(26px, 5vw, 38px); line-height: 1.2; }
  h2 { margin: 0 0 4px; font-size: 24px; }
  h3 { margin: 24px 0 6px; font-size: 15px; font-weight: 600; }
  p { margin: 0 0 8px; }
  a { color: var(--whole); text-decoration-thickness: 1px; text-underline-offset: 2px; }
  code, pre { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
  pre { margin: 8px 0 12px; padding: 10px 14px; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
  summary { color: var(--whole); cursor: pointer; }
  section { margin-top: 40px; }
  footer { margin-top: 48px; padding-top: 12px; border-top: 1px solid var(--rule); }
  .lead, i, small { color: var(--soft); font-weight: 400; }
  .note, footer, .about, dt, th { color: var(--soft); font-size: 13px; }
  .number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
  .command { user-select: all; }

  .name { margin: 0; color: var(--soft); font-weight: 600; }
  .status { color: var(--tone); font-weight: 700; text-transform: capitalize; }
  .status::after { content: ':'; }
  .meaning { font-size: 17px; }
  .about, .legend { display: flex; flex-wrap: wrap; gap: 2px 20px; margin: 0; padding: 0; list-style: none; }
  .figures {
    display: grid; grid-template-columns: repeat(auto-fit, minmax(96px, 1fr)); gap: 8px 16px; margin: 18px 0 0;
    padding: 12px 0; border-top: 3px solid var(--tone); border-bottom: 1px solid var(--rule);
  }
  .figures dd { margin: 0; font-size: clamp(20px, 3vw, 28px); line-height: 1.2; white-space: nowrap; }

  .card { display: flex; flex-wrap: wrap; gap: 8px 24px; margin-top: 12px; padding: 4px 0 4px 16px; border-left: 3px solid var(--bad); }
  .card > div { flex: 1 1 300px; }
  .card h3, .card p { margin: 0 0 2px; white-space: pre-line; }
  .shot { flex: 0 1 320px; }
  .shot[open] { flex-basis: 100%; }
  .shot summary { display: block; cursor: zoom-in; }
  .shot[open] summary { cursor: zoom-out; }
  .shot:not([open]) img { aspect-ratio: 2; object-fit: cover; object-position: top; }
  .shot img { display: block; width: 100%; border: 1px solid var(--rule); border-radius: 4px; }

  figure { margin: 18px 0 0; }
  figcaption { margin-bottom: 10px; color: var(--soft); font-size: 13px; }
  figcaption b { color: var(--ink); font-weight: 600; }
  .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 0 40px; }
  .plot > svg { display: block; overflow: visible; }
  .ruled { padding: 0 0 24px 40px; }
  rect { fill: var(--tone); }
  line { stroke: var(--rule); }
  text { fill: var(--soft); font-size: 12px; }
  .tile { stroke: var(--paper); stroke-width: 1px; }
  .haloed { fill: var(--ink); stroke: var(--paper); stroke-width: 3px; paint-order: stroke; }
  .faint { opacity: 0.3; }
  .area { fill: var(--whole); opacity: 0.14; }
  .line { fill: none; stroke: var(--whole); stroke-width: 2px; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
  .label { pointer-events: none; }
  .label text { fill: var(--paper); }
  .label .on-empty { fill: var(--ink); }
  .label .on-capped, .label .on-spare { fill: #15181b; }
  .bar { display: block; width: 100%; height: 8px; }
  .key { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--tone); }

  summary.query { color: inherit; }
  .outline, .rest { margin-top: 14px; font-size: 14px; }
  .outline ul { margin: 0; padding-left: 14px; list-style: none; }
  .outline > ul { margin: 6px 0; }
  .query { display: grid; grid-template-columns: 1fr 160px 140px 140px; gap: 14px; align-items: center; position: relative; padding: 3px 0; border-top: 1px solid var(--rule); }
  summary.query::before { content: '+'; position: absolute; left: -14px; color: var(--soft); }
  [open] > summary.query::before { content: '−'; }
  .outcome { color: var(--soft); }

  .fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(270px, 100%), 1fr)); gap: 8px 36px; font-size: 14px; }
  .field { min-width: 0; }
  .field h3 { display: flex; justify-content: space-between; gap: 12px; margin: 14px 0 4px; }
  .field h3 .number { color: var(--soft); font-size: 13px; font-weight: 400; }
  .track { margin-bottom: 6px; border-radius: 2px; background: var(--rule); }
  .track .bar { height: 4px; }
  ol { margin: 0; padding: 0; }
  ol li { display: grid; grid-template-columns: minmax(0, 1fr) 64px 56px; gap: 8px; align-items: center; }
  .field li > :first-child, .example { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .field li rect { fill: var(--empty); }
  .depths li { grid-template-columns: 150px 1fr 70px; }

  table { width: 100%; margin: 8px 0; border-collapse: collapse; font-size: 14px; }
  th { font-weight: 400; text-align: left; overflow-wrap: normal; }
  th, td { padding: 5px 16px 5px 0; border-bottom: 1px solid var(--rule); vertical-align: top; }
  td { min-width: 4.5em; }
  tr > :last-child { padding-right: 0; }
  td p { margin: 0; }
  del { color: var(--soft); }
  del, ins { text-decoration: none; }
  tr:has(+ .wide) > td { border-bottom: 0; }
  /* Without a width of its own, the cell would grow with the table inside it. */
  .wide > td { max-width: 0; padding: 0 0 10px; }
  .scrolling { overflow-x: auto; }
  .sub { padding: 6px 12px 2px; border-radius: 6px; background: var(--panel); }
  .sub p { margin: 0; }
  .sub b { margin-right: 4px; color: var(--ink); font-weight: 600; }
  .sub table { margin: 0; font-size: 13px; }
  .sub td { min-width: 0; }
  .sub td > * { display: block; width: max-content; max-width: min(32em, 50vw); }
  .sub tbody tr:last-child td { border-bottom: 0; }
  .sub ins { color: var(--good); font-weight: 600; }
  .sub del { color: var(--bad); font-weight: 600; }
  h3.list { margin: 32px 0 0; padding-top: 12px; border-top: 1px solid var(--rule); font-size: 17px; }
  .sample { margin-top: 14px; }

  @media (max-width: 640px) {
    .minor, .query .bar, .runs tr > :nth-child(n + 5) { display: none; }
    .query { grid-template-columns: 1fr auto 10px; gap: 8px; }
    .outcome { font-size: 0; }
    th, td { padding-right: 8px; }
    td.number { min-width: 0; }
    #changes > table > tbody > tr > :nth-child(-n + 2) { min-width: 5.8em; }
  }
  @media print {
    :root { --paper: #fff; }
    body { max-width: none; padding: 0; }
    figure, article, tr, .query { break-inside: avoid; }
    h2, h3, .lead, .legend { break-after: avoid; }
    .sub td > * { width: auto; }
    details:not([open], .shot, .rest, li > *) { display: none; }
    .rest::details-content { content-visibility: visible; }
  }
</style>`;
