/** What a page is still doing. */
export interface Activity {
  /** Goes up with each change to the DOM. */
  version: number;
  /** Long timers and loops that the last action started. */
  slow: number;
  /** Anything at all that may yet change the page. */
  alive: number;
  /** Sockets and workers, whose work cannot be traced to an action. */
  channels: number;
}

/** A timer or a request, and what led to it. */
export interface Work {
  action: number;
  /** How often each timer has come in the chain that led here. */
  repeats: Record<string, number>;
  /** How often each address has been asked for by that chain, which all its links share. */
  asked: Map<string, number>;
  isLoop: boolean;
  delayMs?: number;
  path?: string;
  /** The most elements that the page has had during the chain, and when that last grew. */
  size?: number;
  grewAt?: number;
  /** What this timer's next tick counts as, if an action is waiting for that. */
  nextTick?: Work;
}

/** The side that the page's own timers and requests are reported to. */
export interface Tracker {
  /** `name` is the same for a timer that sets itself again. */
  startTimer(name: string, delayMs: number): Work;
  /** A later tick of an interval. Gives false if it should be skipped. */
  tick(work: Work): boolean;
  /** Whether a request made now would be polling. */
  isPoll(url: string): boolean;
  /** Gives what to call when the request has ended. */
  startRequest(url: string): () => Work;
  /** Goes on with a request, to read its body. */
  resume(request: Work | undefined): Work;
  /** What runs next, up to the end of this task, follows from this work. */
  end(work: Work, recurs?: boolean): void;
  cancel(work: Work | undefined): void;
  note(what: 'input' | 'channel' | 'scheduler' | 'scrolling'): void;
  /** A script has asked for an address, or has looked at the reply. */
  noteReply(url: string, isRead: boolean): void;
}

/** The side that deepcrawl asks, at `window[Symbol.for('deepcrawl.watch')]`. */
export interface Watch {
  /** Marks the start of an action. Whatever is under way becomes background. */
  begin(): void;
  /** Makes the next tick of each short timer that is running a part of this action. */
  awaitTimers(): void;
  /** Whether the action has so far changed nothing in the DOM, and started nothing. */
  isQuiet(): boolean;
  /** Resolves after the next frame. Frameworks draw, and scrolls and observers report, a frame after what set them off. */
  drawn(): Promise<void>;
  /** Resolves when all that the action set off has ended. `endlessPaths` are paths that a page keeps open from its load on. */
  settled(endlessPaths: string[]): Promise<void>;
  /** The paths that were seen to be asked again as soon as a long wait for them ended. */
  longPolls(): string[];
  /** The addresses that scripts asked for as the page loaded, and whose replies they have not looked at. */
  unread(): string[];
  /** Stops waiting for the requests that are open now, and gives their paths. */
  release(): string[];
  activity(): Activity;
  mayScroll: boolean;
}

/**
 * Runs in every frame before its own scripts, and follows cause and effect. A timer or request belongs to the action
 * that started it. A chain that repeats itself is a loop, and is background like anything older than the action, except
 * while it is still building the page.
 */
