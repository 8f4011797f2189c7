import type { Browser } from 'playwright';
import { Halt, messageOf } from '../../model/halt.js';
import { chromium, findBrowser } from './executable.js';

export interface LaunchOptions {
  headed: boolean;
  isProxied: boolean;
  /** A context's own does not reach its shared workers. */
  userAgent: string;
  /** Where Playwright keeps a trace while it records. */
  tracesDir?: string;
}

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-pings',
];

const LEAN = ['--blink-settings=imagesEnabled=false', '--js-flags=--optimize-for-size'];

/** This replaces Playwright's list, so that is repeated. */
const FEATURES = [
  'CDPScreenshotNewSurface',
  'SkipListAccountsWithoutGaiaCookies',
  // What speculation rules name is fetched past the gate. No switch turns that off, but its queue can be given no places.
  'PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0',
];

/** Keeping a tab's frame between pages saves a sixth of the time. */
const LEAN_FEATURES = ['RenderDocument:level/crashed-frame'];

/** Names are resolved by the proxy alone, and WebRTC may not go round it. */
const NOTHING_DIRECT = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

export async function launchBrowser({ headed, isProxied, userAgent, tracesDir }: LaunchOptions): Promise<Browser> {
  const found = await findBrowser(headed);
  if (!found) {
    const command = `deepcrawl setup${headed ? ' --headed' : ''}`;
    throw new Halt(
      'failed',
      `no browser was found. Run \`${command}\` to install one, or name one in DEEPCRAWL_BROWSER`,
    );
  }
  if (headed && process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Halt('failed', 'there is no display to open a window on. Run it on a desktop, or under xvfb-run');
  }
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium().launch({
      ...found,
      chromiumSandbox,
      tracesDir,
      headless: !headed,
      args: [
        ...QUIET,
        ...(isProxied ? NOTHING_DIRECT : []),
        ...(headed ? [] : LEAN),
        `--enable-features=${[...FEATURES, ...(headed ? [] : LEAN_FEATURES)].join(',')}`,
        `--user-agent=${userAgent}`,
      ],
      // Pages are strangers' code, and the environment holds secrets.
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => BROWSER_VARIABLES.test(name))),
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    // The sandbox cannot start as root, nor where the system denies it user namespaces.
    return await (process.getuid?.() === 0
      ? launch(false)
      : launch(true).catch((error: unknown) => {
          if (/sandbox/i.test(messageOf(error))) return launch(false);
          throw error;
        }));
  } catch (error) {
    throw new Halt('failed', `the browser did not start: ${messageOf(error).split('\n').slice(0, 3).join(' ')}`);
  }
}

const BROWSER_VARIABLES =
  /^(PATH|HOME|USER|TMP(DIR)?|TEMP|LANG(UAGE)?|LC_\w+|TZ|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\w+|DBUS_\w+|(DY)?LD_\w+|FONTCONFIG_\w+|CHROM\w+|SYSTEM\w+|WINDIR|(LOCAL)?APPDATA|USERPROFILE|PROGRAM\w+)$/i;
