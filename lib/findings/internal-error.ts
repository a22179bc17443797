import { RuleId } from './catalogue';
import { Finding } from './finding';

/**
 * The library itself has failed. That must never stop a synth, a deployment or the rest of a diagnosis.
 * @param rule The rule that threw. It is absent if nothing about the cluster was checked.
 */
export const internalError = (error: unknown, rule?: RuleId): Finding => ({
  rule: 'internal-error',
  key: rule ?? 'all',
  headline: `cdk-eks-preflight could not check this cluster${rule ? ` for ${rule}` : ''}: ${error instanceof Error ? error.message : error}`,
  explanation: ['This says nothing about your cluster. Please report it in the issue tracker of cdk-eks-preflight, with the versions that you use.'],
});