export function watchPage(): Tracker {
  const MS = {
    debounce: 1000,
    brisk: 50,
    slowAtLoad: 3000,
    slow: 10_000,
    alive: 30_000,
    longPoll: 3000,
    animation: 1000,
    trickle: 10_000,
    transition: 500,
    frame: 100,
    lateFrame: 2000,
  };
  const setTimer = setTimeout.bind(window);
  const requestFrame = requestAnimationFrame.bind(window);
  const now = performance.now.bind(performance);
  const hops = new MessageChannel();
  const hopping: (() => void)[] = [];
  hops.port1.onmessage = () => hopping.shift()?.();
  const nextTask = (): Promise<void> => new Promise((resolve) => hops.port2.postMessage(hopping.push(resolve)));
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimer(resolve, ms));

  const works = new Set<Work>();
  const longPolls = new Set<string>();
  const replies = new Map<string, boolean>();
  let action = 0;
  let actionAt = now();
  let events = 0;
  let version = 0;
  let changedAt = 0;
  let channels = 0;
  let versionAtAction = 0;
  let current: Work | undefined;
  let observer: MutationObserver | undefined;

  function observe(): void {
    if (observer) return;
    observer = new MutationObserver(() => ([changedAt, version] = [now(), version + 1]));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  function start(details: Partial<Work>, cause = current): Work {
    const root = { action, repeats: {}, asked: new Map<string, number>(), isLoop: false };
    const work = { ...(cause ?? root), delayMs: undefined, path: undefined, nextTick: undefined, ...details };
    if (work.action === action && !work.isLoop) events++;
    works.add(work);
    return work;
  }

  function measure(work: Work): void {
    if (work.action !== action || now() - actionAt > MS.trickle) return;
    if (work.isLoop) observe();
    const size = document.getElementsByTagName('*').length;
    if (size > (work.size ?? size)) work.grewAt = now();
    work.size = Math.max(size, work.size ?? 0);
  }

  function enter(work: Work): void {
    current = work;
    void nextTask().then(() => current === work && (current = undefined));
  }

  /** Gives whether an action was waiting for this tick, which then counts as that action's. */
  function handOver(timer: Work): boolean {
    const { nextTick } = timer;
    timer.nextTick = undefined;
    if (nextTick) tracker.end(nextTick);
    return nextTick !== undefined;
  }

  /** A list that slides open or fades away is soon done, and until then a click may miss. Gives whether any was under way. */
  function finishTransitions(): boolean {
    const isShort = (animation: Animation): boolean => {
      const { endTime } = animation.effect?.getComputedTiming() ?? {};
      return animation.playState === 'running' && animation.playbackRate > 0 && Number(endTime) <= MS.transition;
    };
    const short = action > 0 && now() - actionAt < MS.trickle ? document.getAnimations().filter(isShort) : [];
    for (const animation of short) animation.finish();
    return short.length > 0;
  }

  const isBuilding = ({ grewAt = -Infinity, delayMs = 0 }: Work): boolean =>
    now() - grewAt < 2 * delayMs + 100 && now() - actionAt < MS.trickle;

  function isAwaited(work: Work, endlessPaths: string[]): boolean {
    const { path, isLoop, delayMs = 0 } = work;
    if (work.action !== action || delayMs > MS.debounce) return false;
    if (path !== undefined) return !isLoop && !(action === 0 && endlessPaths.includes(path));
    // Many pages start a clock as they load, which is not worth a second each time.
    if (!isLoop) return action > 0 || delayMs < MS.debounce;
    const isAnimating =
      action > 0 && delayMs <= MS.brisk && now() - changedAt < 2 * MS.brisk && now() - actionAt < MS.animation;
    return isAnimating || isBuilding(work);
  }

  /** A request's path, and its address without the numbers that only defeat caches. */
  function namesOf(url: string): [path: string, address: string] {
    const { pathname, search } = URL.parse(url, document.baseURI) ?? { pathname: url, search: '' };
    return [pathname, `${pathname}?${search.replace(/\d{10,}/g, '')}`];
  }

  const tracker: Tracker = {
    startTimer(name, delayMs) {
      const count = current?.repeats[name] ?? 0;
      // Libraries run each step of a promise chain through one and the same short timer.
      const isLoop = count >= (delayMs <= 10 ? 30 : delayMs <= MS.brisk ? 3 : 1) || current?.isLoop === true;
      const work = start({
        delayMs,
        isLoop,
        repeats: isLoop ? current!.repeats : { ...current?.repeats, [name]: count + 1 },
      });
      measure(work);
      return work;
    },
    tick(work) {
      // Polls would pile up at the gate if they came faster than the pace lets them out.
      const isAsking = [...works].some(({ path, asked }) => path !== undefined && asked === work.asked);
      if (isAsking && !work.nextTick) return false;
      measure(work);
      if (!handOver(work)) enter(work);
      return true;
    },
    isPoll(url) {
      const [path, address] = namesOf(url);
      if (longPolls.has(path) || !current) return longPolls.has(path);
      const isAgain = current.asked.has(path.replace(/\d+/g, '')) && current.isLoop && !isBuilding(current);
      return current.action !== action || isAgain || (current.asked.get(address) ?? 0) >= 50;
    },
    startRequest(url) {
      const [path, address] = namesOf(url);
      if (current?.repeats[`slow ${path}`]) longPolls.add(path);
      const work = start({ path, isLoop: tracker.isPoll(url) });
      const began = now();
      if (work.asked.size < 1000)
        work.asked.set(path.replace(/\d+/g, ''), 1).set(address, (work.asked.get(address) ?? 0) + 1);
      return () => {
        if (now() - began > MS.longPoll && action === 0) work.repeats = { ...work.repeats, [`slow ${path}`]: 1 };
        tracker.end(work);
        return work;
      };
    },
    resume: (request) => start({ path: request?.path ?? '' }, request),
    end(work, recurs) {
      if (works.has(work) && work.action === action && !work.isLoop) events++;
      enter(recurs ? { ...work, nextTick: undefined } : work);
      if (recurs) work.isLoop = true;
      else works.delete(work);
      handOver(work);
    },
    cancel(work) {
      if (work?.nextTick) works.delete(work.nextTick);
      if (work) works.delete(work);
    },
    note(what) {
      // Input jumps the queue of tasks, so it can arrive before the cause of the last one has been cleared.
      if (what === 'input') current = undefined;
      if (what === 'channel') channels++;
      if (what === 'scheduler') events++;
      if (what === 'scrolling') watch.mayScroll = true;
    },
    noteReply(url, isRead) {
      const address = url.replace(/#.*/s, '');
      if (replies.has(address) || (action === 0 && replies.size < 1000))
        replies.set(address, isRead || replies.get(address) === true);
    },
  };

  const watch: Watch = {
    mayScroll: false,
    begin() {
      observe();
      [action, actionAt, current] = [action + 1, now(), undefined];
      versionAtAction = version;
      events++;
    },
    awaitTimers() {
      const short = [...works].filter(({ delayMs = Infinity }) => delayMs < MS.debounce);
      const awaited = new Set(short.map(({ nextTick }) => nextTick));
      for (const timer of short.filter((each) => !awaited.has(each))) {
        if (timer.nextTick) works.delete(timer.nextTick);
        timer.nextTick = start({ delayMs: timer.delayMs });
      }
    },
    isQuiet: () => version === versionAtAction && ![...works].some((work) => work.action === action),
    async drawn() {
      // A document that nobody sees may get no frames. One that was acted on does, however late on a busy machine.
      const isSeen = action > 0 && !document.hidden;
      await Promise.race([new Promise(requestFrame), pause(isSeen ? MS.lateFrame : MS.frame)]);
      await nextTask();
    },
    async settled(endlessPaths) {
      await nextTask();
      for (let seen = 0, finishes = 0; ;) {
        if ([...works].some((work) => isAwaited(work, endlessPaths))) await pause(8);
        else if (seen === events) {
          if (finishes++ > 1 || !finishTransitions()) break;
          events++;
        } else {
          seen = events;
          await watch.drawn();
        }
      }
      watch.mayScroll ||= Boolean(window.onscroll ?? document.onscroll ?? document.querySelector('[onscroll]'));
    },
    longPolls: () => [...longPolls],
    unread: () => [...replies].flatMap(([address, isRead]) => (isRead ? [] : address)),
    release() {
      const open = [...works].filter(({ path }) => path);
      for (const work of open) work.isLoop = true;
      return open.map(({ path }) => path!);
    },
    activity() {
      observe();
      const within = (ms: number): Work[] => [...works].filter(({ delayMs = 0 }) => delayMs <= ms);
      const slow = action > 0 ? within(MS.slow) : within(MS.slowAtLoad).filter(({ isLoop, path }) => !isLoop && !path);
      return {
        version,
        slow: slow.filter((work) => work.action === action).length,
        alive: within(MS.alive).length + channels,
        channels,
      };
    },
  };
  Object.defineProperty(window, Symbol.for('deepcrawl.watch'), { value: watch });
  return tracker;
}
