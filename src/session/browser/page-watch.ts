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

export interface Watch {
  /** Marks the start of an action. Whatever is under way becomes background. */
  begin(): void;
  /** Resolves when all that the action set off has ended. `standing` are paths that a page keeps open from its load on. */
  settled(standing: string[]): Promise<void>;
  /** The paths that were seen to be asked again as soon as a long wait for them ended. */
  longPolls(): string[];
  /** Stops waiting for the requests that are open now, and gives their paths. */
  release(): string[];
  activity(): Activity;
  mayScroll: boolean;
}

/** Added to the address of a page's polling, so that the gate knows it. A fragment is never sent to the site. */
export const POLL_MARK = '#deepcrawl-poll';

/**
 * Runs in every frame before its own scripts, and follows cause and effect through timers and requests. A timer or
 * request belongs to the action that started it. One that repeats itself is a loop, and is background like anything
 * older than the action, except while it is still building the page.
 */
export function watchPage(pollMark: string): void {
  const [DEBOUNCE_MS, SLOW_MS, BRISK_MS, LONG_POLL_MS, ANIMATION_MS, TRICKLE_MS] = [
    1000, 30_000, 50, 3000, 1000, 10_000,
  ];

  interface Cause {
    action: number;
    /** The timers and slow requests that led here. */
    chain: string[];
    isLoop: boolean;
    grewAt?: number;
    size?: number;
  }
  interface Work extends Cause {
    delayMs?: number;
    path?: string;
    isFirstTick?: boolean;
  }

  // oxlint-disable-next-line typescript/unbound-method -- a window's functions need no `this`.
  const { setTimeout, clearTimeout, setInterval, requestAnimationFrame, cancelAnimationFrame, fetch } = window;
  const now = performance.now.bind(performance);
  const hops = new MessageChannel();
  const hopping: (() => void)[] = [];
  hops.port1.onmessage = () => hopping.shift()?.();
  const nextTask = (): Promise<void> => new Promise((resolve) => hops.port2.postMessage(hopping.push(resolve)));
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  const nextFrame = (): Promise<unknown> =>
    Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(100)]);

  const works = new Set<Work>();
  const timers = new Map<string, Work>();
  const longPolls = new Set<string>();
  let [action, actionAt, events, version, changedAt, channels] = [0, now(), 0, 0, 0, 0];
  let current: Cause | undefined;
  let observer: MutationObserver | undefined;

  function observe(): void {
    if (observer) return;
    observer = new MutationObserver(() => {
      changedAt = now();
      version++;
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  /** The cause holds for this task and the promise callbacks that follow it. */
  function enter(cause: Cause): void {
    current = cause;
    void nextTask().then(() => current === cause && (current = undefined));
  }

  // Input jumps the queue of tasks, so it can arrive before the cause of the last one has been cleared.
  for (const type of [
    'pointerdown',
    'pointerup',
    'mousedown',
    'mouseup',
    'click',
    'keydown',
    'keypress',
    'keyup',
    'input',
  ]) {
    window.addEventListener(type, ({ isTrusted }) => isTrusted && (current = undefined), true);
  }

  function start(name: string | undefined, details: Partial<Work>): Work {
    const parent = current ?? { action, chain: [], isLoop: false };
    const isLoop = parent.isLoop || (name !== undefined && parent.chain.includes(name));
    const chain = isLoop || name === undefined ? parent.chain : [...parent.chain, name];
    const work = { action: parent.action, grewAt: parent.grewAt, size: parent.size, chain, isLoop, ...details };
    if (work.action === action && !isLoop) events++;
    if (work.delayMs !== undefined && work.action === action) measure(work);
    works.add(work);
    return work;
  }

  function measure(work: Work): void {
    if (now() - actionAt > TRICKLE_MS) return;
    if (work.isLoop) observe();
    const size = document.getElementsByTagName('*').length;
    if (size > (work.size ?? size)) work.grewAt = now();
    work.size = Math.max(size, work.size ?? 0);
  }

  function end(work: Work): void {
    if (works.delete(work) && work.action === action && !work.isLoop) events++;
    enter(work);
  }

  const isBuilding = ({ grewAt = -Infinity, delayMs = 0 }: Work): boolean =>
    now() - grewAt < 2 * delayMs + 100 && now() - actionAt < TRICKLE_MS;

  function isAwaited(work: Work, standing: string[]): boolean {
    if (work.action !== action || (work.delayMs ?? 0) > DEBOUNCE_MS) return false;
    if (work.path !== undefined) return !work.isLoop && !(action === 0 && standing.includes(work.path));
    if (!work.isLoop || work.isFirstTick || isBuilding(work)) return true;
    return (
      action > 0 && work.delayMs! <= BRISK_MS && now() - changedAt < 2 * BRISK_MS && now() - actionAt < ANIMATION_MS
    );
  }

  function timer(
    kind: string,
    callback: Function,
    delayMs: number,
    schedule: (run: (...args: unknown[]) => void) => number,
  ): number {
    const work = start(`${delayMs} ${Function.prototype.toString.call(callback).slice(0, 200)}`, { delayMs });
    const id = schedule((...args) => {
      timers.delete(kind + id);
      end(work);
      callback.apply(window, args);
    });
    timers.set(kind + id, work);
    return id;
  }

  function forget(kind: string, id: number): number {
    works.delete(timers.get(kind + id)!);
    timers.delete(kind + id);
    return id;
  }

  Object.assign(window, {
    setTimeout: (callback: TimerHandler, ms?: number, ...args: unknown[]) =>
      typeof callback === 'function'
        ? timer('t', callback, Number(ms) || 0, (run) => setTimeout(run, ms, ...args))
        : setTimeout(callback, ms),
    requestAnimationFrame: (callback: FrameRequestCallback) =>
      timer('f', callback, 16, (run) => requestAnimationFrame(run)),
    cancelAnimationFrame: (id: number) => cancelAnimationFrame(forget('f', id)),
    clearTimeout: (id: number) => clearTimeout(forget('t', id)),
    clearInterval: (id: number) => clearTimeout(forget('t', id)),
    setInterval(callback: TimerHandler, ms?: number, ...args: unknown[]) {
      if (typeof callback !== 'function') return setInterval(callback, ms);
      const delayMs = Number(ms) || 0;
      const work = start(undefined, { delayMs, isLoop: true, isFirstTick: delayMs < DEBOUNCE_MS / 2, chain: [] });
      const id = setInterval(() => {
        // Polls would pile up at the gate if they came faster than the pace lets them out.
        if ([...works].some((other) => other.path !== undefined && other.chain === work.chain)) return;
        work.isFirstTick = false;
        enter(work);
        callback.apply(window, args);
        if (work.action === action) measure(work);
      }, ms);
      timers.set(`t${id}`, work);
      return id;
    },
  });

  const isPolling = (): boolean =>
    current !== undefined && (current.action !== action || (current.isLoop && !isBuilding(current)));
  const marked = (url: string | URL): string => String(url).replace(/#.*/s, '') + pollMark;

  /** Gives what to call when the request ends. */
  function request(url: string): () => Work {
    const path = URL.parse(url, document.baseURI)?.pathname ?? url;
    if (current?.chain.includes(path)) longPolls.add(path);
    const work = start(undefined, { path, isLoop: isPolling() || longPolls.has(path) });
    const began = now();
    return () => {
      if (now() - began > LONG_POLL_MS && !work.isLoop && action === 0) work.chain = [...work.chain, path];
      end(work);
      return work;
    };
  }

  const replies = new WeakMap<Response, Work>();
  window.fetch = (input, init) => {
    const done = request(input instanceof Request ? input.url : String(input));
    return fetch(isPolling() && !(input instanceof Request) ? marked(input) : input, init).then(
      (reply) => {
        replies.set(reply, done());
        return reply;
      },
      (error: unknown) => {
        done();
        throw error;
      },
    );
  };
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData'] as const) {
    const read = Response.prototype[name] as (this: Response) => Promise<never>;
    Response.prototype[name] = function (): Promise<never> {
      const work = { ...(replies.get(this) ?? current ?? { action, chain: [], isLoop: false }), delayMs: undefined };
      works.add(Object.assign(work, { path: (work as Work).path ?? '' }));
      return read.call(this).finally(() => end(work));
    };
  }

  const addresses = new WeakMap<XMLHttpRequest, { url: string; done?: () => Work }>();
  const { open, send } = Object.getOwnPropertyDescriptors(XMLHttpRequest.prototype);
  XMLHttpRequest.prototype.open = function (method: string, url: string | URL, ...rest: unknown[]): void {
    addresses.get(this)?.done?.();
    const entry: { url: string; done?: () => Work } = { url: String(url) };
    addresses.set(this, entry);
    this.addEventListener('readystatechange', () => this.readyState === 4 && entry.done?.(), true);
    Reflect.apply(open.value!, this, [method, isPolling() ? marked(url) : url, ...rest]);
  };
  XMLHttpRequest.prototype.send = function (body): void {
    const entry = addresses.get(this);
    if (entry) {
      const done = request(entry.url);
      entry.done = () => {
        entry.done = undefined;
        return done();
      };
      this.addEventListener('loadend', () => entry.done?.());
    }
    send.value!.call(this, body);
  };

  // A script that a script adds may carry data (JSONP), or the code that will draw the results.
  const { createElement } = Object.getOwnPropertyDescriptors(Document.prototype);
  Document.prototype.createElement = function (this: Document, ...args: [string]): HTMLElement {
    const element = Reflect.apply(createElement.value!, this, args) as HTMLElement;
    if (element instanceof HTMLScriptElement) {
      const ended = new Promise((resolve) =>
        ['load', 'error'].forEach((type) => element.addEventListener(type, resolve)),
      );
      queueMicrotask(() => {
        const loads = element.isConnected && element.src && !element.noModule && /^$|script|module/i.test(element.type);
        if (loads) void Promise.race([ended, pause(SLOW_MS / 3)]).then(request(element.src));
      });
    }
    return element;
  } as Document['createElement'];

  const noted: Record<string, () => unknown> = {
    WebSocket: () => channels++,
    EventSource: () => channels++,
    Worker: () => channels++,
    MessageChannel: () => events++,
    IntersectionObserver() {
      watch.mayScroll = true;
      events++;
    },
  };
  for (const [name, note] of Object.entries(noted)) {
    const construct: ProxyHandler<Function>['construct'] = (...args) => {
      note();
      return Reflect.construct(...args) as object;
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name) as Function, { construct }));
  }
  const { addEventListener } = Object.getOwnPropertyDescriptors(EventTarget.prototype);
  EventTarget.prototype.addEventListener = function (...args): void {
    if (args[0] === 'scroll') watch.mayScroll = true;
    addEventListener.value!.apply(this ?? window, args);
  };

  const watch: Watch = {
    mayScroll: false,
    begin() {
      observe();
      [action, actionAt, current] = [action + 1, now(), undefined];
      events++;
    },
    async settled(standing) {
      await nextTask();
      for (let seen = 0; ;) {
        if ([...works].some((work) => isAwaited(work, standing))) await pause(8);
        else if (seen === events) break;
        else {
          // Frameworks draw, and observers report, a frame after what set them off.
          seen = events;
          await nextFrame();
          await nextTask();
        }
      }
      watch.mayScroll ||= Boolean(window.onscroll ?? document.onscroll ?? document.querySelector('[onscroll]'));
    },
    longPolls: () => [...longPolls],
    release() {
      const open = [...works].filter(({ path }) => path);
      for (const work of open) work.isLoop = true;
      return open.map(({ path }) => path!);
    },
    activity() {
      observe();
      const soon = [...works].filter(({ delayMs = 0 }) => delayMs <= SLOW_MS);
      const slow = soon.filter((work) => work.action === action && (action > 0 || (!work.isLoop && !work.path)));
      return { version, slow: slow.length, alive: soon.length + channels, channels };
    },
  };
  Object.defineProperty(window, Symbol.for('deepcrawl.watch'), { value: watch });
}
