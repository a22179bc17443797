// The guard of aws-auth. Stacks of formats 1 and 2 map the worker in stock CDK's aws-auth manifest, and their upgrade takes that mapping
// out. kubectl then replaces each list of the ConfigMap whole, and so does the rollback. Neither may erase an entry.
import { keepLooking, Surroundings } from './attempts';
import { entriesOf, AwsAuthEntry, isCoveredBy } from './aws-auth-entries';
import { AwsAuthTask, WorkerAnswer, WorkerFailure } from './contract';
import { KUBERNETES_NAMES } from '../../lib/formats/steps/properties';
import { ApiError, KubernetesClient } from '../../lib/kubernetes/client';
import { ConfigMap } from '../../lib/kubernetes/objects';
import { printable } from '../../lib/util/printable';

/** kubectl keeps the manifest that it applied last in this annotation. A rollback applies the same manifest again. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A person sets this annotation to say that the deployed stack declares every entry, where the guard has no record to see that in. */
const DECLARED = 'cdk-eks-preflight/all-declared';

const OUR_NAMES: string[] = Object.values(KUBERNETES_NAMES);

const passed = (summary: string): WorkerAnswer => ({ ok: true, summary });

export function guardAwsAuth(task: AwsAuthTask, surroundings: Surroundings): Promise<WorkerAnswer> {
  // A cluster that could lose an entry is not new, so its API gets the shorter wait.
  return keepLooking(() => judge(task, surroundings), 'lateConnection', surroundings);
}

async function judge({ manifest }: AwsAuthTask, { client, isGivenToken }: Surroundings): Promise<WorkerAnswer> {
  const live = await client.getAwsAuth();
  if (!live) return passed('The cluster has no aws-auth yet.');
  const lastApplied = live.metadata?.annotations?.[LAST_APPLIED];
  const loss = lossIn(live, manifest, lastApplied);
  if (!loss) return passed('Neither a write of aws-auth nor its rollback would erase an entry.');

  const isMapped = OUR_NAMES.some((name) => `${live.data?.mapRoles} ${lastApplied}`.includes(name));
  // Where the responder signs the token, only a stack that maps the worker has a Role for it.
  const holdsOurs = isMapped || (isGivenToken && await hasOurRole(client));
  return holdsOurs ? loss : passed('The cluster holds no mapping of cdk-eks-preflight, so nothing of ours makes CDK write aws-auth.');
}

/** Another tool may have overwritten the ConfigMap without our mapping. The stack's manifest then still has that mapping. */
async function hasOurRole(client: KubernetesClient): Promise<boolean> {
  try {
    return (await Promise.all(OUR_NAMES.map((name) => client.hasRole(name)))).includes(true);
  } catch (error) {
    // We have read the ConfigMap, which is the evidence that counts. A refusal of this second look is not late access.
    if (error instanceof ApiError && error.status === 403) return false;
    throw error;
  }
}

/** The result is absent if nothing would be lost. */
function lossIn(live: ConfigMap, manifest: string, lastApplied: string | undefined): WorkerFailure | undefined {
  const entries = entriesOf(live.data)?.filter(({ username = '' }) => !OUR_NAMES.includes(username));
  if (!entries) return UNREADABLE;
  const [declared, recorded] = [manifest, lastApplied].map(awsAuthIn);
  const next = declared && entriesOf(declared.data);
  if (!next) throw new Error('its input has no aws-auth ConfigMap that can be read');
  const previous = recorded && isWrittenByCdk(recorded) ? entriesOf(recorded.data) : undefined;

  const lines = entries.flatMap((entry) => {
    if (!isCoveredBy(next, entry)) return [`  ${describe(entry)}: the app does not declare it`];
    return previous && !isCoveredBy(previous, entry) ? [`  ${describe(entry)}: the app declares it, but a rollback would erase it`] : [];
  });
  if (lines.length > 0) return wouldErase(lines);
  return previous || entries.length === 0 || live.metadata?.annotations?.[DECLARED] === 'true' ? undefined : NO_RECORD;
}

function parsed(json = ''): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** @param json One object, or a list of them. */
const awsAuthIn = (json: string | undefined): ConfigMap | undefined =>
  ([parsed(json)].flat() as (ConfigMap | undefined)[]).find((object) => object?.metadata?.name === 'aws-auth');

/** A person's `kubectl apply` replaces the record too. CDK writes all three lists, each as compact JSON, and people write YAML. */
const isWrittenByCdk = ({ data = {} }: ConfigMap) => [data.mapRoles, data.mapUsers, data.mapAccounts]
  .every((list) => list !== undefined && JSON.stringify(parsed(list)) === list);

function describe({ list, principal, username, groups }: AwsAuthEntry): string {
  const details: string[] = [list];
  if (username) details.push(`username ${username}`);
  if (groups.length > 0) details.push(`groups ${groups.join(' ')}`);
  return printable(`${principal} (${details.join(', ')})`);
}

const WHY = 'This upgrade of cdk-eks-preflight takes its own mapping out of aws-auth, so CDK writes the whole ConfigMap again.';
const UNCHANGED = 'aws-auth was not changed.';

const wouldErase = (lines: string[]): WorkerFailure => ({
  ok: false,
  isProven: true,
  reason: [`This deployment could erase ${lines.length === 1 ? 'an entry' : `${lines.length} entries`} of aws-auth. ${WHY} ${UNCHANGED}`, ...lines].join('\n'),
  advice: 'Fix: go back to the release of cdk-eks-preflight that the stack has. Declare each entry with addRoleMapping(), addUserMapping() or addAccount() '
    + 'on cluster.awsAuth, and deploy that. Then upgrade, with no other change. If the app has several stacks, deploy only this one, with --exclusively.\n'
    + 'Or: if this deployment is no upgrade, because the deployed stack does not use cdk-eks-preflight, an earlier use has left its mapping or its Role behind. '
    + `Only then, delete the mapping and the Role in kube-system that are named ${OUR_NAMES.join(' or ')}.`,
});

const UNREADABLE: WorkerFailure = {
  ok: false,
  reason: `The lists in aws-auth are not valid, so the guard cannot tell which entries this deployment would erase. ${WHY} ${UNCHANGED}`,
  advice: 'Fix: correct mapRoles, mapUsers and mapAccounts with `kubectl -n kube-system edit configmap aws-auth`, and deploy again.',
};

const NO_RECORD: WorkerFailure = {
  ok: false,
  reason: `aws-auth has no record of the manifest that CDK applied last, as after a person's kubectl apply, so the guard cannot tell which entries a rollback would erase. ${WHY} ${UNCHANGED}`,
  advice: 'Fix: if the stack that is deployed now declares every entry, record that with '
    + `\`kubectl -n kube-system annotate configmap aws-auth ${DECLARED}=true\`, and deploy again. `
    + 'If it does not, first deploy the declarations with the release of cdk-eks-preflight that the stack has.',
};
