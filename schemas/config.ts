import * as z from 'zod';

// An unset environment variable arrives as undefined or as empty text, and both mean "not given".
const text = z
  .string()
  .optional()
  .transform((value) => value || undefined);

const tls = z.strictObject({ caFile: text, certFile: text, keyFile: text, serverName: text });

export const configSchema = z.strictObject({
  temporal: z
    .strictObject({ address: text, namespace: text, apiKey: text, tls: z.union([z.boolean(), tls]).optional() })
    .optional(),
  store: text,
  s3: z
    .strictObject({
      endpoint: text,
      region: text,
      accessKeyId: text,
      secretAccessKey: text,
      sessionToken: text,
      cacheGb: z.number().positive().optional(),
    })
    .optional(),
});

/** The default export of `temporal.config.ts`. Everything is optional. */
export interface Config {
  /** With an address, runs go to that cluster and its workers. Without one, each command starts a private server. */
  temporal?: {
    /** `host:port`. */
    address?: string;
    /** `default` unless given. */
    namespace?: string;
    /** For Temporal Cloud. Turns TLS on. */
    apiKey?: string;
    /** `true`, or PEM files for a private authority and for mutual TLS. */
    tls?: boolean | { caFile?: string; certFile?: string; keyFile?: string; serverName?: string };
  };
  /** A folder or `s3://bucket/prefix`. `LATENTFLOW_STORE` overrides it. */
  store?: string;
  s3?: {
    /** For servers other than Amazon's. */
    endpoint?: string;
    region?: string;
    /** Without keys, the AWS SDK looks in its usual places. */
    accessKeyId?: string;
    secretAccessKey?: string;
    sessionToken?: string;
    /** The most that downloaded files may take on this machine. 20 unless given. */
    cacheGb?: number;
  };
}
