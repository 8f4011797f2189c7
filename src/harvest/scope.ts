import type { Gate } from '../gate/gate.js';
import type { Route } from '../gate/routes.js';
import type { CrawlFormFinding } from '../model/finding.js';
import type { Page } from '../model/page.js';
import type { HarvestSettings } from '../model/settings.js';
import type { Snapshot } from '../model/snapshot.js';
import type { CrawlFormTask } from '../model/task.js';
import type { SiteHabits } from '../read/checks/habits.js';
import type { PageReader } from '../read/reader.js';
import type { Session } from '../session/session.js';
import type { Hooks } from '../template/hooks.js';
import type { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import { browserHint } from './browser-hint.js';
import type { TaskContext } from './contract.js';
import type { Outbox } from './outbox.js';
import type { StoredPages } from './stored-pages.js';

/** For a command that shows a person what happened. */
export interface HarvestObserver {
  /** Sees each page that is read: the results as level 0, and each entry of `detail` from 1. */
  onPage?(level: number, page: Page): void;
  onSubmit?(submittedBy: string, page: Page): void;
  /** A page of a sampled query has been believed, and its records are yet to be read. */
  onSampledPage?(rows: number): void;
}

/** Takes a crawl through search forms. It is handed in, since drafting is itself built on the harvester. */
export interface FormCrawler {
  formsOn(page: Snapshot): Promise<string[]>;
  takeStep(scope: TaskScope, task: CrawlFormTask): Promise<CrawlFormFinding>;
}

/** What all the tasks of one template share. */
export interface SiteScope extends HarvestObserver {
  /** With its secrets in place. */
  template: Template;
  secrets: Secrets;
  hooks: Hooks | undefined;
  settings: HarvestSettings;
  gate: Gate;
  reader: PageReader;
  habits: SiteHabits;
  formCrawler?: FormCrawler;
  /** Only where the archive is at hand, which it is not on a worker. */
  storedPages?: StoredPages;
  /** Only a few records are wanted, so an answer that would be believed if it came twice is believed at once. */
  isSample?: boolean;
  /** Waits before the next try. */
  backOff(failures: number, signal: AbortSignal): Promise<void>;
}

/** All that one task works with. */
export interface TaskScope extends SiteScope {
  session: Session;
  route: Route;
  context: TaskContext;
  outbox: Outbox;
  /** The work only tests something, so a failure is not tried again and says nothing about the site. */
  isTrial?: boolean;
  /** The task has had its retries already, and gets no more. */
  isLastTry?: boolean;
  /** Does some work in a session that has not been to the site. Only a harvester has sessions to spare. */
  inNewSession?<T>(work: (scope: TaskScope) => Promise<T>): Promise<T>;
}

/** All that it takes to make a record out of its pages and files, wherever those come from. */
export interface RecordScope extends Pick<SiteScope, 'template' | 'secrets' | 'hooks' | 'reader'> {
  settings: Pick<HarvestSettings, 'filesDir'>;
  context: Partial<Pick<TaskContext, 'signal'>>;
  outbox: Pick<Outbox, 'warnings' | 'skipped'>;
}

/** Tells whoever wants to know of a page that was read. */
export function notePage(scope: TaskScope, level: number, page: Page): void {
  scope.onPage?.(level, page);
  if (scope.settings.capture) scope.outbox.capture(page);
  const hint = scope.settings.engine === 'http' && browserHint(page);
  if (hint) scope.outbox.warnings.push(hint);
}
