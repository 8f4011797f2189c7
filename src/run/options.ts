import type { Writable } from 'node:stream';
import type { Engine } from '../model/settings.js';
import type { Shard } from '../model/source.js';
import type { Progress } from '../model/summary.js';
import type { LoadOptions } from '../template/load.js';
import type { WrittenTemplate } from '../template/written.js';

/** A YAML file's path, or an object of the same shape. */
export type TemplateInput = string | WrittenTemplate;

export interface StateOptions extends LoadOptions {
  /** The folder that holds each template's runs. Default `.deepcrawl`. */
  state?: string;
}

export interface OutputOptions extends StateOptions {
  /** Replaces the template's `output`. `[]` writes nothing, and `-` writes JSON Lines to `stdout`. */
  out?: string[];
  /** Replaces the template's `changes`. */
  changes?: string[];
  stdout?: Writable;
  /** Takes this run's count as the new baseline, although it has dropped by more than `maxDrop`. */
  accept?: boolean;
}

export interface RunOptions extends OutputOptions {
  /** Stops after this many records. */
  limit?: number;
  /** Drops unfinished work, and keeps the history. */
  fresh?: boolean;
  /** Reads the last run's stored pages by this template, and makes no request. */
  offline?: boolean;
  /** Asks only for the last run's gaps, and then judges the whole. */
  retry?: boolean;
  /** Stops after this long, as `paused`. The next run carries on. */
  forMs?: number;
  engine?: Engine;
  headed?: boolean;
  slowMoMs?: number;
  trace?: boolean;
  /** A `redis://` URL. Workers harvest, and this process coordinates. */
  queue?: string;
  shard?: Shard;
  /** Aborting it stops the run within seconds, as `interrupted`. The next run carries on. */
  signal?: AbortSignal;
}

export type Notice = (message: string) => void;

/** How a run tells of itself while it works. */
export interface Observer {
  progress(progress: Progress): void;
  /** Something that a person should know now, such as that an earlier run is being resumed. */
  notice(message: string): void;
  /** The run's records can be read from this state from now on. It is called again if the run has to start over. */
  storing?(folder: string, run: number): void;
}
