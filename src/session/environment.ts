import type { Gate } from '../gate/gate.js';
import type { Halt } from '../model/halt.js';
import type { Hooks } from '../template/hooks.js';
import type { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Chromium } from './browser/chromium.js';

/** What the sessions of one template share. */
export interface SessionEnvironment {
  /** With its secrets in place. */
  template: Template;
  secrets: Secrets;
  hooks: Hooks | undefined;
  gate: Gate;
  chromium: Chromium;
  headed: boolean;
  slowMoMs: number;
  /** Whether the raw bodies of pages and JSON responses are always kept. */
  capture: boolean;
  traceDir?: string;
  signInFile?: string;
  /** Sign-ins take turns, so that a password is seen to be refused before another session tries it. */
  signIns: { last: Promise<unknown>; refusal?: Halt };
  /** Tells a person who is watching what to do. */
  notify(message: string): void;
}
