import { UsageError } from '../model/halt.js';
import { parseProxies } from '../template/proxy-list.js';
import { Secrets, secretNames } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Environment } from '../template/variables.js';

const GRANT = /^(\w+)@(\[[\da-f:]+\]|[^\s/:*@?#,]+)$/i;
const ONE_SECRET = /^\s*\$\{env\.\w+\}\s*$/;

/** Every host that a template names, as it is written and with its secrets in place. A proxy sees what passes it. */
function hostsOf(sealed: Template, opened: Template): { written: string; host: string }[] {
  const addresses = ({ start, login }: Template): string[] => [...start, ...(login ? [login.url] : [])];
  const ofAddresses = addresses(opened).map((address, at) => {
    const host = URL.parse(address, opened.start[0])?.hostname ?? '';
    const written = addresses(sealed)[at]!;
    return { written: written === address ? host : written, host };
  });
  // A list of proxies that is a secret as a whole is the worker's own choice.
  const ofProxies = sealed.proxies.flatMap((entry, at) =>
    ONE_SECRET.test(entry)
      ? []
      : parseProxies([opened.proxies[at]!], sealed.name).map(({ hostname }) => ({
          written: `the proxy ${entry.includes('${env.') ? entry : hostname}`,
          host: hostname,
        })),
  );
  return [...ofAddresses, ...opened.hosts.map((host, at) => ({ written: sealed.hosts[at]!, host })), ...ofProxies];
}

/** The variables of its environment that a worker lets templates use, each only for the hosts that were named with it. */
export class GrantedSecrets {
  readonly #hosts = new Map<string, Set<string>>();
  readonly #env: Environment;

  constructor(grants: string[], env: Environment) {
    this.#env = env;
    for (const grant of grants) {
      const [, name, written] = GRANT.exec(grant) ?? [];
      const host = written && URL.parse(`http://${written}`)?.hostname;
      // What was given is not shown, since it may be the secret itself.
      if (!name || !host)
        throw new UsageError("--secret takes NAME@HOST: a variable's name, and a host without scheme, port or path");
      if (!env[name]) throw new UsageError(`--secret names the environment variable ${name}, which is not set`);
      this.#hosts.set(name, (this.#hosts.get(name) ?? new Set<string>()).add(host));
    }
  }

  /** Opens a template's secrets, or throws with the name of one that it may not have. */
  open(template: Template): Secrets {
    const names = secretNames(template);
    const refused = names.filter((name) => !this.#hosts.has(name));
    if (refused.length > 0) {
      const host = URL.parse(template.start[0]!)?.hostname ?? 'HOST';
      const options = refused.map((name) => `--secret ${name}@${host}`).join(' ');
      throw new Error(`it has no leave to use ${refused.join(', ')}. To give it, start the worker with ${options}`);
    }
    const secrets = new Secrets(template, this.#env, (host) => names.find((name) => !this.#hosts.get(name)!.has(host)));
    for (const { written, host } of hostsOf(template, secrets.template)) {
      const name = secrets.withheldFrom(host);
      if (name)
        throw new Error(`it has no leave to use ${name} with ${written}. To give it, add --secret ${name}@HOST`);
    }
    return secrets;
  }
}
