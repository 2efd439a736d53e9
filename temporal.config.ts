import type { Config } from 'latentflow';

const { env } = process;

// With none of these variables set, runs stay on this machine and the store is `.latentflow/`. See docs/cluster.md.
export default {
  temporal: {
    address: env.LATENTFLOW_TEMPORAL_ADDRESS,
    namespace: env.LATENTFLOW_TEMPORAL_NAMESPACE,
    apiKey: env.LATENTFLOW_TEMPORAL_API_KEY,
  },
  s3: { endpoint: env.LATENTFLOW_S3_ENDPOINT },
} satisfies Config;
