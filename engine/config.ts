import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Config, configSchema } from '../schemas/config.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';

const CONFIG_FILE = 'temporal.config.ts';

/** Reads `temporal.config.ts` from the working folder, or the file that `LATENTFLOW_CONFIG` names. */
export async function loadConfig(): Promise<Config> {
  const { LATENTFLOW_CONFIG, LATENTFLOW_STORE } = process.env;
  const path = resolve(LATENTFLOW_CONFIG || CONFIG_FILE);
  const config = LATENTFLOW_CONFIG || existsSync(path) ? await readConfig(path) : {};
  return { ...config, store: LATENTFLOW_STORE || config.store };
}

export function secretsOf({ temporal, s3 }: Config): string[] {
  const { AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN } = process.env;
  const secrets = [temporal?.apiKey, s3?.secretAccessKey, s3?.sessionToken, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN];
  return secrets.filter((secret): secret is string => Boolean(secret));
}

async function readConfig(path: string): Promise<Config> {
  const { createJiti } = await import('jiti');
  // Its cache would copy the file, with any secret in it, to a shared temporary folder.
  const exported = await createJiti(import.meta.url, { fsCache: false })
    .import(path, { default: true })
    .catch((error: unknown) => {
      throw new UsageError(`${path} cannot be loaded: ${messageOf(error).split('\n')[0]}`);
    });
  const parsed = configSchema.safeParse(exported);
  if (!parsed.success) {
    // Values are left out of the message, since one may be a secret.
    throw new UsageError(
      parsed.error.issues
        .map((issue) => `${path}: ${issue.path.join('.') || 'default export'}: ${issue.message}`)
        .join('\n'),
    );
  }
  const { temporal, store, s3 } = parsed.data;
  const beside = (file?: string): string | undefined =>
    !file || file.startsWith('s3://') ? file : resolve(dirname(path), file);
  const tls = temporal?.tls;
  const files = typeof tls === 'object' && {
    tls: { ...tls, caFile: beside(tls.caFile), certFile: beside(tls.certFile), keyFile: beside(tls.keyFile) },
  };
  return { temporal: { ...temporal, ...files }, store: beside(store), s3 };
}
