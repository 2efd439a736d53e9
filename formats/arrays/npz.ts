import { statSync } from 'node:fs';
import { crc32, createInflateRaw } from 'node:zlib';
import type { Entry } from 'yauzl';
import { InputError, messageOf } from '../../schemas/errors.ts';
import { damaged } from '../source.ts';
import type { Container } from './array.ts';
import { CHUNK_BYTES, checkExpansion, fileRange } from './byte-reader.ts';
import { readNpyHeader } from './npy.ts';

const STORED = 0;

export async function openNpz(path: string): Promise<Container> {
  const container: Container = { format: 'npz', arrays: new Map(), texts: new Map(), close() {} };
  const members = await listMembers(path);
  if (members.length === 0) {
    throw new InputError('it is a zip archive or a spreadsheet, with no NumPy arrays. Unpack it, or save it as CSV.');
  }
  checkExpansion(
    statSync(path).size,
    members.reduce((sum, { entry }) => sum + entry.uncompressedSize, 0),
  );
  for (const { entry, start } of members) {
    const name = entry.fileName.slice(0, -'.npy'.length);
    const content = await readNpyHeader(() => memberBytes(path, entry, start), entry.uncompressedSize);
    if (typeof content === 'string') container.texts.set(name, content);
    else if (content) container.arrays.set(name, content);
  }
  return container;
}

async function listMembers(path: string): Promise<{ entry: Entry; start: number }[]> {
  const { openPromise } = (await import('yauzl')).default;
  try {
    const zip = await openPromise(path);
    const members = [];
    for await (const entry of zip.eachEntry()) {
      if (!entry.fileName.endsWith('.npy')) continue;
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      members.push({ entry, start: fileDataStart });
    }
    return members;
  } catch (error) {
    throw damaged(messageOf(error));
  }
}

/** yauzl's own streams come in small pieces and leave the checksum to their reader. */
async function* memberBytes(path: string, entry: Entry, start: number): AsyncGenerator<Buffer> {
  const inflate = entry.compressionMethod === STORED ? undefined : createInflateRaw({ chunkSize: CHUNK_BYTES / 4 });
  let checksum = 0;
  let bytes = 0;
  for await (const chunk of fileRange(path, start, entry.compressedSize, inflate)) {
    checksum = crc32(chunk, checksum);
    bytes += chunk.length;
    if (bytes >= entry.uncompressedSize && checksum !== entry.crc32)
      throw damaged(`${entry.fileName} fails its checksum`);
    yield chunk;
  }
}
