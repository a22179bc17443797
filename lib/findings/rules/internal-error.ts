import { Case, rule } from '../rule';

/** The library itself has failed. That must never stop a synth. */
export const internalError = rule({ id: 'internal-error', level: 'info' });

export const describeCrash = (error: unknown): Case => ({
  lines: [
    `cdk-eks-preflight could not check this cluster: ${error instanceof Error ? error.message : error}`,
    'This says nothing about your network. Please report it, with your version of aws-cdk-lib, in the issue tracker of cdk-eks-preflight.',
  ],
});
