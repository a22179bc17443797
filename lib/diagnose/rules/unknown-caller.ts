import { withoutPath } from '../../cluster/roles';
import { fix, notChecked, Result } from '../../findings/finding';
import { Rule } from '../../findings/rule';
import { createEntry } from '../admission';
import { LiveCluster } from '../model';

/** Says how to let the caller in, where Kubernetes does not know them. */
export const unknownCaller: Rule<LiveCluster> = { id: 'unverified', check: (cluster) => (cluster.kubernetes.refusesCaller ? describe(cluster) : []) };

/** AmazonEKSViewPolicy covers neither nodes nor webhooks. */
const READER = { type: 'STANDARD', policy: 'AmazonEKSAdminViewPolicy' };

const OUR_ROLE = 'a group that has the ClusterRole in the package\'s docs/diagnose.md';

function describe(cluster: LiveCluster): Result[] {
  const { callerArn, authenticationMode } = cluster;
  const gap = `Could not check anything in Kubernetes, because its API does not know your IAM identity${callerArn ? `, ${callerArn}` : ''}.`;
  if (authenticationMode === 'CONFIG_MAP' || !callerArn) {
    const how = callerArn ? `map ${withoutPath(callerArn)} in aws-auth` : 'give it an access entry, or a mapping in aws-auth,';
    return [notChecked(`${gap} An administrator can ${how} to ${OUR_ROLE}.`)];
  }
  const commands = createEntry(callerArn, READER, cluster);
  const fixes = [fix(`have an administrator give it ${READER.policy}, which can also read Secrets`, ...commands), fix(`have them give it an entry with ${OUR_ROLE}`)];
  return [{ ...notChecked(gap), commands }, { rule: 'unverified', key: 'unknown caller', headline: gap, fixes }];
}
