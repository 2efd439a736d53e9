import { writeFileSync } from 'node:fs';
import { packageFile } from '../runtime/package-files.ts';
import { referencePage } from './reference.ts';

writeFileSync(packageFile('docs', 'steps.md'), referencePage());
