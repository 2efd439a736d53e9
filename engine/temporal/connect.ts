import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, type TLSConfig } from '@temporalio/worker';
import type { Config } from '../../schemas/config.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';

export interface Link {
  connection: NativeConnection;
  client: Client;
  namespace: string;
}

type Target = NonNullable<Config['temporal']>;

/** A server that has just started takes connections a moment before it takes calls. */
const WARM_UP_MS = 30_000;

/** The SDK reports these as dumps of its native errors. */
const FAULTS: [RegExp, string][] = [
  [/ConnectionRefused/, 'cannot be reached. Check that it runs, and `temporal.address`'],
  [
    /InvalidCertificate/,
    'has a certificate that is not trusted here. Check `caFile` and `serverName` of `temporal.tls`',
  ],
  [
    /authentication credentials|permission/i,
    'refuses the credentials. Check `temporal.apiKey` and `temporal.namespace`',
  ],
  [/Namespace .* not found/, 'has no such namespace. Check `temporal.namespace`'],
];

const links = new WeakMap<Target, Link>();
let installed = false;

/** One connection serves the client and the workers, and makes itself anew after the server restarts. */
export async function connect(target: Target): Promise<Link> {
  if (!installed) installRuntime();
  const link = links.get(target) ?? (await open(target));
  links.set(target, link);
  return link;
}

async function open({ address, namespace: named, apiKey, tls }: Target): Promise<Link> {
  const namespace = named ?? 'default';
  const secure = typeof tls === 'object' ? readTlsFiles(tls) : (tls ?? Boolean(apiKey));
  for (const deadline = Date.now() + WARM_UP_MS; ; await sleep(20)) {
    try {
      const connection = await NativeConnection.connect({ address, apiKey, tls: secure });
      const client = new Client({ connection, namespace });
      if (named) await client.workflowService.describeNamespace({ namespace });
      return { connection, client, namespace };
    } catch (error) {
      const message = messageOf(error);
      if (message.includes('not healthy yet') && Date.now() < deadline) continue;
      const fault =
        FAULTS.find(([sign]) => sign.test(message))?.[1] ?? `cannot be reached (${message}). Check \`temporal\``;
      throw new Error(`Temporal at ${address} ${fault} in temporal.config.ts.`);
    }
  }
}

function readTlsFiles({
  caFile,
  certFile,
  keyFile,
  serverName,
}: Exclude<Target['tls'], boolean | undefined>): TLSConfig {
  const [ca, crt, key] = [caFile, certFile, keyFile].map((file) => {
    if (file && !existsSync(file)) throw new UsageError(`${file}, which \`temporal.tls\` names, does not exist.`);
    return file ? readFileSync(file) : undefined;
  });
  if (!crt !== !key) throw new UsageError('`temporal.tls` needs both `certFile` and `keyFile`, or neither.');
  return { serverRootCACertificate: ca, serverNameOverride: serverName, clientCertPair: crt && key && { crt, key } };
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
