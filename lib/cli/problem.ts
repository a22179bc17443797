/** Why a command could not run, for the user: the cause, then the next step. It is printed as one line, with no stack trace. */
export class Problem extends Error {
  constructor(cause: string, nextStep: string) {
    super(`${cause.replace(/\s*\n\s*/g, ' ').replace(/\.$/, '')}. ${nextStep}`);
  }
}

export const writeProblem = (subject: string, { message }: Error): Problem =>
  new Problem(`Cannot write ${subject} (${message})`, 'Check that there is room for it, and that you may write to the file and to its folder.');

export const EXIT = { clean: 0, findings: 1, couldNotRun: 2 } as const;
