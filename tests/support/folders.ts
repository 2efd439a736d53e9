import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../../runtime/package-files.ts';

const root = mkdtempSync(join(tmpdir(), 'latentflow-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

export const temporaryFolder = () => mkdtempSync(join(root, 'case-'));

/** Other people's measurements, which lie beside the checkout where they are available at all. */
export const referenceData = (...parts) => packageFile('..', 'shared', 'data', ...parts);
export const needsReferenceData = {
  skip: !existsSync(referenceData()) && 'the reference data is not beside the checkout',
};
