import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { execa } from 'execa';
import { freePort } from '../../engine/temporal/server.ts';
import { type Guarded, startGuarded } from '../../runtime/guarded.ts';
import { ensureTemporal } from '../../runtime/install-temporal.ts';
import { until, userEnvironment } from '../support/cli.ts';
import { temporaryFolder } from '../support/folders.ts';
import { condaPrograms } from '../support/programs.ts';

/** A server that keeps its data and its ports when it is restarted. */
function restartable(command, isReady) {
  let server: Guarded;
  return {
    async start() {
      server = startGuarded(command, { env: userEnvironment, extendEnv: false });
      server.process.stdout.resume();
      server.process.stderr.resume();
      await until(`${command[0]} answers`, () =>
        isReady().then(
          () => true,
          () => false,
        ),
      );
    },
    async stop(signal = 'SIGKILL') {
      server.process.kill(signal);
      await server.ended;
    },
  };
}

export async function temporalServer() {
  const temporal = await ensureTemporal(console.error);
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const options = [
    '--ip',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--headless',
    '--db-filename',
    join(temporaryFolder(), 'temporal.db'),
  ];
  const offline = ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'];
  const cli = (...words) => execa(temporal, [...words, '--address', address]);
  const server = restartable([temporal, 'server', 'start-dev', ...options, ...offline], () => cli('workflow', 'count'));
  await server.start();
  return { ...server, address, cli };
}

export async function s3Server(credentials) {
  const folder = temporaryFolder();
  const identity = {
    name: 'lab',
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));
  const ports = {};
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const kind of ['port', 'port.grpc']) ports[`${part}.${kind}`] = await freePort();
  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const command = [
    join(await condaPrograms('seaweedfs=4.18'), 'weed'),
    ...`-logtostderr server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.port.iceberg=0 -master.telemetry=false`.split(' '),
    ...`-master.volumeSizeLimitMB=256 -volume.max=30 -volume.preStopSeconds=0 -master.electionTimeout=1s`.split(' '),
    ...[
      `-dir=${folder}`,
      `-s3.config=${folder}/s3.json`,
      ...Object.entries(ports).map(([name, port]) => `-${name}=${port}`),
    ],
  ];
  const server = restartable(command, async () => {
    await client.send(new CreateBucketCommand({ Bucket: 'lab' })).catch(() => {});
    await client.send(new PutObjectCommand({ Bucket: 'lab', Key: 'probe', Body: 'ready' }));
  });
  await server.start();
  return { ...server, endpoint };
}
