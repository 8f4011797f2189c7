/** `auto` is the browser, with plain HTTP for the steps where that is proven. */
export type Engine = 'auto' | 'browser' | 'http';

/** The choices of a run that harvesting needs. Plain JSON, so that it can travel to a worker. */
export interface HarvestSettings {
  engine: Engine;
  /** The folder that a download's field names. The coordinator saves the file there. */
  filesDir: string;
  /** Whether batches carry the pages fetched, for a WARC file. */
  capture: boolean;
  /** Whether a query may hand its rows' detail pages and files over to tasks of their own. */
  defersRecords?: boolean;
  headed: boolean;
  slowMoMs: number;
  /** Where to save Playwright traces, if at all. */
  traceDir?: string;
  /** Where `deepcrawl login` keeps a person's sign-in. It is used if it exists. */
  signInFile?: string;
}
