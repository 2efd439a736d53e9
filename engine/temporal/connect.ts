import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
import type { Config } from '../../schemas/config.ts';
import { messageOf } from '../../schemas/errors.ts';

export interface Link {
  connection: NativeConnection;
  client: Client;
  namespace: string;
}

type Target = NonNullable<Config['temporal']>;

/** A server that has just started takes connections a moment before it takes calls. */
const WARM_UP_MS = 30_000;

const links = new WeakMap<Target, Link>();
let installed = false;

/** One connection serves the client and the workers, and makes itself anew after the server restarts. */
export async function connect(target: Target): Promise<Link> {
  if (!installed) installRuntime();
  const link = links.get(target) ?? (await open(target));
  links.set(target, link);
  return link;
}

async function open({ address, namespace = 'default', apiKey, tls }: Target): Promise<Link> {
  const read = (file?: string): Buffer | undefined => (file ? readFileSync(file) : undefined);
  const [crt, key] = typeof tls === 'object' ? [read(tls.certFile), read(tls.keyFile)] : [];
  const secure =
    typeof tls === 'object'
      ? {
          serverRootCACertificate: read(tls.caFile),
          serverNameOverride: tls.serverName,
          clientCertPair: crt && key && { crt, key },
        }
      : (tls ?? Boolean(apiKey));
  for (const deadline = Date.now() + WARM_UP_MS; ; await sleep(20)) {
    try {
      const connection = await NativeConnection.connect({ address, apiKey, tls: secure });
      return { connection, client: new Client({ connection, namespace }), namespace };
    } catch (error) {
      if (messageOf(error).includes('not healthy yet') && Date.now() < deadline) continue;
      throw new Error(
        `Temporal at ${address} cannot be reached. Check that it runs, and \`temporal\` in temporal.config.ts. (${messageOf(error)})`,
      );
    }
  }
}

/** Signals are ours to handle. The SDK's log would only repeat, less clearly, what steps record in the store. */
function installRuntime(): void {
  const logger = new DefaultLogger('WARN', ({ message, meta }) => {
    if (process.env.LATENTFLOW_DEBUG) console.error(`Temporal: ${message}`, meta);
  });
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  installed = true;
}
