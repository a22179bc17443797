/** Something that the lab needs and that a laptop may lack. */
export interface LabPart {
  readonly name: string;
  /** Why this machine cannot run it and how to get it, in one line; undefined if it can. May install it. */
  missing(): string | undefined;
}

/**
 * `describe`, for tests that need parts of the lab. Where one is missing, the tests are skipped with one line that says
 * why. With `CI=true` nothing is skipped, and a missing part is a failure.
 */
export function describeWith(parts: LabPart[], title: string, body: () => void) {
  if (!expect.getState().testPath!.endsWith('.lab.test.ts')) throw new Error(`"${title}" needs the lab, so move it to a file named *.lab.test.ts.`);
  const gaps = parts.flatMap((part) => {
    const why = part.missing();
    return why ? [`no ${part.name}: ${why}`] : [];
  }).join('; ');

  if (!gaps) {
    describe(title, body);
  } else if (process.env.CI === 'true') {
    test(title, () => {
      throw new Error(`CI=true skips nothing, and this machine has ${gaps}`);
    });
  } else {
    // Jest would wrap console.warn in a stack trace.
    process.stderr.write(`Skipped "${title}": ${gaps}\n`);
    describe.skip(title, body);
  }
}
