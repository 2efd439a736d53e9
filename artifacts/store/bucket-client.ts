import { setTimeout as sleep } from 'node:timers/promises';
import { S3Client } from '@aws-sdk/client-s3';
import type { Config } from '../../schemas/config.ts';
import { codeOf, messageOf } from '../../schemas/errors.ts';

/** Long enough for a server to restart. */
const OUTAGE_MS = 300_000;
/** Before any answer has come, silence more likely means a wrong address. */
const FIRST_CONTACT_MS = 3000;
const NETWORK_FAULT = /^(ECONN|EPIPE|ETIMEDOUT|EHOST|ENET|ENOTFOUND|EAI_AGAIN|ERR_STREAM_PREMATURE_CLOSE)/;

/** An S3 client whose requests, bodies included, are repeated through an outage. The SDK gives up within seconds. */
export class BucketClient {
  private readonly s3: S3Client;
  private answered = false;

  constructor(
    private readonly location: string,
    { endpoint, region, accessKeyId, secretAccessKey, sessionToken }: NonNullable<Config['s3']>,
  ) {
    // The SDK's notice about future Node versions is nothing that a user of this package can act on.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
    this.s3 = new S3Client({
      endpoint,
      forcePathStyle: endpoint !== undefined,
      region: region ?? process.env.AWS_REGION ?? 'us-east-1',
      followRegionRedirects: true,
      credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
      // Not every S3-compatible server takes the SDK's checksums, and files are checked by their own hashes.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000 },
    });
  }

  /** Gives undefined where the server answers with one of the `expected` statuses. */
  async request<Value>(send: (s3: S3Client) => Promise<Value>, ...expected: number[]): Promise<Value | undefined> {
    const deadline = Date.now() + (this.answered ? OUTAGE_MS : FIRST_CONTACT_MS);
    for (let pauseMs = 250; ; pauseMs = Math.min(2 * pauseMs, 4000)) {
      try {
        const value = await send(this.s3);
        this.answered = true;
        return value;
      } catch (error) {
        const { name, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
        const status = $metadata?.httpStatusCode ?? 0;
        this.answered ||= status > 0 && status < 500;
        if (expected.includes(status) && name !== 'NoSuchBucket') return undefined;
        // 409 is S3's answer to the loser of two simultaneous conditional writes.
        const passing =
          status >= 500 || status === 409 || name === 'TimeoutError' || NETWORK_FAULT.test(codeOf(error) ?? '');
        if (!passing || Date.now() > deadline) {
          const cause = messageOf(error).replace(/\.$/, '') || codeOf(error);
          const keys = status === 403 ? ', and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY' : '';
          throw new Error(
            `The store ${this.location} cannot be used: ${cause}. Check \`store\` and \`s3\` in temporal.config.ts${keys}.`,
          );
        }
        await sleep(pauseMs);
      }
    }
  }
}
