import { notChecked, Observation } from '../../findings/finding';
import { Rule } from '../../findings/rule';
import { createEntry } from '../admission';
import { LiveCluster } from '../model';
import { withoutPath } from '../roles';

/** Says how to let the caller in, where Kubernetes does not know them. */
export const unknownCaller: Rule<LiveCluster> = { id: 'unverified', check: (cluster) => (cluster.kubernetes.refusesCaller ? [describe(cluster)] : []) };

/** AmazonEKSViewPolicy covers neither nodes nor webhooks. */
const READER = { type: 'STANDARD', policy: 'AmazonEKSAdminViewPolicy' };

function describe(cluster: LiveCluster): Observation {
  const { callerArn, authenticationMode } = cluster;
  const gap = `Could not check anything in Kubernetes, because its API does not know your IAM identity${callerArn ? `, ${callerArn}` : ''}.`;
  if (authenticationMode === 'CONFIG_MAP' || !callerArn) {
    const how = callerArn ? `map ${withoutPath(callerArn)} in aws-auth` : 'give it an access entry, or a mapping in aws-auth,';
    return notChecked(`${gap} An administrator can ${how} to a group that has the ClusterRole in docs/diagnose.md.`);
  }
  const caution = 'That policy can also read Secrets, which the ClusterRole in docs/diagnose.md cannot.';
  return { ...notChecked(`${gap} An administrator can let it read the cluster, with ${READER.policy}. ${caution}`), commands: createEntry(callerArn, READER, cluster) };
}
