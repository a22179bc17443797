// Fargate profiles, and the two workloads that a cluster cannot come up without.
import { ClusterSite, membersOf, setting, undecidedIfOptional } from './sites';
import { Caller, CoreDns } from '../../cluster/model';
import { albControllerPod, COREDNS_POD, Pod, Selector, selects } from '../../cluster/selectors';
import { all, Answer, answerOf, any } from '../../network/answer';
import { ANYTHING } from '../../network/unknown-text';
import { profileIdIn } from '../cdk-internals';
import { Resource } from '../template/model';
import { entries, field, flag, isUnknown, items, known, text, texts, Value } from '../template/value';

const mentions = (site: ClusterSite, pattern: RegExp) =>
  membersOf(site, 'kubectl').some((resource) =>
    ['Manifest', 'Chart', 'Repository'].some((name) => pattern.test(resource.text(name) ?? '')),
  );

export function readProfile(site: ClusterSite, profile: Resource, clusterGroupId: string): Caller {
  const subnetIds = texts(setting(profile, 'Subnets'));
  const name = known(setting(profile, 'FargateProfileName')) ?? profileIdIn(profile.path);
  return {
    kind: 'fargate-pods',
    detail: `profile "${name}"`,
    subnetIds: subnetIds.length > 0 ? subnetIds : undefined,
    groupIds: [clusterGroupId],
    ...undecidedIfOptional([profile], site),
    // https://docs.aws.amazon.com/eks/latest/userguide/fargate-logging.html
    features: mentions(site, /^(?=.*"aws-logging")(?=.*Name\s+cloudwatch)/is) ? [{ kind: 'cloudwatch-logging' }] : [],
  };
}

function profileSelects(profile: Resource, pod: Pod): Answer {
  return all([profile.exists, selects(items(setting(profile, 'Selectors')).map(readSelector), pod)]);
}

function readSelector(selector: Value): Selector {
  const labels = field(selector, 'Labels') ?? field(selector, 'labels');
  const pairs =
    Array.isArray(labels) || isUnknown(labels)
      ? items(labels).map((label) => [field(label, 'Key'), field(label, 'Value')])
      : entries(labels);
  return {
    namespace: text(field(selector, 'Namespace') ?? field(selector, 'namespace')) ?? '',
    labels: Object.fromEntries(pairs.map(([key, value]) => [text(key) ?? ANYTHING, text(value) ?? ''])),
  };
}

export const coreDnsAddons = (site: ClusterSite): Resource[] =>
  membersOf(site, 'addon').filter((addon) => addon.get('AddonName') === 'coredns');

/** With `bootstrapSelfManagedAddons: false` there is no Deployment until an add-on installs one. The result is absent if unknown. */
export const startsWithCoreDns = ({ resource }: ClusterSite): boolean | undefined =>
  resource && flag(setting(resource, 'BootstrapSelfManagedAddons'), true);

export const hasCoreDnsDeployment = (site: ClusterSite): boolean => coreDnsAddons(site).length > 0 || startsWithCoreDns(site) === true;

export function readCoreDns(site: ClusterSite): CoreDns {
  const { resource } = site;
  const joinFromElsewhere =
    (resource && setting(resource, 'RemoteNetworkConfig')) !== undefined ||
    membersOf(site, 'access').some((entry) => /^(EC2|HYBRID)/.test(entry.text('Type') ?? '')) ||
    membersOf(site, 'profile').some((profile) => /karpenter/i.test(JSON.stringify(setting(profile, 'Selectors')))) ||
    mentions(site, /karpenter|system:node:\{\{EC2PrivateDNSName\}\}/i);
  return {
    selectedByProfile: any(membersOf(site, 'profile').map((profile) => profileSelects(profile, COREDNS_POD))),
    nodes: any([
      ...[...membersOf(site, 'nodeGroup'), ...membersOf(site, 'autoScalingGroup')].map((group) => group.exists),
      answerOf(flag(resource && setting(resource, 'ComputeConfig', 'Enabled'), false)),
      joinFromElsewhere ? 'maybe' : 'no',
    ]),
    addon: coreDnsAddons(site).length > 0,
  };
}

export const albCharts = (site: ClusterSite): Resource[] =>
  membersOf(site, 'kubectl').filter((chart) => chart.get('Chart') === 'aws-load-balancer-controller');

/** The controller runs in a profile that selects it, or else on the nodes. */
export function readAlbController(site: ClusterSite, nodes: Caller[], clusterGroupId: string): Caller[] {
  return albCharts(site).flatMap((chart) => {
    const pod = albControllerPod(chart.text('Namespace') ?? 'default', chart.text('Release') ?? ANYTHING);
    const profiles = membersOf(site, 'profile').filter((profile) => profileSelects(profile, pod) === 'yes');
    const values = chart.text('Values') ?? '';
    const repository = /"image":\{[^}]*"repository":"([^"]+)"/.exec(values)?.[1];
    return (profiles.length > 0 ? profiles.map((profile) => readProfile(site, profile, clusterGroupId)) : nodes).map(
      (host): Caller => ({
        ...host,
        kind: 'alb-controller',
        detail: undefined,
        ...undecidedIfOptional([chart], site),
        proxied: host.proxied || /https?_proxy/i.test(values),
        features: repository ? [{ kind: 'image', repository }] : [],
      }),
    );
  });
}
