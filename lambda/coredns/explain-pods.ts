// The words for CoreDNS that does not become ready: the cause, the pod's own account of it, and the fix.
import { Client } from './client';
import { CoreDnsAnswer, CoreDnsRequest } from './contract';
import { Deployment, Event, Explained, Pod } from './objects';
import { annotationOf, COMPUTE_TYPE, conditionOf, containersOf, failedPull, isOnFargate, isReady, isStranded, State } from './state';

type App = Pick<CoreDnsRequest, 'selectedByProfile' | 'nodes'>;

const SELECT_IT = 'add a Fargate profile that selects the namespace kube-system, with no labels or with k8s-app=kube-dns';
const ADD_A_PATH = 'Fix: give those subnets a NAT gateway, or call cluster.addVpcEndpoints().';
const LOOK = 'Next: deploy with --no-rollback and run `kubectl -n kube-system describe deployment/coredns`. If the pods were only slow, raise coreDnsTimeout.';

/** Warnings that healthy pods get too. Every Fargate pod gets `LoggingDisabled` unless the cluster has a logging ConfigMap. */
const HARMLESS_WARNINGS = ['LoggingDisabled', 'DNSConfigForming'];

export const NO_DEPLOYMENT: CoreDnsAnswer = {
  ok: false,
  reason: 'The cluster has no Deployment named coredns in kube-system.',
  advice: 'Fix: add the coredns add-on to the cluster. If you run DNS in another way, set coreDnsComputeType to EC2, which leaves this step out.',
};

export async function explainNotReady({ deployment, pods }: State, app: App, seconds: number, client: Client): Promise<CoreDnsAnswer> {
  const waiting = pods.filter((pod) => !isReady(pod));
  const progress = `${pods.length - waiting.length} of ${deployment.spec.replicas} pods were up to date and ready after ${seconds} s.`;
  const failure = (advice: string, ...lines: string[]) => ({ ok: false as const, reason: [...lines, progress].join('\n'), advice });

  if (deployment.spec.paused) {
    return failure('Fix: run `kubectl -n kube-system rollout resume deployment/coredns`.', 'CoreDNS cannot roll out, because its Deployment is paused.');
  }
  const pulling = waiting.find(failedPull);
  if (pulling) {
    return failure(
      `${ADD_A_PATH} Endpoint policies must allow AWS's own registry, and the pod execution role or node role must be able to read ECR.`,
      `CoreDNS cannot pull its image ${failedPull(pulling)!.image}. Its subnets probably have no path to ecr.api, ecr.dkr or s3.`,
      await accountOf(pulling, client),
    );
  }
  const stranded = waiting.find(isStranded);
  if (stranded) {
    const [cause, advice] = whyStranded(deployment, app);
    return failure(advice, `CoreDNS has nowhere to run: ${cause}.`, await accountOf(stranded, client));
  }
  const provisioning = waiting.find((pod) => isOnFargate(pod) && !pod.spec.nodeName);
  if (provisioning) {
    return failure(
      `${ADD_A_PATH} If they have a path, check the pod execution role and the account's Fargate quota, or raise coreDnsTimeout.`,
      'Fargate did not start CoreDNS in time. The profile\'s subnets probably have no path to the Kubernetes API, sts, ecr.api, ecr.dkr or s3.',
      await accountOf(provisioning, client),
    );
  }
  if (waiting.length > 0) return failure(LOOK, 'CoreDNS was given a node, but did not become ready.', await accountOf(waiting[0], client));
  const refusal = conditionOf(deployment, 'ReplicaFailure');
  return refusal
    ? failure('Fix: exempt CoreDNS from the quota or admission policy named above.', 'Kubernetes cannot create the CoreDNS pods.', quote(refusal))
    : failure(LOOK, 'The CoreDNS rollout did not finish.');
}

function whyStranded(deployment: Deployment, { selectedByProfile, nodes }: App): [cause: string, advice: string] {
  if (selectedByProfile !== 'no' && annotationOf(deployment, COMPUTE_TYPE) === 'ec2') {
    return [
      `its template is still annotated ${COMPUTE_TYPE}: ec2, which keeps it off Fargate`,
      'Fix: remove the annotation from whatever puts it back, such as computeType in the configuration of the add-on.',
    ];
  }
  if (selectedByProfile === 'yes') {
    return [
      'Fargate did not take its new pods, although a profile of the app selects it, and no node can take them',
      'Fix: check that the profile still exists and is ACTIVE, and that its selector matches the labels of the pods.',
    ];
  }
  return [
    'no Fargate profile selects it, and no node has joined that can take it',
    nodes === 'no' ? `Fix: ${SELECT_IT}.` : `Fix: ${SELECT_IT}. Or let nodes join: they need a path to the Kubernetes API, ec2, ecr.api, ecr.dkr and s3.`,
  ];
}

/** What the pod's status and its latest warning say. Fargate's scheduler and a pull's first error speak only in events. */
async function accountOf(pod: Pod, client: Client): Promise<string> {
  const status = containersOf(pod).find(({ state }) => state?.waiting)?.state?.waiting
    ?? ['PodScheduled', 'Ready'].map((type) => conditionOf(pod, type)).find((condition) => condition?.status === 'False');
  const timeOf = (event: Event) => event.lastTimestamp ?? event.metadata.creationTimestamp;
  const warnings = await client.listWarnings(pod).catch(() => []); // the cause stands without them
  const telling = warnings.filter(({ reason = '', message }) => !HARMLESS_WARNINGS.includes(reason) && message !== status?.message);
  const latest = telling.sort((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1);
  const account = [status, latest].flatMap((explained) => (explained ? [quote(explained)] : []));
  return `Pod ${pod.metadata.name}: ${account.join(' | ') || pod.status.phase}`;
}

const quote = ({ reason, message }: Explained) => [reason, message].filter(Boolean).join(': ').replace(/\s+/g, ' ');
