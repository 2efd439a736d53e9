/** The user's data or settings are at fault, so another attempt would fail alike. The message gives cause and fix. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The command line or the spec is wrong, and no work was started. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
