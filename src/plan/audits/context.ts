import type { Template } from '../../template/template.js';
import type { Cap } from '../cap.js';
import type { Dispatcher } from '../dispatcher.js';
import { times, type Plan } from '../job.js';
import type { Resolver } from '../resolver.js';
import type { Scope } from '../scope.js';
import { Tally, type Losses } from '../tally.js';
import type { AnswerLog, WholeAnswer } from './answer-log.js';

/** What the audits work with, once every planned query has ended. */
export interface AuditContext {
  template: Template;
  dispatcher: Dispatcher;
  resolver: Resolver;
  cap: Cap;
  log: AnswerLog;
  losses: Losses;
  /** Counts records that an audit has found under a scope, beyond those known. */
  addHeld: (scope: Scope, count: number) => void;
}

/** Asks these queries again in full, and gives how many more records they hold now. */
export function* askAgain(answers: WholeAnswer[], { resolver, losses, addHeld }: AuditContext): Plan<number> {
  let gained = 0;
  function* ask({ scope, held }: WholeAnswer): Plan {
    const tally = new Tally();
    const answer = yield* resolver.ask(scope, tally);
    const more = answer ? Math.max(0, (yield* resolver.settle(answer, tally)) - held) : 0;
    losses.absorb(tally.losses);
    addHeld(scope, more);
    gained += more;
  }
  yield times(answers.length, (at) => ask(answers[at]!));
  return gained;
}
